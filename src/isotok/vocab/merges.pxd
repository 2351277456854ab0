cimport cython
from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer
from isotok.native.strings cimport Slice, Strings
from isotok.vocab.vocabulary cimport Vocabulary

# The numbers of a merge's tokens in a vocabulary.
ctypedef struct Spelling:
    uint32_t left
    uint32_t right
    uint32_t made


@cython.final
cdef class Merges:
    cdef Strings parts
    # Merges that were derived from a vocabulary are Spellings in it, and get `parts` on first use.
    cdef Buffer spellings
    cdef readonly Vocabulary source
    # Those of a rank file are derived on first use, from the first `ranked_count` tokens.
    cdef object derive
    cdef readonly size_t ranked_count

    cdef Slice part(self, size_t index) noexcept
    cdef Strings all_parts(self)
    cdef int add_line(self, str line) except -1
    cdef int add_pair(self, object pair) except -1
