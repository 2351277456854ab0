cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Buffer
from isotok.training.bpe.queue cimport CountedPair, Queue
from isotok.training.bpe.symbols cimport Symbols
from isotok.training.tally cimport Tally

cdef enum:
    # A neighbour's number is twice its token's id, plus its side.
    LEFT = 0
    RIGHT = 1
    # How many places ahead a slot is fetched.
    AHEAD = 16

# What one merge does to the pairs with one token on one side of it.
ctypedef struct Neighbour:
    uint64_t lost  # by its pair with the part next to it
    uint64_t gained  # by its pair with the merged token
    uint32_t* next_place  # in the list of the latter, if that is queued
    uint32_t place_count
    bint is_listed

ctypedef struct NewPlace:
    uint32_t neighbour
    uint32_t at


@cython.final
cdef class MergeLearner:
    cdef Symbols symbols
    cdef Tally counts
    cdef Queue queue
    cdef Buffer neighbours, listed, new_places, reused
    cdef uint64_t floor, min_count
    cdef size_t length_limit
    cdef uint32_t left, right, merged

    cdef int index(self) except -1
    cdef int visit_pairs(self, uint32_t** next_places) except -1 nogil
    cdef int add_tokens(self, size_t count) except -1
    cdef int merge_places(self, const CountedPair* candidate) except -1 nogil
    cdef int merge_words(self, const CountedPair* candidate) except -1 nogil
    cdef int update_pairs(self) except -1 nogil


cdef inline int merge_at(MergeLearner merger, size_t start, uint64_t count) except -1 nogil
cdef inline Neighbour* listed_neighbour(MergeLearner merger, uint32_t number) except NULL nogil
cdef inline int gain(MergeLearner merger, uint32_t number, size_t at, uint64_t count) except -1 nogil
cdef inline uint64_t old_pair(MergeLearner merger, uint32_t number) noexcept nogil
cdef inline uint64_t new_pair(MergeLearner merger, uint32_t number) noexcept nogil


cdef inline bint is_admitted(MergeLearner merger, size_t start, size_t end) noexcept nogil:
    """Whether a pair over these slots is counted. Two single characters always are."""
    return end - start < merger.length_limit
