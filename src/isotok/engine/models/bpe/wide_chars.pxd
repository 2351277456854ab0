cimport cython
from libc.stdint cimport uint32_t

from isotok.engine.models.bpe.ascii_pairs cimport Cursor
from isotok.engine.models.bpe.junctions cimport Junctions
from isotok.engine.models.bpe.pairs cimport PairTable
from isotok.engine.models.model cimport ByteIds
from isotok.native.buffers cimport Table
from isotok.native.simd cimport Bytes

# An id, and above it where in the character the symbol ends.
ctypedef uint32_t Symbol
ctypedef Symbol Symbols[3]

# What the bytes of one character merge to among themselves. Both are zero until it is known.
ctypedef struct KnownChar:
    uint32_t priority  # that of the last of those merges; zero if the bytes must stay apart
    Symbol first  # it has an end only if more symbols follow

# Few common characters have these.
ctypedef struct MoreSymbols:
    Symbol second
    Symbol third

ctypedef struct KnownChars:
    KnownChar heads[0x10000]
    MoreSymbols tails[0x10000]


@cython.final
cdef class WideChars:
    cdef PairTable table
    cdef Junctions junctions
    cdef Table first_uses
    cdef ByteIds byte_ids

    cdef int fill(self, const uint32_t* byte_ids, size_t id_limit) except -1
    cdef Cursor add_run(self, KnownChars* known, Cursor cursor, Bytes data, size_t size) noexcept nogil
    cdef Cursor add_known(
        self, const KnownChars* known, Cursor cursor, Bytes data, size_t size) noexcept nogil
    cdef void learn(self, KnownChars* known, Bytes data) noexcept nogil


cdef inline Symbol symbol(uint32_t id, uint32_t end) noexcept nogil:
    return id | (end << 24)


cdef inline uint32_t symbol_id(Symbol packed) noexcept nogil:
    return packed & 0xFFFFFF


cdef inline uint32_t symbol_end(Symbol packed) noexcept nogil:
    return packed >> 24
