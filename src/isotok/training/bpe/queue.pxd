cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Buffer

ctypedef struct Candidate:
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
    cdef void sink(self, Candidate candidate) noexcept nogil


cdef inline Candidate* first_of(Queue queue) noexcept nogil:
    return <Candidate*>queue.heap.data


cdef inline bint precedes(const Candidate* first, const Candidate* second) noexcept nogil:
    """The higher count, then the lower left id, then the lower right id."""
    return (first.count > second.count) | (first.count == second.count) & (first.pair < second.pair)
