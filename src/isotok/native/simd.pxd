from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

ctypedef const uint8_t* Bytes

cdef extern from "isotok/native/simd.h" nogil:
    int lowest_bit(uint64_t bits)
    int highest_bit(uint64_t bits)
    int count_bits(uint64_t bits)  # only where WIDTH is over 1
    void prefetch(const void* address)
    bint likely_true(bint condition)
    int64_t take_ticket(int64_t* counter)
    uint64_t load64(const void* address)
    void store64(void* address, uint64_t value)
    void store32(void* address, uint32_t value)
    void ask_for_huge_pages(void* address, size_t size)
    bint has_avx2()
    bint has_avx512()

    enum: WIDTH
    ctypedef struct Block:
        pass
    Block block_of(int byte)
    Block block_of_row(Bytes sixteen)
    Block load_block(Bytes address)
    void store_block(uint8_t* address, Block block)
    Block block_and(Block first, Block second)
    Block block_or(Block first, Block second)
    Block block_xor(Block first, Block second)
    Block shuffle(Block row, Block indexes)
    Block subtract_saturating(Block first, Block second)
    Block high_nibbles(Block block)
    uint64_t high_bits(Block block)
    uint64_t common_bits(Block first, Block second)

    ctypedef struct Sixteen:
        pass
    Sixteen load_16(const void* address)
    void store_16(void* address, Sixteen value)
    # Eight places, each plus the base and a constant.
    void store_places(uint16_t* out, const uint16_t* eight, uint16_t base, uint16_t more)
    void or_16(void* out, Bytes first, Bytes second)
    # A bit for each 8-byte half of two 16-byte keys, set where it equals that half of `key`.
    # Their second halves are taken to have the `bits`.
    size_t matching_halves(const void* key, const void* first, const void* second, uint64_t bits)
    # The rest only where WIDTH is over 1.
    void store_wide_places(uint32_t* out, const uint16_t* eight, uint32_t base)
    # Of eight rows of four words with the four factors.
    void store_dot_products(uint32_t* out, const uint32_t* rows, const uint32_t* factors)
    uint32_t lowest_of_32(const uint32_t* values, const uint32_t* masks)  # each ORed with its mask
    uint64_t bits_below(const uint32_t* eight, int32_t limit)
