/* Plain C. With a WIDTH of 1 the loops read tables, so the names for Blocks only have to compile. */
#define WIDTH 1
#define PLACES_AT_ONCE 8
typedef int Block;

#define block_of(byte) 0
#define block_of_row(row) 0
#define load_block(address) 0
#define store_block(address, block) ((void)0)
#define block_and(first, second) 0
#define block_or(first, second) 0
#define block_xor(first, second) 0
#define shuffle(row, indexes) 0
#define subtract_saturating(first, second) 0
#define high_nibbles(block) 0
#define high_bits(block) 0
#define common_bits(first, second) 0
#define bits_below(eight, limit) 0
#define lowest_of_32(values, masks) 0

static inline void store_places(uint32_t *out, uint32_t bits, uint32_t base, const uint8_t *table) {
    uint8_t places[8];
    memcpy(places, table + 8 * bits, 8);
    for (int i = 0; i < 8; i++) out[i] = base + places[i];
}

typedef struct {
    uint64_t low, high;
} Sixteen;

static inline Sixteen load_16(const void *address) {
    Sixteen value;
    memcpy(&value, address, 16);
    return value;
}

static inline void store_16(void *address, Sixteen value) { memcpy(address, &value, 16); }

static inline Sixteen or_16(Sixteen first, Sixteen second) {
    Sixteen both = {first.low | second.low, first.high | second.high};
    return both;
}

static inline size_t equal_halves(const void *key, const void *two_keys) {
    Sixteen wanted = load_16(key);
    Sixteen first = load_16(two_keys), second = load_16((const uint8_t *)two_keys + 16);
    return (wanted.low == first.low) | (wanted.high == first.high) << 1 |
           (wanted.low == second.low) << 2 | (wanted.high == second.high) << 3;
}

static inline uint32_t bits_equal(const uint32_t *eight, uint32_t value) {
    uint32_t bits = 0;
    for (int i = 0; i < 8; i++) bits |= (uint32_t)(eight[i] == value) << i;
    return bits;
}

static inline void store_dot_products(uint32_t *out, const uint32_t *rows, const uint32_t *four) {
    for (int i = 0; i < 8; i++, rows += 4) {
        out[i] = rows[0] * four[0] + rows[1] * four[1] + rows[2] * four[2] + rows[3] * four[3];
    }
}
