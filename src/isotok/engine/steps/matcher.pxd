cimport cython
from libc.stdint cimport uint8_t, uint32_t

from isotok.native.buffers cimport Buffer
from isotok.engine.steps.chars cimport CharTable
from isotok.native.simd cimport Bytes
from isotok.engine.steps.text cimport Span
from isotok.native.utf8 cimport char_width

cdef extern from *:
    const uint32_t NOWHERE "UINT32_MAX"

cdef enum:
    # A search may read its text this many times over before it starts to mark where it has been.
    FREE_READINGS = 8

# The way through one piece, from match to match.
ctypedef struct Search:
    Bytes data
    size_t size
    Span found  # the latest match
    size_t bytes_read
    uint8_t* visited  # NULL, or a bit for each state at each checkpoint


cdef class Matcher:
    cdef readonly object dfa

    cdef bint find(self, Search* search, size_t at, Buffer scratch) except -1 nogil


cdef class DfaMatcher(Matcher):
    cdef CharTable classes, starters
    cdef Buffer table, initial
    cdef size_t end_column, checkpoint_shift
    cdef bint looks_behind

    cdef bint find(self, Search* search, size_t at, Buffer scratch) except -1 nogil


cdef class ByteMatcher(DfaMatcher):
    cdef bint find(self, Search* search, size_t at, Buffer scratch) except -1 nogil


cdef int start_marking(DfaMatcher matcher, Search* search, Buffer scratch) except -1 nogil
cdef bint was_visited(DfaMatcher matcher, Search* search, size_t at, size_t row) noexcept nogil
cdef size_t match_end(DfaMatcher matcher, Search* search, size_t at, bint in_bytes) noexcept nogil


cdef inline bint reads_too_much(Search* search) noexcept nogil:
    return search.bytes_read > FREE_READINGS * search.size and search.visited == NULL


cdef inline Search new_search(Bytes data, size_t size) noexcept nogil:
    return Search(data, size, Span(NOWHERE, NOWHERE), 0, NULL)


cdef inline bint next_match(Matcher matcher, Search* search, Buffer scratch) except -1 nogil:
    """Moves `search.found` to the next match. The search owns `scratch` until it is over."""
    cdef size_t last_end = search.found.end
    if not matcher.find(search, 0 if last_end == NOWHERE else last_end, scratch):
        return False
    if search.found.end != last_end:
        return True
    # An empty match straight after a match is skipped.
    if last_end == search.size:
        return False
    return matcher.find(search, last_end + char_width(search.data[last_end]), scratch)
