cimport cython
from libc.stdint cimport uint8_t, uint32_t

from isotok.native.buffers cimport Buffer
from isotok.native.simd cimport Bytes
from isotok.vocab.vocabulary cimport Vocabulary

# The kinds of pieces, as SentencePiece and GGUF both number them.
cpdef enum:
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


@cython.final
cdef class PieceList:
    cdef readonly Vocabulary vocabulary
    cdef public bytearray kinds
    cdef Buffer scores

    cdef int add(self, Bytes data, size_t size, float score, uint8_t kind) except -1
    cdef float* score_array(self) noexcept
    cdef list ids_with(self, uint32_t inner, bint outside_alphabet)


cdef uint32_t priority_of(float score) noexcept
