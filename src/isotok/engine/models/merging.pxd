cimport cython
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from isotok.engine.kernel cimport Kernel, Run
from isotok.engine.models.model cimport Scratch, Token
from isotok.engine.models.pairs cimport PairIndex, PairTable, entry_of, pair_key, rank_in
from isotok.engine.models.queue cimport GONE, QueueMerger
from isotok.engine.native cimport prefetch

cdef extern from *:
    const uint32_t CUT "0x80000000u"

cdef enum:
    # A key is a rank above a place in a group of symbols.
    PLACE_BITS = 10
    GROUP = 1 << PLACE_BITS
    LONGEST_RUN = 400
    FIRST_WINDOW = 128
    # In bytes: a shorter piece is merged faster as one run than searched for cuts.
    LONGEST_UNCUT = 100

# A pair whose entry is known.
ctypedef struct Lookup:
    uint64_t key
    const uint64_t* entry

ctypedef struct Merge:
    uint32_t id
    uint32_t gone
    uint32_t kept
    uint32_t after

ctypedef struct Finished:
    uint32_t start  # its first symbol
    uint32_t id

ctypedef struct Group:
    uint32_t keys[GROUP + 16]  # of each symbol's pair with the one before it
    uint16_t previous[GROUP]
    uint16_t following[GROUP]
    Run runs[GROUP + 1]
    Merge merges[GROUP >> 1]
    Lookup lookups[GROUP]


@cython.final
cdef class Merger:
    cdef PairTable table
    cdef QueueMerger queue
    cdef Kernel kernel
    cdef bint needs_queue

    cdef int merge(self, Scratch scratch) except -1 nogil
    cdef void merge_group(self, Group* group, Token* symbols, size_t count) noexcept nogil
    cdef bint merge_in_windows(self, Scratch scratch, Token* run, size_t count) except -1 nogil
    cdef size_t begin_group(self, Group* group, Token* symbols, size_t count) noexcept nogil
    cdef size_t merge_once(self, Group* group, Token* symbols, size_t count) noexcept nogil


cdef int drop_merged(Scratch scratch) except -1 nogil


cdef inline Lookup start_lookup(const PairIndex* index, uint32_t left, uint32_t right) noexcept nogil:
    """Across a cut, looks up a key that no pair has."""
    cdef uint64_t key = pair_key(left & ~CUT, right) | <uint64_t>(<int32_t>right >> 31)
    return Lookup(key, entry_of(index, key))


cdef inline void fetch(const Lookup* lookups, size_t count) noexcept nogil:
    cdef size_t i
    for i in range(count):
        prefetch(lookups[i].entry)


cdef inline uint32_t key_from(Lookup lookup, uint32_t place) noexcept nogil:
    return rank_in(lookup.entry, lookup.key) << PLACE_BITS | place


cdef inline uint32_t cut_unless(bint may_cross) noexcept nogil:
    return <uint32_t>may_cross - 1 & CUT
