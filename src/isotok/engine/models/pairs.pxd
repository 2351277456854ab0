cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.engine.buffers cimport Table
from isotok.engine.hashing cimport place_in, scatter
from isotok.engine.merges cimport Merges
from isotok.engine.models.vocabulary cimport Vocabulary
from isotok.engine.native cimport likely_true

# An entry of the table: left id + 1 (21 bits), right id (21), rank (22). Zero in a free one.
cdef enum:
    ID_BITS = 21
    RANK_BITS = 22
    NO_ID = 0x1FFFFE
    NO_MERGE = 0x3FFFFF
    BUCKET = 4

ctypedef struct Pair:
    uint32_t left
    uint32_t right


@cython.final
cdef class PairTable:
    cdef Table entry_table, pair_table, result_table
    cdef uint64_t* entries
    cdef uint32_t buckets
    # By rank.
    cdef Pair* pairs
    cdef uint32_t* results
    cdef size_t count
    cdef bint has_empty_part

    cdef int resolve(self, Merges merges, Vocabulary vocabulary, size_t prefix_size) except -1
    cdef void insert(self, uint32_t rank) noexcept


cdef inline uint64_t pair_key(uint32_t left, uint32_t right) noexcept nogil:
    return <uint64_t>(left + 1) << ID_BITS + RANK_BITS | <uint64_t>right << RANK_BITS


cdef inline uint64_t* bucket_of(PairTable table, uint64_t key) noexcept nogil:
    return table.entries + BUCKET * place_in(scatter(key >> RANK_BITS), table.buckets)


cdef inline uint32_t rank_in(const uint64_t* bucket, uint64_t key) noexcept nogil:
    """Compares a whole bucket without a branch, so that lookups overlap."""
    cdef uint64_t best
    while True:
        best = min(min(bucket[0] ^ key, bucket[1] ^ key), min(bucket[2] ^ key, bucket[3] ^ key))
        if likely_true((best < NO_MERGE) | (bucket[BUCKET - 1] == 0)):
            return min(best, <uint64_t>NO_MERGE)
        bucket += BUCKET


cdef inline uint32_t rank_of(PairTable table, uint32_t left, uint32_t right) noexcept nogil:
    return rank_in(bucket_of(table, pair_key(left, right)), pair_key(left, right))
