cimport cython
from libc.stdint cimport uint32_t

from isotok.native.buffers cimport Buffer
from isotok.native.strings cimport Strings

ctypedef struct Spelling:
    uint32_t left
    uint32_t right
    uint32_t made


@cython.final
cdef class Merges:
    cdef Strings parts
    # Merges that were derived from a vocabulary know their ids in it: a Spelling for each.
    cdef Buffer ids
    cdef readonly object ids_in
    # Those of a rank file are derived on first use, from the first `ranked_count` tokens.
    cdef object derive
    cdef readonly size_t ranked_count

    cdef Strings all_parts(self)
    cdef int add_line(self, str line) except -1
    cdef int add_pair(self, object pair) except -1
