# Built once for each instruction set.
from libc.stdint cimport uint32_t

from isotok.engine.models.bpe.merging cimport GROUP, Group, Merger
from isotok.engine.models.bpe.pair_index cimport PairEntry, PairIndex

ctypedef uint32_t LaneMasks[64]
ctypedef uint32_t PairWords[GROUP]
ctypedef PairEntry PairEntries[GROUP]


cdef uint32_t all_ones_if_cut(uint32_t symbol) noexcept nogil
cdef void rank_pairs(
    PairIndex index, const uint32_t* lefts, const uint32_t* rights, size_t count, uint32_t* keys
) noexcept nogil
cdef uint32_t lowest_of(const uint32_t* keys, size_t count) noexcept nogil
cdef size_t merge_once(Merger merger, Group* group, uint32_t* ids, size_t runs) noexcept nogil
cdef void merge_group(
    Merger merger, Group* group, uint32_t* ids, size_t count, size_t runs) noexcept nogil
