cimport cython
from libc.stdint cimport uint8_t

from isotok.native.buffers cimport Buffer
from isotok.native.strings cimport Slice
from isotok.vocab.merges cimport Merges
from isotok.vocab.vocabulary cimport Vocabulary


@cython.final
cdef class Writer:
    cdef Buffer text
    cdef bint pretty

    cdef inline int put(self, uint8_t byte) except -1
    cdef inline int start_line(self, size_t depth) except -1
    cdef inline int start_item(self, size_t index, size_t depth) except -1
    cdef inline int close(self, uint8_t bracket, size_t count, size_t depth) except -1
    cdef int put_string(self, Slice string) except -1
    cdef int put_ids(self, Vocabulary vocabulary) except -1
    cdef int put_scores(self, Vocabulary vocabulary) except -1
    cdef int put_merges(self, Merges merges) except -1


cdef uint8_t* write_escape(uint8_t* out, uint8_t byte) noexcept
