from libc.stdint cimport uint8_t, uint32_t, uint64_t

# The number `digits * 10**exponent`.
ctypedef struct Decimal:
    uint64_t digits
    int exponent

ctypedef uint64_t Powers[20]

cdef inline uint64_t eight_digits(uint32_t number) noexcept
cdef inline uint8_t* write_fraction(uint8_t* out, uint64_t sixteen) noexcept
cdef uint8_t* write_number(uint8_t* out, uint64_t number) noexcept
cdef uint8_t* write_score(uint8_t* out, double score) except NULL
cdef uint8_t* write_repr(uint8_t* out, double size) except NULL
cdef inline uint64_t shifted_product(uint64_t first, uint64_t second, int shift) noexcept
cdef inline Decimal shortest_fraction(double size) noexcept
cdef Decimal other_digits(double size) except *
