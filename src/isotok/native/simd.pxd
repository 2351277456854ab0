from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

ctypedef const uint8_t* Bytes

cdef extern from "isotok/native/simd.h" nogil:
    int lowest_bit(uint64_t bits)
    int highest_bit(uint64_t bits)
    int count_bits(uint64_t bits)  # only where WIDTH is over 1
    void prefetch(const void* address)
    bint likely_true(bint condition)
    uint64_t load64(const void* address)
    void store64(void* address, uint64_t value)
    void store32(void* address, uint32_t value)
    void ask_for_huge_pages(void* address, size_t size)
    bint has_avx2()
    bint has_avx512()

    # A Block is WIDTH bytes in one register. These work only where WIDTH is over 1.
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
    # Each index picks from the row by its low nibble, or gives zero if its top bit is set.
    Block shuffle(Block row, Block indexes)
    Block subtract_saturating(Block first, Block second)
    Block high_nibbles(Block block)
    # A bit for each byte: its top bit, or whether the two have any in common.
    uint64_t high_bits(Block block)
    uint64_t common_bits(Block first, Block second)
    # A bit for each word that is below the limit as a signed number.
    uint32_t bits_below(const uint32_t* eight, int32_t limit)
    # Each value is first ORed with its mask.
    uint32_t lowest_of_32(const uint32_t* values, const uint32_t* masks)

    # The rest work in every build.
    ctypedef struct Sixteen:
        pass
    Sixteen load_16(const void* address)
    void store_16(void* address, Sixteen value)
    Sixteen or_16(Sixteen first, Sixteen second)
    # A bit for each 8-byte half of two 16-byte keys, set where it equals that half of `key`.
    size_t equal_halves(const void* key, const void* two_keys)
    uint32_t bits_equal(const uint32_t* eight, uint32_t value)
    # Of eight rows of four words, each with the same four factors.
    void store_dot_products(uint32_t* out, const uint32_t* rows, const uint32_t* four)
    # Writes PLACES_AT_ONCE words, which begin with the base plus the place of each set bit among so
    # many. The table has eight bytes for each value of a byte: the places of its set bits.
    enum: PLACES_AT_ONCE
    void store_places(uint32_t* out, uint32_t bits, uint32_t base, Bytes table)
