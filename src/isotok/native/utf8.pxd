# Reads and writes UTF-8 that is known to be valid.
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from isotok.native.simd cimport Bytes

cdef extern from *:
    # Of eight bytes.
    const uint64_t HIGH_BITS "0x8080808080808080ULL"

cdef enum:
    NO_CHAR = 0x110000

ctypedef struct Char:
    uint32_t code
    uint32_t width


cdef inline bint is_continuation(uint8_t byte) noexcept nogil:
    return (byte & 0xC0) == 0x80


cdef inline bint is_surrogate(uint32_t code) noexcept nogil:
    return code >> 11 == 0xD800 >> 11


cdef inline uint32_t char_width(uint8_t lead) noexcept nogil:
    return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)


cdef inline size_t two_bytes(Bytes data) noexcept nogil:
    return (<size_t>data[1] << 8) | data[0]


cdef inline Char read_char(Bytes at) noexcept nogil:
    """Each constant is the sum of the bytes' fixed high bits, which one subtraction removes."""
    cdef uint32_t lead = at[0]
    if lead < 0x80:
        return Char(lead, 1)
    if lead < 0xE0:
        return Char((lead << 6) + at[1] - 0x3080, 2)
    if lead < 0xF0:
        return Char((lead << 12) + (at[1] << 6) + at[2] - 0xE2080, 3)
    return Char((lead << 18) + (at[1] << 12) + (at[2] << 6) + at[3] - 0x3C82080, 4)


cdef inline size_t previous_char(Bytes data, size_t at) noexcept nogil:
    at -= 1
    while is_continuation(data[at]):
        at -= 1
    return at


cdef inline uint32_t write_char(uint8_t* at, uint32_t code) noexcept nogil:
    if code < 0x80:
        at[0] = code
        return 1
    if code < 0x800:
        at[0], at[1] = 0xC0 | code >> 6, 0x80 | code & 0x3F
        return 2
    if code < 0x10000:
        at[0], at[1], at[2] = 0xE0 | code >> 12, 0x80 | code >> 6 & 0x3F, 0x80 | code & 0x3F
        return 3
    at[0], at[1] = 0xF0 | code >> 18, 0x80 | code >> 12 & 0x3F
    at[2], at[3] = 0x80 | code >> 6 & 0x3F, 0x80 | code & 0x3F
    return 4


cdef inline size_t count_chars(Bytes data, size_t size) noexcept nogil:
    cdef size_t i, count = 0
    for i in range(size):
        count += not is_continuation(data[i])
    return count


cdef inline bint is_all_ascii(Bytes data, size_t size) noexcept nogil:
    cdef size_t i
    cdef uint8_t seen = 0
    for i in range(size):
        seen |= data[i]
    return seen < 0x80
