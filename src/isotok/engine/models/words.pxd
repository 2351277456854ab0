from libc.stdint cimport uint32_t

from isotok.engine.models.model cimport Model, Scratch, Token
from isotok.native.simd cimport Bytes
from isotok.engine.steps.text cimport Text
from isotok.native.trie cimport Trie, Walk

# A token of a word.
ctypedef struct Part:
    uint32_t word
    uint32_t number
    Token token


cdef class WordModel(Model):
    cdef str unknown_token
    cdef uint32_t unknown_id

    cdef uint32_t unknown(self) except? 0 nogil


cdef class WordLevel(WordModel):
    cdef int split(self, Scratch scratch, Bytes data, size_t size) except -1 nogil
    cpdef str spell(self, uint32_t id, str source, bint is_first)


cdef class WordPiece(WordModel):
    cdef Trie trie
    cdef str prefix
    cdef Walk after_prefix
    cdef bint can_continue
    cdef size_t max_chars

    cdef int split_all(self, Scratch scratch, Text text) except -1 nogil
    cdef int find_parts(self, Scratch scratch, Text text, uint32_t* counts) except -1 nogil
    cpdef str spell(self, uint32_t id, str source, bint is_first)


cdef int queue(Scratch scratch, Part part) except -1 nogil
