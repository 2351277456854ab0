cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from isotok.engine.buffers cimport Table
from isotok.engine.merges cimport Merges
from isotok.engine.models.vocabulary cimport Vocabulary

# An entry of the table: left id + 1 (21 bits), right id (21), rank (22). Zero in a free one.
cdef enum:
    ID_BITS = 21
    RANK_BITS = 22
    NO_ID = 0x1FFFFE
    NO_MERGE = 0x3FFFFF
    LARGEST_BUCKET = 24

ctypedef uint32_t BucketSlots[LARGEST_BUCKET]

# What a lookup needs, small enough to stay in registers.
ctypedef struct PairIndex:
    uint64_t* entries
    uint16_t* pilots
    uint64_t multiplier
    uint64_t entry_count
    uint64_t bucket_count

ctypedef struct Pair:
    uint32_t left
    uint32_t right


@cython.final
cdef class PairTable:
    cdef Table entry_table, pilot_table, pair_table, result_table
    cdef PairIndex index
    # By rank.
    cdef Pair* pairs
    cdef uint32_t* results
    cdef size_t count
    cdef bint has_empty_part

    cdef int resolve(self, Merges merges, Vocabulary vocabulary, size_t prefix_size) except -1
    cdef bint build_index(self) except -1
    cdef bint place_bucket(
        self, size_t bucket, const uint64_t* entries, size_t count, Table taken) noexcept


cdef size_t drop_repeats(uint64_t* entries, size_t count) noexcept


cdef inline uint64_t pair_key(uint32_t left, uint32_t right) noexcept nogil:
    return <uint64_t>(left + 1) << ID_BITS | right


cdef inline size_t bucket_of(const PairIndex* index, uint64_t key) noexcept nogil:
    return (key * index.multiplier >> 32) * index.bucket_count >> 32


cdef inline size_t slot_with(const PairIndex* index, uint64_t key, uint64_t pilot) noexcept nogil:
    cdef uint64_t hashed = key * index.multiplier * (0xD6E8FEB86659FD93ULL + (pilot << 20))
    return (hashed >> 32) * index.entry_count >> 32


cdef inline const uint64_t* entry_of(const PairIndex* index, uint64_t key) noexcept nogil:
    """The one entry that can be the pair's."""
    return index.entries + slot_with(index, key, index.pilots[bucket_of(index, key)])


cdef inline uint32_t rank_in(const uint64_t* entry, uint64_t key) noexcept nogil:
    return min(entry[0] ^ key << RANK_BITS, <uint64_t>NO_MERGE)


cdef inline uint32_t rank_of(PairTable table, uint32_t left, uint32_t right) noexcept nogil:
    return rank_in(entry_of(&table.index, pair_key(left, right)), pair_key(left, right))
