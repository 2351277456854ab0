cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Buffer, Table
from isotok.vocab.merges cimport Merges
from isotok.vocab.vocabulary cimport Vocabulary
from isotok.engine.models.bpe.scratch cimport BpeScratch
from isotok.engine.models.bpe.pairs cimport PairTable

cdef enum:
    # The id of a symbol that has been merged into the one before it.
    GONE = 0x7FFFFFFF

ctypedef struct Chained:
    uint32_t previous
    uint32_t next

ctypedef struct Candidate:
    uint64_t order  # its priority above its place, so that the leftmost of equals comes first
    uint32_t result


@cython.final
cdef class QueueMerger:
    cdef PairTable table
    cdef Buffer priorities
    cdef Table at_tied_joins
    cdef float dropout

    cdef int mark_ties(self, Merges merges, Vocabulary vocabulary, object ties) except -1
    cdef bint may_tie(self, const uint32_t* run, size_t count) noexcept nogil
    cdef int merge(self, BpeScratch scratch, uint32_t* run, size_t count) except -1 nogil
    cdef int offer(self, Buffer queue, uint32_t rank, uint32_t place) except -1 nogil


cdef int push(Buffer queue, Candidate candidate) except -1 nogil
cdef Candidate pop(Buffer queue) noexcept nogil
cdef float draw(BpeScratch scratch) noexcept nogil
