# Choices without branches, for loops in which the processor could not predict them.
from libc.stdint cimport uint32_t, uint64_t

from isotok.native.simd cimport (
    WIDTH, Block, Bytes, block_of, common_bits, high_bits, load64, load_block
)


cdef inline uint64_t select(bint condition, uint64_t if_true, uint64_t if_false) noexcept nogil:
    """The condition is 0 or 1."""
    return if_false ^ ((if_true ^ if_false) & -<uint64_t>condition)


cdef inline uint32_t select32(bint condition, uint32_t if_true, uint32_t if_false) noexcept nogil:
    return if_false ^ ((if_true ^ if_false) & -<uint32_t>condition)


cdef inline uint64_t first_bits(size_t count) noexcept nogil:
    """A mask of the lowest `count` bits, or of all 64."""
    return ~0ULL if count >= 64 else ~(~0ULL << count)


cdef inline uint64_t without_lowest(uint64_t bits) noexcept nogil:
    return bits & (bits - 1)


cdef inline size_t round_up(size_t count, size_t multiple) noexcept nogil:
    return (count + multiple - 1) // multiple * multiple


cdef inline uint64_t bit_of_each(uint64_t eight, int bit) noexcept nogil:
    """That bit of each of eight bytes. The product gathers them in its top byte."""
    return (((eight >> bit) & 0x0101010101010101ULL) * 0x0102040810204080ULL) >> 56


cdef inline uint64_t bits_of_byte(Bytes data, uint64_t byte) noexcept nogil:
    """One bit for each of 64 bytes, set where it is that one."""
    cdef uint64_t difference, low = 0x7F7F7F7F7F7F7F7FULL, others = 0
    cdef size_t i
    for i in range(8):
        difference = load64(data + 8 * i) ^ (byte * 0x0101010101010101ULL)
        others |= bit_of_each(((difference & low) + low) | difference, 7) << (8 * i)
    return ~others


cdef inline uint64_t bits_with(Bytes data, int bit) noexcept nogil:
    """One bit for each of 64 bytes, set where it has that bit."""
    cdef uint64_t found, bits = 0
    cdef Block block
    cdef size_t i
    if WIDTH == 1:
        for i in range(8):
            bits |= bit_of_each(load64(data + 8 * i), bit) << (8 * i)
        return bits
    for i in range(64 // WIDTH):
        block = load_block(data + i * WIDTH)
        found = high_bits(block) if bit == 7 else common_bits(block, block_of(1 << bit))
        bits |= found << (i * WIDTH)
    return bits
