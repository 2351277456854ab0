/* AVX2, and AVX-512 where its width pays. */
#include <immintrin.h>

#define load_128(address) _mm_loadu_si128((const __m128i *)(address))
#define load_256(address) _mm256_loadu_si256((const __m256i *)(address))
#define store_256(address, words) _mm256_storeu_si256((__m256i *)(address), words)
#define word_bits(words) ((uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(words)))

#if defined(ISOTOK_AVX512)
#define WIDTH 64
#define PLACES_AT_ONCE 16
typedef __m512i Block;
#define VECTOR(name) _mm512_##name
#define BITWISE(name) _mm512_##name##_si512
#define block_of_row(row) _mm512_broadcast_i32x4(load_128(row))
#define high_bits(block) ((uint64_t)_mm512_movepi8_mask(block))
#define common_bits(first, second) ((uint64_t)_mm512_test_epi8_mask(first, second))

static inline void store_places(uint32_t *out, uint32_t bits, uint32_t base, const uint8_t *table) {
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i places = _mm512_add_epi32(lanes, _mm512_set1_epi32(base));
    _mm512_storeu_si512(out, _mm512_mask_compress_epi32(places, (__mmask16)bits, places));
}

#else
#define WIDTH 32
#define PLACES_AT_ONCE 8
typedef __m256i Block;
#define VECTOR(name) _mm256_##name
#define BITWISE(name) _mm256_##name##_si256
#define block_of_row(row) _mm256_broadcastsi128_si256(load_128(row))
#define high_bits(block) ((uint64_t)(uint32_t)_mm256_movemask_epi8(block))

static inline uint64_t common_bits(Block first, Block second) {
    Block are_zero = _mm256_cmpeq_epi8(_mm256_and_si256(first, second), _mm256_setzero_si256());
    return high_bits(are_zero) ^ 0xFFFFFFFF;
}

static inline void store_places(uint32_t *out, uint32_t bits, uint32_t base, const uint8_t *table) {
    __m256i places = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(table + 8 * bits)));
    store_256(out, _mm256_add_epi32(places, _mm256_set1_epi32(base)));
}
#endif

#define block_of(byte) VECTOR(set1_epi8)(byte)
#define load_block(address) BITWISE(loadu)((const Block *)(address))
#define store_block(address, block) BITWISE(storeu)((Block *)(address), block)
#define block_and(first, second) BITWISE(and)(first, second)
#define block_or(first, second) BITWISE(or)(first, second)
#define block_xor(first, second) BITWISE(xor)(first, second)
#define shuffle(row, indexes) VECTOR(shuffle_epi8)(row, indexes)
#define subtract_saturating(first, second) VECTOR(subs_epi8)(first, second)
#define high_nibbles(block) block_and(VECTOR(srli_epi16)(block, 4), block_of(15))

typedef __m128i Sixteen;
#define load_16(address) load_128(address)
#define store_16(address, value) _mm_storeu_si128((__m128i *)(address), value)
#define or_16(first, second) _mm_or_si128(first, second)

static inline size_t equal_halves(const void *key, const void *two_keys) {
    __m256i twice = _mm256_broadcastsi128_si256(load_128(key));
    __m256i are_equal = _mm256_cmpeq_epi64(twice, load_256(two_keys));
    return (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(are_equal));
}

static inline uint32_t bits_below(const uint32_t *eight, int32_t limit) {
    return word_bits(_mm256_cmpgt_epi32(_mm256_set1_epi32(limit), load_256(eight)));
}

static inline uint32_t bits_equal(const uint32_t *eight, uint32_t value) {
    return word_bits(_mm256_cmpeq_epi32(_mm256_set1_epi32(value), load_256(eight)));
}

/* In each 128-bit lane, the sums of the neighbours in the first and then in the second. */
static inline __m256i pair_sums(__m256i first, __m256i second) {
    __m256 a = _mm256_castsi256_ps(first), b = _mm256_castsi256_ps(second);
    __m256i even = _mm256_castps_si256(_mm256_shuffle_ps(a, b, 0x88));
    __m256i odd = _mm256_castps_si256(_mm256_shuffle_ps(a, b, 0xDD));
    return _mm256_add_epi32(even, odd);
}

static inline void store_dot_products(uint32_t *out, const uint32_t *rows, const uint32_t *four) {
    __m256i factors = _mm256_broadcastsi128_si256(load_128(four)), products[4];
    for (int i = 0; i < 4; i++) products[i] = _mm256_mullo_epi32(load_256(rows + 8 * i), factors);
    __m256i sums = pair_sums(pair_sums(products[0], products[1]), pair_sums(products[2], products[3]));
    /* The sums of the even rows are now in the low lane, and the others in the high one. */
    store_256(out, _mm256_permutevar8x32_epi32(sums, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

static inline uint32_t lowest_of_32(const uint32_t *values, const uint32_t *masks) {
    __m256i masked[4];
    for (int i = 0; i < 4; i++) {
        masked[i] = _mm256_or_si256(load_256(values + 8 * i), load_256(masks + 8 * i));
    }
    __m256i eight = _mm256_min_epu32(
        _mm256_min_epu32(masked[0], masked[1]), _mm256_min_epu32(masked[2], masked[3]));
    __m128i four = _mm_min_epu32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
    __m128i two = _mm_min_epu32(four, _mm_shuffle_epi32(four, 0x4E));
    return _mm_cvtsi128_si32(_mm_min_epu32(two, _mm_shuffle_epi32(two, 0xB1)));
}
