from libc.stdint cimport uint8_t, uint32_t

cdef inline uint32_t stand_in(uint8_t byte) noexcept nogil:
    """The printable character that ByteLevel writes for a byte."""
    if byte <= 0x20:
        return 0x100 + byte
    if 0x7F <= byte <= 0xA0:
        return 0x121 + byte - 0x7F
    return 0x143 if byte == 0xAD else byte


cdef inline int byte_for(uint32_t code) noexcept nogil:
    """The byte that a character stands for, or -1."""
    if code < 0x100:
        return code if stand_in(code) == code else -1
    if code <= 0x120:
        return code - 0x100
    if code <= 0x142:
        return code - 0x121 + 0x7F
    return 0xAD if code == 0x143 else -1
