from libc.stdint cimport uint32_t

from isotok.engine.steps.added cimport AddedTokens
from isotok.engine.steps.text cimport Text
from isotok.native.trie cimport Trie


cdef class LongestFirst(AddedTokens):
    cdef Trie keys

    cdef int split(self, Text text, size_t start, size_t end) except -1 nogil
    cdef int offer(self, Text text, size_t at, size_t end) except -1 nogil
    cdef int claim(self, Text text, uint32_t* owners, size_t start, size_t end) except -1 nogil


cdef bint is_space(unsigned char byte) noexcept nogil
