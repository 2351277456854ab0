cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Buffer

ctypedef struct CountedPair:
    uint64_t count  # when it was queued
    uint64_t pair
    uint32_t* places  # rising; the pair may be gone from some
    size_t place_count


@cython.final
cdef class Queue:
    cdef Buffer heap
    cdef size_t size

    cdef uint32_t* push(self, uint64_t count, uint64_t pair, size_t place_count) except NULL nogil
    cdef void pop(self) noexcept nogil
    cdef void recount_first(self, uint64_t count) noexcept nogil
    cdef void sink(self, CountedPair candidate) noexcept nogil


cdef inline CountedPair* first_of(Queue queue) noexcept nogil:
    return <CountedPair*>queue.heap.data


cdef inline bint precedes(const CountedPair* first, const CountedPair* second) noexcept nogil:
    """The higher count, then the lower left id, then the lower right id."""
    return (first.count > second.count) | (first.count == second.count) & (first.pair < second.pair)
