from isotok.engine.models.bpe.ascii_pairs cimport AsciiPairs
from isotok.engine.models.bpe.base cimport MergingModel
from isotok.engine.models.bpe.characters cimport Bpe
from isotok.engine.models.bpe.junctions cimport Junctions
from isotok.engine.models.bpe.scratch cimport BpeScratch
from isotok.engine.models.bpe.wide_chars cimport WideChars
from isotok.engine.models.model cimport ByteIds, Token
from isotok.native.simd cimport Bytes
from isotok.vocab.vocabulary cimport Vocabulary


cdef class ByteBpe(MergingModel):
    cdef Bpe bpe
    cdef Junctions junctions
    cdef AsciiPairs ascii_pairs
    cdef WideChars wide_chars
    cdef ByteIds byte_ids
    cdef bint lacks_bytes

    cdef int unmap(self, Vocabulary mapped) except -1
    cdef int add_symbols(self, BpeScratch scratch, Bytes data, size_t size) except -1 nogil
    cdef void mark_cuts(self, Token* symbols, Token* end, Bytes data) noexcept nogil
    cdef int add_stand_ins(self, BpeScratch scratch, Bytes data, size_t size) except -1 nogil
