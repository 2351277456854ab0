from libc.stdint cimport uint32_t

from isotok.engine.models.model cimport Scratch, Token
from isotok.engine.models.word_model cimport WordModel
from isotok.engine.steps.text cimport Text
from isotok.native.trie cimport Trie, Walk

# A token of a word.
ctypedef struct Subword:
    uint32_t word
    uint32_t number
    Token token


cdef class WordPiece(WordModel):
    cdef Trie trie
    cdef str prefix
    cdef Walk after_prefix
    cdef bint can_continue
    cdef size_t max_chars

    cdef int split_all(self, Scratch scratch, Text text) except -1 nogil
    cdef int find_subwords(self, Scratch scratch, Text text, uint32_t* counts) except -1 nogil
    cpdef str spell(self, uint32_t id, str source, bint is_first)


cdef int queue(Scratch scratch, Subword subword) except -1 nogil
