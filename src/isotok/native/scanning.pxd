# Built once for each instruction set.
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from isotok.native.kernel cimport WINDOW, AsciiTable, ByteSet, CharValues, CutRules
from isotok.native.simd cimport Block, Bytes

ctypedef uint8_t WindowBytes[WINDOW + 160]
ctypedef uint64_t WindowMasks[WINDOW >> 6]
ctypedef uint8_t BitPlaces[256 * 8]
ctypedef uint8_t BitCounts[256]
ctypedef uint8_t Row[16]


cdef void list_bit_places() noexcept
cdef size_t list_bits(uint32_t* out, uint64_t bits, size_t size, uint32_t base) noexcept nogil
cdef uint64_t member_bits(const ByteSet* members, Bytes data) noexcept nogil
cdef size_t find(
    const ByteSet* first, const ByteSet* second, Bytes data, size_t at, size_t end) noexcept nogil
cdef size_t find_char(
    const CharValues* table, const ByteSet* leads, Bytes data, size_t at, size_t end) noexcept nogil
cdef Block ascii_values(const AsciiTable* table, Bytes data) noexcept nogil
cdef void flip(const AsciiTable* bits, uint8_t* data, size_t size) noexcept nogil
cdef void mark_ascii(
    const CutRules* rules, Bytes data, uint8_t* before, uint8_t* after, uint8_t* third
) noexcept nogil
cdef void mark_width(
    const CharValues* chars, Bytes data, uint64_t leads, size_t width, uint8_t* before, uint8_t* after
) noexcept nogil
cdef void mark_wide(
    CharValues chars, Bytes data, size_t size, uint8_t* before, uint8_t* after) noexcept nogil
cdef uint64_t cut_bits(Bytes before, Bytes after, Bytes third, uint8_t for_pairs) noexcept nogil
cdef size_t find_cuts(
    const CutRules* rules, Bytes data, size_t start, size_t end, uint32_t* cuts, uint8_t* marks
) noexcept nogil
cdef size_t places_below(
    const uint32_t* values, size_t count, int32_t limit, uint32_t* places) noexcept nogil
