from libc.stdint cimport int64_t, uint64_t

ctypedef double Powers[309]

cdef double scale(uint64_t digits, int64_t exponent) except? -1
