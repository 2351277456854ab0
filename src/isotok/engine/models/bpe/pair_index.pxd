# A perfect hash table from a pair of ids to its rank. All of its arithmetic is on 32 bits, so that
# vector code can do it for many pairs at once.
from libc.stdint cimport uint32_t

from isotok.native.bits cimport select32

cdef extern from *:
    # In a symbol's id: no merge can cross its start.
    const uint32_t CUT "0x80000000u"

cdef enum:
    NO_ID = 0x1FFFFE
    NO_MERGE = 0x1FFFFF
    # The bits below a rank in a key.
    PLACE_BITS = 10

# Each id has 21 bits, above half of the rank. All bits are set in a free entry.
ctypedef struct PairEntry:
    uint32_t left
    uint32_t right

# The size of a table: `factor << (24 - shift)`, with a factor of up to 256.
ctypedef struct Size:
    uint32_t factor
    uint32_t shift

ctypedef struct PairIndex:
    PairEntry* entries
    uint32_t* pilots  # each in the low byte, below the marks of its bucket's pairs
    uint32_t multipliers[4]
    Size entry_count
    Size bucket_count


cdef inline Size size_from(size_t least) noexcept nogil:
    cdef uint32_t shift = 24
    while least > 256:
        least = (least + 1) // 2
        shift -= 1
    return Size(least, shift)


cdef inline size_t count_of(Size size) noexcept nogil:
    return size.factor << (24 - size.shift)


cdef inline uint32_t place_among(Size size, uint32_t hashed) noexcept nogil:
    return ((hashed >> 8) * size.factor) >> size.shift


cdef inline uint32_t bucket_of(const PairIndex* index, uint32_t left, uint32_t right) noexcept nogil:
    cdef uint32_t hashed = left * index.multipliers[0] + right * index.multipliers[1]
    return place_among(index.bucket_count, hashed)


cdef inline uint32_t mix_of(const PairIndex* index, uint32_t left, uint32_t right) noexcept nogil:
    return left * index.multipliers[2] + right * index.multipliers[3]


cdef inline uint32_t slot_with(const PairIndex* index, uint32_t mix, uint32_t pilot) noexcept nogil:
    cdef uint32_t hashed = (mix ^ (pilot & 0xFF)) * 0x2C1B3C6D
    return place_among(index.entry_count, hashed)


cdef inline uint32_t marks_of(uint32_t mix) noexcept nogil:
    """A bit in each of the three bytes above a pilot."""
    cdef uint32_t first = mix >> 29, second = (mix >> 26) % 8, third = (mix >> 23) % 8
    return (0x100U << first) | (0x10000U << second) | (0x1000000U << third)


cdef inline uint32_t slot_to_read(const PairIndex* index, uint32_t mix, uint32_t pilot) noexcept nogil:
    """The first slot, which stays cached, for a pair that lacks one of its marks."""
    return select32((marks_of(mix) & ~pilot) == 0, slot_with(index, mix, pilot), 0)


cdef inline PairEntry entry_with(uint32_t left, uint32_t right, uint32_t rank) noexcept nogil:
    return PairEntry((left << 11) | (rank >> 11), (right << 11) | (rank & 0x7FF))


cdef inline uint32_t rank_in(PairEntry entry, uint32_t left, uint32_t right) noexcept nogil:
    """NO_MERGE if the entry is another pair's. Bits above the 21 of an id do not count."""
    cdef uint32_t difference = (entry.left ^ (left << 11)) | (entry.right ^ (right << 11))
    cdef uint32_t rank = ((entry.left << 11) | (entry.right & 0x7FF)) & NO_MERGE
    return select32((difference >> 11) == 0, rank, NO_MERGE)


cdef inline uint32_t rank_of(const PairIndex* index, uint32_t left, uint32_t right) noexcept nogil:
    cdef uint32_t pilot = index.pilots[bucket_of(index, left, right)]
    return rank_in(index.entries[slot_to_read(index, mix_of(index, left, right), pilot)], left, right)
