from libc.stdint cimport uint32_t

from isotok.engine.models.model cimport ByteIds, Model, Scratch
from isotok.engine.steps.text cimport Text
from isotok.native.buffers cimport Table
from isotok.native.simd cimport Bytes


cdef class PieceModel(Model):
    cdef Table is_hidden  # by id
    cdef ByteIds byte_ids
    cdef uint32_t unknown_id
    cdef bint byte_fallback

    cdef int add_found(
        self, Scratch scratch, size_t first, uint32_t id, Bytes data, size_t start, size_t end
    ) except -1 nogil


cdef class MarkedWords(PieceModel):
    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil


cdef class BareBpe(PieceModel):
    cdef Model bpe
    cdef str bare_chars

    cdef int split_all(self, Scratch scratch, Text text) except -1 nogil
