cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Buffer, Table
from isotok.vocab.vocabulary cimport Vocabulary
from isotok.engine.steps.text cimport Text

ctypedef struct Probe:
    uint64_t key
    size_t piece


@cython.final
cdef class WholeWords:
    cdef Vocabulary vocabulary
    cdef Table filter
    cdef uint32_t word_count

    cdef uint64_t* word_for(self, uint64_t sketch) noexcept nogil
    cdef int find_all(self, Text text, uint32_t* ids, Buffer room) except -1 nogil


cdef uint64_t marks_of(uint64_t sketch) noexcept nogil
