cimport cython
from libc.stdint cimport uint8_t, uint32_t

from isotok.native.buffers cimport Table
from isotok.engine.models.model cimport Scratch
from isotok.native.simd cimport Bytes

cdef enum:
    # In bytes. A shorter piece seldom has a break.
    SHORTEST_DIVIDED = 18
    LONGEST_SEGMENT = 24
    MOST_TOKENS = 7
    SEGMENT_BITS = 14
    # Between two bytes.
    BREAK = 1
    BREAK_IF_MARK = 2  # if the second is the start of `▁`

# One cache line.
ctypedef struct Segment:
    uint8_t text[LONGEST_SEGMENT]
    uint32_t ids[MOST_TOKENS]
    uint8_t ends[MOST_TOKENS]
    uint8_t size
    float largest_sum


@cython.final
cdef class UnigramScratch(Scratch):
    cdef Table segments


@cython.final
cdef class Breaks:
    cdef Table table
    cdef bint has_marks

    cdef size_t next(self, Bytes data, size_t at, size_t size) noexcept nogil


cdef Segment* place_of(Scratch scratch, Bytes data, size_t size) except NULL nogil
cdef bint is_mark(Bytes data) noexcept nogil
cdef bint recall(
    Scratch scratch, Bytes data, size_t start, size_t end, double sum_bound) except -1 nogil
cdef int keep(
    Scratch scratch, Bytes data, size_t start, size_t end, size_t first, double largest_sum
) except -1 nogil
