cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from isotok.native.buffers cimport Table
from isotok.engine.models.model cimport Scratch
from isotok.native.simd cimport Bytes

cdef enum:
    # In bytes. A shorter piece seldom has a break.
    SHORTEST_DIVIDED = 18
    LONGEST_SEGMENT = 24
    MOST_TOKENS = 7
    SEGMENT_BITS = 15
    AHEAD = 16  # segments that are fetched together, at least
    REACH = 62  # bytes that are searched for breaks at once
    # Between two bytes.
    BREAK = 1
    BREAK_IF_MARK = 2  # if the second is the start of `▁`
    # No key has a character that starts with these two. There is a bit for each width.
    FOREIGN_2 = 4
    FOREIGN_3 = 8
    FOREIGN_4 = 16
    FOREIGN = 28

# One cache line.
ctypedef struct Segment:
    uint8_t text[LONGEST_SEGMENT]
    uint32_t ids[MOST_TOKENS]
    uint8_t ends[MOST_TOKENS]
    uint8_t size
    float largest_sum

ctypedef struct Upcoming:
    size_t end
    Segment* kept  # where it would be, or NULL

ctypedef Upcoming Stretch[AHEAD + REACH]
ctypedef uint8_t BlockBytes[64 + 4]


@cython.final
cdef class UnigramScratch(Scratch):
    cdef Table segments


@cython.final
cdef class SegmentBreaks:
    cdef Table table
    cdef bint is_native

    cdef bint is_foreign(self, Bytes data) noexcept nogil
    cdef uint64_t breaks_in(self, Bytes data, size_t size) noexcept nogil
    cdef Py_ssize_t look_ahead(
        self, Scratch scratch, Bytes data, size_t at, size_t size, Upcoming* stretch
    ) except -1 nogil


cdef bint is_mark(Bytes data) noexcept nogil
cdef bint recall(
    Scratch scratch, Upcoming next, Bytes data, size_t start, double sum_bound) except -1 nogil
cdef void keep(
    Scratch scratch, Upcoming next, Bytes data, size_t start, size_t first, double largest_sum
) noexcept nogil
