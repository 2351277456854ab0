/* 64-bit Arm. */
#include <arm_neon.h>

#define WIDTH 16
#define PLACES_AT_ONCE 8
typedef uint8x16_t Block;

#define block_of(byte) vdupq_n_u8((uint8_t)(byte))
#define load_block(address) vld1q_u8((const uint8_t *)(address))
#define block_of_row(row) load_block(row)
#define store_block(address, block) vst1q_u8((uint8_t *)(address), block)
#define block_and(first, second) vandq_u8(first, second)
#define block_or(first, second) vorrq_u8(first, second)
#define block_xor(first, second) veorq_u8(first, second)
#define high_nibbles(block) vshrq_n_u8(block, 4)

/* NEON gives zero for every index from 16 on, so the three bits above the nibble are cleared. */
static inline Block shuffle(Block row, Block indexes) {
    return vqtbl1q_u8(row, vandq_u8(indexes, vdupq_n_u8(0x8F)));
}

static inline Block subtract_saturating(Block first, Block second) {
    return vreinterpretq_u8_s8(vqsubq_s8(vreinterpretq_s8_u8(first), vreinterpretq_s8_u8(second)));
}

/* NEON has no instruction that takes a bit from each lane, so each is weighed and all are added. */
static inline uint64_t common_bits(Block first, Block second) {
    static const uint8_t weights[16] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    Block weighed = vandq_u8(vtstq_u8(first, second), vld1q_u8(weights));
    return vaddv_u8(vget_low_u8(weighed)) | (uint64_t)vaddv_u8(vget_high_u8(weighed)) << 8;
}

#define high_bits(block) common_bits(block, block_of(0x80))

static inline uint32_t word_bits(uint32x4_t low, uint32x4_t high) {
    static const uint32_t weights[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    return vaddvq_u32(
        vorrq_u32(vandq_u32(low, vld1q_u32(weights)), vandq_u32(high, vld1q_u32(weights + 4))));
}

static inline void store_places(uint32_t *out, uint32_t bits, uint32_t base, const uint8_t *table) {
    uint16x8_t places = vmovl_u8(vld1_u8(table + 8 * bits));
    vst1q_u32(out, vaddw_u16(vdupq_n_u32(base), vget_low_u16(places)));
    vst1q_u32(out + 4, vaddw_u16(vdupq_n_u32(base), vget_high_u16(places)));
}

typedef uint8x16_t Sixteen;
#define load_16(address) load_block(address)
#define store_16(address, value) store_block(address, value)
#define or_16(first, second) vorrq_u8(first, second)

static inline size_t equal_halves(const void *key, const void *two_keys) {
    static const uint32_t weights[4] = {1, 2, 4, 8};
    uint64x2_t wanted = vreinterpretq_u64_u8(load_block(key));
    uint64x2_t first = vreinterpretq_u64_u8(load_block(two_keys));
    uint64x2_t second = vreinterpretq_u64_u8(load_block((const uint8_t *)two_keys + 16));
    uint32x4_t are_equal = vuzp1q_u32(
        vreinterpretq_u32_u64(vceqq_u64(wanted, first)),
        vreinterpretq_u32_u64(vceqq_u64(wanted, second)));
    return vaddvq_u32(vandq_u32(are_equal, vld1q_u32(weights)));
}

static inline uint32_t bits_below(const uint32_t *eight, int32_t limit) {
    int32x4_t low = vld1q_s32((const int32_t *)eight), high = vld1q_s32((const int32_t *)eight + 4);
    return word_bits(vcltq_s32(low, vdupq_n_s32(limit)), vcltq_s32(high, vdupq_n_s32(limit)));
}

static inline uint32_t bits_equal(const uint32_t *eight, uint32_t value) {
    uint32x4_t wanted = vdupq_n_u32(value);
    return word_bits(vceqq_u32(vld1q_u32(eight), wanted), vceqq_u32(vld1q_u32(eight + 4), wanted));
}

static inline void store_dot_products(uint32_t *out, const uint32_t *rows, const uint32_t *four) {
    for (int half = 0; half < 2; half++) {
        uint32x4x4_t columns = vld4q_u32(rows + 16 * half);
        uint32x4_t sums = vdupq_n_u32(0);
        for (int i = 0; i < 4; i++) sums = vmlaq_n_u32(sums, columns.val[i], four[i]);
        vst1q_u32(out + 4 * half, sums);
    }
}

static inline uint32_t lowest_of_32(const uint32_t *values, const uint32_t *masks) {
    uint32x4_t lowest = vdupq_n_u32(UINT32_MAX);
    for (int i = 0; i < 32; i += 4) {
        lowest = vminq_u32(lowest, vorrq_u32(vld1q_u32(values + i), vld1q_u32(masks + i)));
    }
    return vminvq_u32(lowest);
}
