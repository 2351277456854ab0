# Built once for each instruction set.
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from isotok.native.kernel cimport WINDOW, AsciiTable, ByteSet, CharValues, CutRules
from isotok.native.simd cimport Block, Bytes
from isotok.results.listing cimport Lister

ctypedef uint8_t WindowBytes[WINDOW + 160]
ctypedef uint64_t WindowMasks[WINDOW >> 6]
ctypedef uint16_t BitPlaces[256 * 8]
ctypedef uint8_t BitCounts[256]
ctypedef uint8_t Row[16]


cdef class VectorKernel(Lister):
    cdef size_t find(
        self, const ByteSet* first, const ByteSet* second, Bytes data, size_t at, size_t end
    ) noexcept nogil
    cdef size_t find_char(
        self, const CharValues* table, const ByteSet* leads, Bytes data, size_t at, size_t end
    ) noexcept nogil
    cdef void flip(self, const AsciiTable* bits, uint8_t* data, size_t size) noexcept nogil
    cdef size_t find_cuts(
        self, const CutRules* rules, Bytes data, size_t size, uint16_t* cuts, uint64_t* doubts
    ) noexcept nogil
    cdef size_t places_below(
        self, const uint32_t* values, size_t count, int32_t limit, uint32_t* places) noexcept nogil


cdef void list_bit_places() noexcept
cdef uint64_t first_bits(size_t count) noexcept nogil
cdef uint64_t member_bits(const ByteSet* members, Bytes data) noexcept nogil
cdef uint64_t cut_bits(Bytes before, Bytes after, Bytes third, uint8_t for_pairs) noexcept nogil
cdef void mark_ascii(
    const CutRules* rules, Bytes data, uint8_t* before, uint8_t* after, uint8_t* third
) noexcept nogil
cdef void mark_wide(
    const CharValues* chars, Bytes data, uint64_t leads, size_t width, uint8_t* before, uint8_t* after
) noexcept nogil
cdef Block ascii_values(const AsciiTable* table, Bytes data) noexcept nogil
