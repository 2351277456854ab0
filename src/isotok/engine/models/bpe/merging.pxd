cimport cython
from libc.stdint cimport uint16_t, uint32_t

from isotok.native.kernel cimport Kernel
from isotok.engine.models.bpe.scratch cimport BpeScratch
from isotok.engine.models.bpe.pair_index cimport CUT, PLACE_BITS
from isotok.engine.models.bpe.pairs cimport PairTable
from isotok.engine.models.bpe.queue cimport QueueMerger

cdef enum:
    GROUP = 1 << PLACE_BITS
    LONGEST_RUN = 400
    FIRST_WINDOW = 128
    # In bytes: a shorter piece is merged faster as one run than searched for cuts.
    LONGEST_UNCUT = 100

# Symbols that may merge.
ctypedef struct SymbolRun:
    uint16_t start
    uint16_t count

ctypedef struct Neighbours:
    uint16_t previous
    uint16_t following

# The places of a merge's right and left symbols, and of the one after them.
ctypedef struct Merge:
    uint32_t gone
    uint32_t kept
    uint32_t after

# A token of a long run.
ctypedef struct Finished:
    uint32_t start  # its first symbol
    uint32_t id

ctypedef uint32_t Four[4]
ctypedef uint32_t WindowIds[GROUP + 32]

ctypedef struct Group:
    uint32_t keys[GROUP + 32]  # of each symbol's pair with the one before it: a rank above a place
    Neighbours neighbours[GROUP + 16]
    SymbolRun runs[GROUP]
    uint32_t lowest[GROUP + 16]  # of each run's keys
    # Of one round: the runs that merge; the ids before their merges, the merged ones and those
    # after; and the ranks of the new pairs.
    uint32_t active[GROUP + 16]
    uint32_t ids[GROUP * 2]
    uint32_t ranks[GROUP + 16]
    Merge merges[GROUP >> 1]


@cython.final
cdef class Merger:
    cdef PairTable table
    cdef QueueMerger queue
    cdef Kernel kernel
    cdef bint needs_queue
    # Merges the group's runs, which are all of the ids. It is written in lockstep.py.
    cdef void (*merge_group)(
        Merger merger, Group* group, uint32_t* ids, size_t count, size_t runs) noexcept nogil

    cdef int merge(self, BpeScratch scratch) except -1 nogil
    cdef int merge_long(self, BpeScratch scratch, uint32_t* run, size_t count) except -1 nogil
    cdef bint merge_in_windows(self, BpeScratch scratch, uint32_t* run, size_t count) except -1 nogil
    cdef void drop_merged(self, BpeScratch scratch, uint32_t* ids, uint32_t* places) noexcept nogil


cdef inline uint32_t cut_unless(bint may_cross) noexcept nogil:
    return (<uint32_t>may_cross - 1) & CUT
