cimport cython
from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer
from isotok.engine.steps.chars cimport CharTable
from isotok.native.simd cimport Bytes
from isotok.engine.steps.text cimport Span
from isotok.native.utf8 cimport char_width

cdef extern from *:
    const uint32_t NOWHERE "UINT32_MAX"


cdef class Matcher:
    cdef readonly object dfa

    cdef bint search(self, Bytes data, size_t size, size_t at, Span* found) except -1 nogil


cdef class DfaMatcher(Matcher):
    cdef CharTable classes, starters
    cdef Buffer table, initial
    cdef size_t end_column
    cdef bint looks_behind

    cdef bint search(self, Bytes data, size_t size, size_t at, Span* found) except -1 nogil


cdef class ByteMatcher(DfaMatcher):
    cdef bint search(self, Bytes data, size_t size, size_t at, Span* found) except -1 nogil


cdef size_t match_end(
    DfaMatcher matcher, Bytes data, size_t size, size_t at, bint in_bytes) noexcept nogil


cdef inline bint next_match(Matcher matcher, Bytes data, size_t size, Span* found) except -1 nogil:
    """Replaces a match by the next. Before the first, its end is NOWHERE."""
    cdef size_t last_end = found.end
    if not matcher.search(data, size, 0 if last_end == NOWHERE else last_end, found):
        return False
    if found.end != last_end:
        return True
    # An empty match straight after a match is skipped.
    return last_end < size and matcher.search(data, size, last_end + char_width(data[last_end]), found)
