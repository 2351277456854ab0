# Built once for each instruction set.
from libc.stdint cimport uint8_t, uint32_t

ctypedef uint8_t BlockBytes[64]
ctypedef uint32_t BlockWords[64]
ctypedef uint32_t EightWords[8]


cdef uint32_t unit_at(const void* units, int kind, size_t index) noexcept nogil
cdef uint32_t utf8_word(uint32_t code, bint may_be_astral) noexcept nogil
cdef uint8_t* transcode_block(const void* units, int kind, uint8_t* out) noexcept nogil
cdef Py_ssize_t transcode_units(
    const void* units, int kind, size_t count, uint8_t* out) noexcept nogil
cdef Py_ssize_t transcode(const void* units, int kind, size_t count, uint8_t* out) noexcept nogil
