cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from isotok.engine.buffers cimport reserve
from isotok.engine.kernel cimport Kernel, Run
from isotok.engine.models.model cimport Scratch, Token
from isotok.engine.models.pairs cimport PairTable, bucket_of, pair_key
from isotok.engine.models.queue cimport QueueMerger
from isotok.engine.native cimport prefetch

cdef enum:
    # A symbol's link to the one before it is the rank of their pair, NO_MERGE, or one of these.
    CUT = 0x400000  # no merge ever crosses here
    TO_LOOK_UP = 0x400001
    # A key is a rank above a place in a group of symbols.
    PLACE_BITS = 10
    GROUP = 1 << PLACE_BITS
    LONGEST_RUN = 400

# A pair whose bucket has been asked for.
ctypedef struct Lookup:
    uint64_t key
    uint64_t* bucket
    uint32_t place
    uint32_t mask  # all ones if the pair lies across a cut

ctypedef struct Group:
    uint32_t keys[GROUP + 16]  # of each symbol's pair with the one before it
    uint32_t walls[GROUP + 1]  # all ones at a cut
    uint16_t previous[GROUP + 1]
    uint16_t following[GROUP + 1]
    Run runs[GROUP + 1]
    Lookup lookups[GROUP + 1]


@cython.final
cdef class Merger:
    cdef PairTable table
    cdef QueueMerger queue
    cdef Kernel kernel
    cdef bint needs_queue

    cdef int merge(self, Scratch scratch) except -1 nogil
    cdef void merge_group(
        self, Group* group, Token* symbols, const uint32_t* links, size_t count) noexcept nogil


cdef void drop_merged(Scratch scratch) noexcept nogil


cdef inline uint32_t* room_for_links(Scratch scratch, size_t count) except NULL nogil:
    """The links of the next symbols. They lie at the symbols' own indexes."""
    cdef size_t first = scratch.tokens.size // sizeof(Token)
    return <uint32_t*>reserve(scratch.links, 4 * (first + count)) + first


cdef inline uint32_t link_later(PairTable table, uint32_t left, uint32_t right) noexcept nogil:
    prefetch(bucket_of(table, pair_key(left, right)))
    return TO_LOOK_UP


cdef inline Lookup start_lookup(
    PairTable table, uint32_t left, uint32_t right, uint32_t place, uint32_t mask
) noexcept nogil:
    cdef uint64_t key = pair_key(left & ~mask, right & ~mask)
    cdef uint64_t* bucket = bucket_of(table, key)
    prefetch(bucket)
    return Lookup(key, bucket, place, mask)
