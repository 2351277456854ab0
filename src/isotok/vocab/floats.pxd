from libc.stdint cimport int64_t, uint64_t

from isotok.native.simd cimport Bytes

ctypedef double Powers[309]

cdef double power_of_ten(int exponent) noexcept
cdef double scale(uint64_t digits, int64_t exponent) except? -1
cdef double read_float(Bytes number, size_t size) except? -1
