from libc.stdint cimport uint64_t

from isotok.native.simd cimport (
    WIDTH, Block, Bytes, block_of, common_bits, high_bits, load64, load_block
)


cdef inline uint64_t bits_with(Bytes data, int bit) noexcept nogil:
    """One bit for each of 64 bytes, set where it has that bit."""
    cdef uint64_t ones, bits = 0
    cdef Block block
    cdef size_t i
    if WIDTH == 1:
        for i in range(8):
            ones = load64(data + 8 * i) >> bit & 0x0101010101010101ULL
            bits |= ones * 0x0102040810204080ULL >> 56 << 8 * i
        return bits
    for i in range(64 // WIDTH):
        block = load_block(data + i * WIDTH)
        bits |= (high_bits(block) if bit == 7 else common_bits(block, block_of(1 << bit))) << i * WIDTH
    return bits
