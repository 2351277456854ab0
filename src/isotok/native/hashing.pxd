# Hashes for tables in memory. They may read up to 8 bytes past the end of their input.
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.bits cimport select
from isotok.native.simd cimport Bytes, load64


cdef inline uint64_t scatter(uint64_t value) noexcept nogil:
    """The high bits of the result depend on all of the value."""
    return value * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t combine(uint64_t state, uint64_t value) noexcept nogil:
    return scatter(state ^ (state >> 29) ^ value)


cdef inline uint64_t first_bytes(Bytes data, size_t count) noexcept nogil:
    """Up to seven bytes as a number."""
    return load64(data) & ((1ULL << (8 * count)) - 1)


cdef inline uint64_t hash_bytes(Bytes data, size_t size) noexcept nogil:
    cdef uint64_t state = scatter(size)
    while size >= 8:
        state = combine(state, load64(data))
        data += 8
        size -= 8
    return combine(state, first_bytes(data, size))


cdef inline uint64_t sketch_of(Bytes data, size_t size) noexcept nogil:
    """A hash of the size and of both ends, which takes no branch."""
    cdef uint64_t last = select(size >= 8, load64(data + select(size >= 8, size - 8, 0)), 0)
    return combine(combine(scatter(first_bytes(data, min(size, <size_t>7))), last), size)


cdef inline size_t place_in(uint64_t hashed, uint32_t count) noexcept nogil:
    return ((hashed >> 32) * count) >> 32
