from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer
from isotok.engine.steps.chars cimport CharTable
from isotok.native.key_search cimport KeySearch
from isotok.native.strings cimport Strings
from isotok.engine.steps.step cimport Splitter
from isotok.engine.steps.text cimport Text

cpdef enum:
    MATCH_ALL
    MATCH_NON_SPECIAL
    MATCH_NONE

ctypedef struct Added:
    uint32_t id
    bint is_special, single_word, lstrip, rstrip


cdef class AddedTokens(Splitter):
    cdef KeySearch search
    cdef Buffer tokens
    cdef CharTable spaces, word_chars
    cdef list patterns

    cdef int split(self, Text text, size_t start, size_t end) except -1 nogil
    cdef bint touches_word(
        self, Text text, size_t start, size_t first, size_t last, size_t end) noexcept nogil


cdef Strings copy_of(Strings strings)
