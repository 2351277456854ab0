cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from isotok.native.buffers cimport Buffer, Table
from isotok.native.kernel cimport ByteSet, CharValues, Kernel, char_value, value_at
from isotok.native.simd cimport Bytes


cdef enum:
    BLOCK_COUNT = 0x110000 >> 6
    ZERO_BLOCK = 2


@cython.final
cdef class CharTable:
    cdef CharValues values
    cdef ByteSet leads
    cdef Kernel kernel
    cdef Table blocks
    cdef Buffer contents

    cdef Py_ssize_t new_block(self, uint16_t value) except -1
    cdef int fill(self, uint32_t start, uint32_t end, uint16_t value) except -1


cdef uint8_t lead_byte(uint32_t code) noexcept


cdef inline uint16_t value_of(CharTable table, uint32_t code) noexcept nogil:
    return char_value(&table.values, code)


cdef inline size_t next_marked(CharTable table, Bytes data, size_t at, size_t end) noexcept nogil:
    """The first character from `at` whose value is not zero, or `end`."""
    if at == end or value_at(&table.values, data + at):
        return at
    return table.kernel.find_char(&table.values, &table.leads, data, at, end)
