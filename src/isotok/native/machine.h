/* What the compiler and the system offer, and Cython cannot say. */
#pragma once
#include <stdint.h>
#include <string.h>

#if defined(_MSC_VER)
#include <intrin.h>

static inline int lowest_bit(uint64_t bits) {
    unsigned long place;
    _BitScanForward64(&place, bits);
    return (int)place;
}

static inline int highest_bit(uint64_t bits) {
    unsigned long place;
    _BitScanReverse64(&place, bits);
    return (int)place;
}

#if defined(_M_X64)
#define count_bits(bits) ((int)__popcnt64(bits))
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define count_bits(bits) ((int)_CountOneBits64(bits))
#define prefetch(address) __prefetch(address)
#endif
#define likely_true(condition) (condition)

#else
#define lowest_bit(bits) __builtin_ctzll(bits)
#define highest_bit(bits) (63 - __builtin_clzll(bits))
#define count_bits(bits) __builtin_popcountll(bits)
#define prefetch(address) __builtin_prefetch(address)
#define likely_true(condition) __builtin_expect(!!(condition), 1)
#endif

/* These need no alignment. */
static inline uint64_t load64(const void *address) {
    uint64_t value;
    memcpy(&value, address, 8);
    return value;
}

static inline void store64(void *address, uint64_t value) { memcpy(address, &value, 8); }
static inline void store32(void *address, uint32_t value) { memcpy(address, &value, 4); }

#if defined(__linux__)
#include <sys/mman.h>
#define ask_for_huge_pages(address, size) ((void)madvise(address, size, MADV_HUGEPAGE))
#else
#define ask_for_huge_pages(address, size) ((void)0)
#endif

#if defined(__x86_64__) && defined(__GNUC__)
#define has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#define has_avx512() (has_avx2() && __builtin_cpu_supports("avx512bw"))

#elif defined(_MSC_VER) && defined(_M_X64)
static inline int has_avx2(void) {
    const int xsave_and_avx = 1 << 27 | 1 << 28, avx2_and_bmi2 = 1 << 5 | 1 << 8;
    int registers[4];
    __cpuid(registers, 1);
    /* The system must also save the wide registers when it switches threads. */
    if ((registers[2] & xsave_and_avx) != xsave_and_avx || (_xgetbv(0) & 6) != 6) return 0;
    __cpuidex(registers, 7, 0);
    return (registers[1] & avx2_and_bmi2) == avx2_and_bmi2;
}
#define has_avx512() 0

#else
#define has_avx2() 0
#define has_avx512() 0
#endif
