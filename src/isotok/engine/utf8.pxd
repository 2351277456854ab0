# Reads and writes UTF-8 that is known to be valid.
from libc.stdint cimport uint8_t, uint32_t

from isotok.engine.native cimport Bytes

ctypedef struct Char:
    uint32_t code
    uint32_t width


cdef inline bint is_continuation(uint8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80


cdef inline uint32_t char_width(uint8_t lead) noexcept nogil:
    return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)


cdef inline Char read_char(Bytes at) noexcept nogil:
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
    cdef uint32_t i, width = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    for i in range(1, width):
        at[width - i] = 0x80 | code & 0x3F
        code >>= 6
    at[0] = code if width == 1 else code | 0xF00 >> width
    return width


cdef inline size_t count_chars(Bytes data, size_t size) noexcept nogil:
    cdef size_t i, count = 0
    for i in range(size):
        count += not is_continuation(data[i])
    return count
