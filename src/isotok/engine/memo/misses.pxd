# The chunks that the main loop did not find, on their way to getting tokens.
from libc.stdint cimport uint16_t, uint32_t

from isotok.engine.memo.entries cimport Key, Spilled

cdef enum:
    # Misses are resolved together once there are this many, or this many bytes of other ids.
    ENOUGH_MISSES = 256
    ENOUGH_HIT_BYTES = 1 << 15
    # One more block of the main loop can come before that is checked.
    MOST_MISSES = ENOUGH_MISSES + 64 + 8
    RECENT_BITS = 11

ctypedef uint32_t MissWords[MOST_MISSES]

ctypedef struct Miss:
    uint32_t start
    uint32_t size
    uint32_t hits_before  # how many of the ids of inline hits come before it
    uint32_t twin  # the number of the first miss with the same text, which may be its own
    bint is_wanted  # whether it should be in the memo
    uint32_t first_token  # among the model's, if it has no entry
    uint32_t token_count
    const uint32_t* ids
    const Spilled* entry

ctypedef struct Misses:
    size_t count
    Miss items[MOST_MISSES]
    Key keys[MOST_MISSES]
    uint32_t hashes[MOST_MISSES]
    # The numbers of those that have a spilled entry, and of the others.
    size_t found_count
    size_t new_count
    uint32_t found[MOST_MISSES]
    uint32_t new_ones[MOST_MISSES]
    # By the top bits of a hash, the last new miss that had them. It may be from an earlier time.
    uint16_t recent[1 << RECENT_BITS]
