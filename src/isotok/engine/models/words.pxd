from libc.stdint cimport uint32_t

from isotok.engine.models.model cimport Model, Scratch
from isotok.engine.native cimport Bytes
from isotok.engine.trie cimport Trie, Walk


cdef class WordModel(Model):
    cdef str unknown_token
    cdef uint32_t unknown_id

    cdef int add_unknown(self, Scratch scratch, size_t size) except -1 nogil


cdef class WordLevel(WordModel):
    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cpdef str spell(self, uint32_t id, str source, bint is_first)


cdef class WordPiece(WordModel):
    cdef Trie trie
    cdef str prefix
    cdef Walk after_prefix
    cdef bint can_continue
    cdef size_t max_chars

    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cpdef str spell(self, uint32_t id, str source, bint is_first)
