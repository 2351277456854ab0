from libc.stdint cimport uint8_t, uint32_t

from isotok.native.simd cimport Bytes

cdef enum:
    INVALID_UTF8 = 1

ctypedef uint8_t Edge[9]

cdef uint8_t faults_in(Bytes data, size_t size) noexcept nogil
cdef bint is_utf8(Bytes data, size_t size) noexcept nogil
cdef uint32_t next_utf8_state(uint32_t state, uint8_t byte) noexcept nogil
