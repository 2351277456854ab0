cimport cython
from libc.stdint cimport uint32_t

from isotok.decoding.detokenizer cimport Detokenizer
from isotok.decoding.ids cimport IdArray
from isotok.decoding.pieces cimport Ending

cdef enum Outlook:
    UNKNOWN
    BROKEN  # the text ends in U+FFFD
    NOTHING_NEW  # it does not, and is no longer than the prefix
    FAILED  # only for Cython to signal an exception

@cython.final
cdef class Window:
    cdef IdArray ids
    cdef Py_ssize_t context
    cdef str prefix
    cdef Detokenizer source
    cdef int silent
    cdef bint settled
    cdef Outlook outlook
    cdef Ending ending
    cdef Py_ssize_t followed
    cdef Py_ssize_t last_kept

    cdef tuple save(self)
    cdef str text(self, Py_ssize_t start, Py_ssize_t end)
    cdef str shown(self)
    cdef int use(self, Detokenizer source) except -1
    cdef void restart(self, Outlook outlook) noexcept
    cdef void replace(self, uint32_t token_id) noexcept
    cdef int slide(self, str prefix) except -1
    cdef Outlook follow_next(self) except FAILED
    cdef int absorb(self, Py_ssize_t known) except -1
    cdef str advance(self, Py_ssize_t known)
    cdef str emit_continuation(self)
    cdef str emit_difference(self)
    cdef str held_text(self)
    cdef void drop_held(self) noexcept

cdef Window restore(object saved)
