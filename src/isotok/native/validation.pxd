from libc.stdint cimport uint8_t

from isotok.native.simd cimport Bytes

ctypedef uint8_t Edge[9]

cdef uint8_t faults_in(Bytes data, size_t size) noexcept nogil
cdef bint is_utf8(Bytes data, size_t size) noexcept nogil
