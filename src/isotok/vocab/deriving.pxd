from libc.stdint cimport uint32_t, uint64_t

from isotok.native.buffers cimport Buffer
from isotok.native.simd cimport Bytes
from isotok.native.strings cimport Slice
from isotok.vocab.merges cimport Merges, Spelling
from isotok.vocab.vocabulary cimport Vocabulary

cdef extern from "<stdlib.h>":
    void qsort(void* items, size_t count, size_t size, int (*order)(const void*, const void*) noexcept)

# What a token is to the merges.
cpdef enum:
    IS_PART = 1
    IS_MADE = 2
    MAY_TIE = 4

cdef enum:
    LONGEST_TOKEN = 0xFFFF  # in bytes
    NONE = 0x7FFFFFFF  # in place of a token's number
    AHEAD = 8  # tokens whose parts are being fetched
    NEAR_END = 4  # bytes within which the longest part mostly ends

ctypedef struct Links:
    uint32_t prefix
    uint32_t suffix
    uint32_t size

cdef int compare(const void* first, const void* second) noexcept
cdef int sort(uint64_t* items, size_t count) except -1
cdef uint32_t part_number(Vocabulary vocabulary, Bytes roles, Bytes data, size_t size) noexcept
cdef Links links_of(Vocabulary vocabulary, Bytes roles, Slice token) noexcept
cdef void expect_ends(Vocabulary vocabulary, Slice token) noexcept
cdef int link_tokens(Vocabulary vocabulary, Bytes roles, Links* links) except -1
cdef int add_spellings(Links* links, uint32_t made, Spelling* lefts, Buffer found) except -1
cdef tuple derive_merges(Vocabulary vocabulary, bytes roles, const uint32_t* priorities)
cdef int longest_left_first(Vocabulary vocabulary, Buffer found, size_t start) except -1
