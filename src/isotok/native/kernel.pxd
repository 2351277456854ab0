cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from isotok.native.simd cimport Bytes

cdef enum:
    # The most bytes that one call of find_cuts takes.
    WINDOW = 2048
    # What the loops that list places may write past the last one.
    SPARE_PLACES = 16

ctypedef struct ByteSet:
    uint8_t members[256]
    # By low nibble, one bit for each high nibble: 16 bytes for ASCII, then 16 for the rest.
    uint8_t rows[32]

# A byte for each ASCII character, and zero for every other byte.
ctypedef struct AsciiTable:
    uint8_t values[128]
    uint8_t rows[128]  # the same, with each row of 16 XORed with the one before

# A value for each code point, in blocks of 64. Blocks with one value throughout are shared.
ctypedef struct CharValues:
    const uint16_t* blocks
    const uint16_t* values  # the first two blocks are those of ASCII

# Up to eight rules, one bit each. There is a cut between two characters when the low byte of the
# first one's value and the high byte of the second one's have a bit in common. Unless that rule is
# `for_pairs`, the second must be ASCII, and the byte after it must have the bit in `third`.
ctypedef struct CutRules:
    CharValues chars
    uint8_t for_pairs
    # ASCII falls into classes from 1 to 15, and the next three tables go by those.
    AsciiTable classes
    uint8_t before[16]
    uint8_t after[16]
    uint8_t third[16]


# Each is explained where it is written, in transcoding.py or scanning.py.
@cython.final
cdef class Kernel:
    cdef readonly str name
    cdef Py_ssize_t (*transcode)(
        const void* units, int kind, size_t count, uint8_t* out) noexcept nogil
    cdef size_t (*find)(
        const ByteSet* first, const ByteSet* second, Bytes data, size_t at, size_t end
    ) noexcept nogil
    cdef size_t (*find_char)(
        const CharValues* table, const ByteSet* leads, Bytes data, size_t at, size_t end
    ) noexcept nogil
    cdef void (*flip)(const AsciiTable* bits, uint8_t* data, size_t size) noexcept nogil
    cdef size_t (*find_cuts)(
        const CutRules* rules, Bytes data, size_t start, size_t end, uint32_t* cuts, uint8_t* marks
    ) noexcept nogil
    cdef size_t (*places_below)(
        const uint32_t* values, size_t count, int32_t limit, uint32_t* places) noexcept nogil


cpdef Kernel kernel()
cdef void add_byte(ByteSet* members, uint8_t byte) noexcept nogil
cdef void set_ascii(AsciiTable* table, uint8_t byte, uint8_t value) noexcept nogil


cdef inline uint16_t char_value(const CharValues* table, uint32_t code) noexcept nogil:
    if code < 0x80:
        return table.values[code]
    return table.values[64 * <size_t>table.blocks[code >> 6] + code % 64]


cdef inline uint16_t wide_value(const CharValues* table, Bytes at, size_t width) noexcept nogil:
    """The same from UTF-8, in which all bytes but the last tell the block. `width` is a constant."""
    cdef size_t lead = at[0], block = lead - 0xC0
    if width == 3:
        block = 64 * (lead - 0xE0) + (at[1] - <size_t>0x80)
    elif width == 4:
        block = 4096 * (lead - 0xF0) + 64 * (at[1] - <size_t>0x80) + (at[2] - <size_t>0x80)
    return table.values[64 * <size_t>table.blocks[block] + (at[width - 1] - <size_t>0x80)]


cdef inline uint16_t value_at(const CharValues* table, Bytes at) noexcept nogil:
    if at[0] < 0x80:
        return table.values[at[0]]
    if at[0] < 0xE0:
        return wide_value(table, at, 2)
    return wide_value(table, at, 3) if at[0] < 0xF0 else wide_value(table, at, 4)
