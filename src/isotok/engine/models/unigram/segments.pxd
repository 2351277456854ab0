cimport cython
from libc.stdint cimport uint8_t, uint32_t

from isotok.native.buffers cimport Table
from isotok.engine.models.model cimport Scratch
from isotok.native.simd cimport Bytes

cdef extern from *:
    const double LARGEST_SUM "0x1p30"
    const double MARGIN "0x1p-16"

cdef enum:
    # In bytes. A shorter piece seldom has a gap.
    SHORTEST_DIVIDED = 18
    LONGEST_SEGMENT = 24
    MOST_TOKENS = 7
    SEGMENT_BITS = 14

# One cache line.
ctypedef struct Segment:
    uint8_t text[LONGEST_SEGMENT]
    uint32_t ids[MOST_TOKENS]
    uint8_t ends[MOST_TOKENS]
    uint32_t size


@cython.final
cdef class Gaps:
    cdef Table table

    cdef size_t next(self, Bytes data, size_t at, size_t size) noexcept nogil


cdef Segment* place_of(Scratch scratch, Bytes data, size_t size) except NULL nogil
cdef bint recall(Scratch scratch, Bytes data, size_t start, size_t end) except -1 nogil
cdef int keep(Scratch scratch, Bytes data, size_t start, size_t end, size_t first) except -1 nogil
