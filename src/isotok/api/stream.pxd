from libc.stdint cimport int64_t

from isotok.api.tokenizer cimport Tokenizer
from isotok.decoding.ids cimport IdArray
from isotok.decoding.window cimport Window

cdef int read_step(IdArray target, object ids) except -1

cdef class DecodeStream:
    cdef Window window
    cdef list ready
    cdef str held
    cdef bint busy

    cpdef object step(self, Tokenizer tokenizer, object id)
    cdef inline bint is_ready_for(self, object ready, object source, int64_t number) except -1
    cdef inline object take(self, object ready, object source, object ids, int64_t number)
    cdef inline object enter(self)
    cdef inline void leave(self, object ready) noexcept
    cdef int start(self, object saved, str held) except -1
    cdef str held_text(self)
