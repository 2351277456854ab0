cimport cython
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Table
from isotok.native.hashing cimport scatter
from isotok.engine.models.bpe.pairs cimport PairTable
from isotok.vocab.vocabulary cimport Vocabulary
from isotok.native.strings cimport Slice

cdef enum:
    # In place of a character at a token's edge.
    PARTIAL = 0x200000  # with the edge's byte: the token holds only a part of that character
    INSIDE = 0x400000  # the edge is in the middle of a character
    ABSENT = 0x800000
    # Above every rank.
    NEVER = 0x7FFFFFFF

ctypedef struct Edges:
    uint32_t first
    uint32_t last


@cython.final
cdef class Junctions:
    cdef PairTable table
    cdef Table edge_table, filter, partial_table
    cdef Edges* edges
    cdef uint32_t* partial_priorities
    cdef int shift

    cdef list safe_cuts(self, str chars)


cdef Edges edges_of(Slice token) noexcept
cdef uint32_t edge_byte(uint32_t edge, bint is_last) noexcept
cdef size_t index_in(str chars, uint32_t edge) except? 0


cdef inline uint64_t filter_bit(Junctions junctions, uint32_t last, uint32_t first) noexcept nogil:
    return scatter((<uint64_t>last << 21) | first) >> junctions.shift


cdef inline bint may_merge(Junctions junctions, uint32_t last, uint32_t first) noexcept nogil:
    """False only if no merge joins a token that ends in one whole character to one that starts
    with the other."""
    cdef uint64_t bit = filter_bit(junctions, last, first)
    return (junctions.filter.data[bit // 8] >> (bit % 8)) & 1


cdef inline uint32_t lowest_partial_rank(
    Junctions junctions, uint32_t last_byte, uint32_t first_byte
) noexcept nogil:
    """Of the merges between two characters in which one side holds only a part of its own."""
    return NEVER - junctions.partial_priorities[(first_byte << 8) | last_byte]
