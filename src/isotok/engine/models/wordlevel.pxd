from libc.stdint cimport uint32_t

from isotok.engine.models.model cimport Scratch
from isotok.engine.models.word_model cimport WordModel
from isotok.native.simd cimport Bytes


cdef class WordLevel(WordModel):
    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cpdef str spell(self, uint32_t id, str source, bint is_first)
