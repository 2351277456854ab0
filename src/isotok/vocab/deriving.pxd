from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Buffer
from isotok.native.simd cimport Bytes
from isotok.vocab.merges cimport Merges
from isotok.vocab.vocabulary cimport Vocabulary

cdef extern from "<stdlib.h>":
    void qsort(void* items, size_t count, size_t size, int (*order)(const void*, const void*) noexcept)

# What a token is to the merges.
cpdef enum:
    IS_PART = 1
    IS_MADE = 2
    MAY_TIE = 4

cdef enum:
    LONGEST_MADE = 0xFFFF  # in bytes
    AHEAD = 4  # tokens whose parts are being fetched

cdef int compare(const void* first, const void* second) noexcept
cdef void sort(uint64_t* items, size_t count) noexcept
cdef bint is_part(Vocabulary vocabulary, Bytes roles, Bytes data, size_t size) noexcept
cdef void expect_parts(Vocabulary vocabulary, uint32_t number) noexcept
cdef int add_spellings(Vocabulary vocabulary, Bytes roles, uint32_t number, Buffer found) except -1
cdef Merges written_out(Vocabulary vocabulary, Buffer found)
cdef tuple derive_merges(Vocabulary vocabulary, bytes roles, const uint32_t* priorities)
cdef void longest_left_first(Vocabulary vocabulary, Buffer found, size_t start) noexcept
