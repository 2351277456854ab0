from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Table
from isotok.engine.models.bpe.characters cimport Bpe
from isotok.engine.models.bpe.junctions cimport Junctions
from isotok.engine.models.bpe.merging cimport Merger
from isotok.engine.models.model cimport ByteIds, Model, Scratch, Token
from isotok.engine.models.bpe.pairs cimport PairTable
from isotok.vocab.vocabulary cimport Vocabulary
from isotok.native.simd cimport Bytes
from isotok.engine.steps.text cimport Text

cdef enum:
    # Among `ascii_ranks`: nothing merges across.
    APART = 0x7FFFFFFE

ctypedef uint32_t Symbols[3]

# What the bytes of one character merge to among themselves.
ctypedef struct KnownChar:
    # Counted down from NEVER: the highest rank of those merges. Zero if the bytes must stay apart.
    uint32_t priority
    # An id. If more symbols follow, above bit 24 is where it ends. Zero until worked out.
    uint32_t first

# The second and third symbols, which few common characters have.
ctypedef struct MoreSymbols:
    uint32_t second
    uint32_t third

ctypedef struct KnownChars:
    KnownChar heads[0x10000]
    MoreSymbols tails[0x10000]


cdef class ByteBpe(Model):
    cdef Bpe bpe
    cdef PairTable table
    cdef Merger merger
    cdef Junctions junctions
    cdef Table first_uses, ascii_ranks
    cdef ByteIds byte_ids
    cdef bint lacks_bytes

    cdef int unmap(self, Vocabulary mapped) except -1
    cdef int rank_ascii_pairs(self) except -1
    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cdef size_t add_ascii(self, Token** end, Bytes data, size_t at, size_t size) noexcept nogil
    cdef size_t add_wide(
        self, KnownChars* known, Token** end, Bytes data, size_t at, size_t size) noexcept nogil
    cdef void mark_cuts(self, Token* symbols, Token* end, Bytes data) noexcept nogil
    cdef void merge_char(self, KnownChars* known, Bytes data) noexcept nogil
    cdef int split_stand_ins(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cdef int finish(self, Scratch scratch, Text text) except -1 nogil
