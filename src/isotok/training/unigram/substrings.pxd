cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Buffer, Table
from isotok.training.tally cimport Tally

cdef enum:
    # The most characters of a word that are taken together.
    LONGEST_STRETCH = 4096
    # How many places ahead an entry is fetched.
    AHEAD = 16
    # In the text, after each stretch.
    END = 0x110000

ctypedef struct Stretch:
    uint32_t start
    uint32_t end
    uint64_t count


@cython.final
cdef class Substrings:
    cdef Buffer chars, stretches, active
    cdef Table longest
    cdef Tally tally
    cdef size_t length
    cdef readonly object total

    cdef int end_stretch(self, size_t start, uint64_t count) except -1 nogil
    cdef int count_active(self) except -1 nogil
    cdef int extend_active(self, uint32_t first_number, uint32_t* places) except -1 nogil


cdef inline uint64_t key_at(Substrings substrings, size_t at) noexcept nogil
