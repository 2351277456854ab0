cimport cython
from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Table
from isotok.vocab.merges cimport Merges
from isotok.engine.models.bpe.pair_index cimport PairIndex
from isotok.vocab.vocabulary cimport Vocabulary

cdef enum:
    LARGEST_BUCKET = 24

ctypedef uint32_t BucketWords[LARGEST_BUCKET]

ctypedef struct Pair:
    uint32_t left
    uint32_t right

ctypedef struct Ranked:
    uint32_t left
    uint32_t right
    uint32_t rank


@cython.final
cdef class PairTable:
    cdef Table entry_table, pilot_table, pair_table, result_table
    cdef PairIndex index
    cdef Pair* pairs  # in the order of the merges
    cdef uint32_t* results  # by rank, or NULL if the ranks are the results
    cdef size_t count
    cdef bint has_empty_part

    cdef int resolve(self, Merges merges, Vocabulary vocabulary, size_t prefix_size) except -1
    cdef int rank_all(self, bint may_tie) except -1
    cdef bint build_index(self) except -1
    cdef bint place_bucket(
        self, size_t bucket, const Ranked* pairs, size_t count, Table taken) noexcept


cdef size_t drop_repeats(Ranked* pairs, size_t count) noexcept


cdef inline uint32_t rank_at(PairTable table, size_t number) noexcept nogil:
    return number if table.results else (<uint32_t*>table.result_table.data)[number]


cdef inline uint32_t result_of(const uint32_t* results, uint32_t rank) noexcept nogil:
    return results[rank] if results else rank
