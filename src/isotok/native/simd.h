/* One-line wrappers for the instructions that Cython cannot say. */
#pragma once
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(_MSC_VER)
#include <intrin.h>
static inline int lowest_bit(uint64_t x) { unsigned long i; _BitScanForward64(&i, x); return i; }
static inline int highest_bit(uint64_t x) { unsigned long i; _BitScanReverse64(&i, x); return i; }
#define count_bits(x) 0
#define prefetch(p) ((void)(p))
#define likely_true(x) (x)
#define take_ticket(p) _InterlockedExchangeAdd64((volatile __int64 *)(p), 1)
#else
#define lowest_bit(x) __builtin_ctzll(x)
#define highest_bit(x) (63 - __builtin_clzll(x))
#define count_bits(x) __builtin_popcountll(x)
#define prefetch(p) __builtin_prefetch(p)
#define likely_true(x) __builtin_expect(!!(x), 1)
#define take_ticket(p) __atomic_fetch_add(p, 1, __ATOMIC_RELAXED)
#endif

static inline uint64_t load64(const void *p) { uint64_t x; memcpy(&x, p, 8); return x; }
static inline void store64(void *p, uint64_t x) { memcpy(p, &x, 8); }
static inline void store32(void *p, uint32_t x) { memcpy(p, &x, 4); }

/* Before 3.12 no object is immortal, but centuries of releases would not use up this count. */
#define make_immortal(o) Py_SET_REFCNT(o, PY_VERSION_HEX < 0x030C0000 ? (Py_ssize_t)1 << 62 : Py_REFCNT(Py_None))

#if PyLong_SHIFT < 30
#error "isotok needs a Python with 30-bit digits, which is the default"
#endif
#define copy_int(o, model, value) (*(PyLongObject *)(o) = *(PyLongObject *)(model), *(digit *)((char *)(o) + PyLong_Type.tp_basicsize) = (value))

#define room_in(list) (((PyListObject *)(list))->allocated)

/* PyList_New would clear the room first. */
#if !defined(Py_GIL_DISABLED)
static inline PyObject *with_room(PyListObject *o, size_t count) { return o && (o->ob_item = PyMem_New(PyObject *, count)) ? (o->allocated = count, (PyObject *)o) : (Py_XDECREF(o), PyErr_NoMemory()); }
#define list_with_room(count) with_room((PyListObject *)PyList_New(0), count)
#else
static inline PyObject *emptied(PyObject *o) { return o ? (Py_SET_SIZE(o, 0), o) : o; }
#define list_with_room(count) emptied(PyList_New(count))
#endif

/* Behind the collector's two words, as CPython lays it out, but not counted towards a collection. */
#if PY_VERSION_HEX < 0x030E0000 && !defined(Py_GIL_DISABLED) && !defined(PYPY_VERSION)
static inline PyObject *pair_in(void **p) { return p ? (p[0] = p[1] = 0, (PyObject *)PyObject_InitVar((PyVarObject *)(p + 2), &PyTuple_Type, 2)) : PyErr_NoMemory(); }
#define new_pair() pair_in((void **)PyObject_Malloc(2 * sizeof(void *) + PyTuple_Type.tp_basicsize + 2 * sizeof(PyObject *)))
#else
static inline PyObject *untracked(PyObject *o) { return o ? (PyObject_GC_UnTrack(o), o) : o; }
#define new_pair() untracked(PyTuple_New(2))
#endif

#define forget_bytes_hash(o) ((void)(((PyBytesObject *)(o))->ob_shash = -1))
#define tuple_items(pair) (((PyTupleObject *)(pair))->ob_item)
#if PY_VERSION_HEX < 0x030E0000
#define forget_hash(pair) ((void)0)
#else
#define forget_hash(pair) ((void)(((PyTupleObject *)(pair))->ob_hash = -1))
#endif

#if defined(__linux__)
#include <sys/mman.h>
#define ask_for_huge_pages(p, size) ((void)madvise(p, size, MADV_HUGEPAGE))
#else
#define ask_for_huge_pages(p, size) ((void)0)
#endif

#if defined(__x86_64__) && defined(__GNUC__)
#define has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#define has_avx512() (has_avx2() && __builtin_cpu_supports("avx512bw"))
#else
#define has_avx2() 0
#define has_avx512() 0
#endif

/* A Block is WIDTH bytes in one register. The portable kernel has none, and reads tables. */
#if defined(ISOTOK_AVX512)
#include <immintrin.h>
#define WIDTH 64
typedef __m512i Block;
#define VECTOR(name) _mm512_##name
#define BITWISE(name) _mm512_##name##_si512
#define block_of_row(p) _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)(p)))
#define high_bits(a) ((uint64_t)_mm512_movepi8_mask(a))
#define common_bits(a, b) ((uint64_t)_mm512_test_epi8_mask(a, b))
#elif defined(ISOTOK_AVX2)
#include <immintrin.h>
#define WIDTH 32
typedef __m256i Block;
#define VECTOR(name) _mm256_##name
#define BITWISE(name) _mm256_##name##_si256
#define block_of_row(p) _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(p)))
#define high_bits(a) ((uint64_t)(uint32_t)_mm256_movemask_epi8(a))
#define common_bits(a, b) (high_bits(_mm256_cmpeq_epi8((a) & (b), block_of(0))) ^ 0xFFFFFFFF)
#else
#define WIDTH 1
typedef int Block;
#define VECTOR(name) 0 && UNUSED
#define BITWISE(name) 0 && UNUSED
#define UNUSED(...) 0
#define block_of_row(p) 0
#define high_bits(a) 0
#define common_bits(a, b) 0
#endif
#define block_of(byte) (VECTOR(set1_epi8)(byte))
#define load_block(p) (BITWISE(loadu)((const Block *)(p)))
#define store_block(p, a) ((void)(BITWISE(storeu)((Block *)(p), a)))
#define block_and(a, b) (BITWISE(and)(a, b))
#define block_or(a, b) (BITWISE(or)(a, b))
#define block_xor(a, b) (BITWISE(xor)(a, b))
#define shuffle(row, indexes) (VECTOR(shuffle_epi8)(row, indexes))
#define subtract_saturating(a, b) (VECTOR(subs_epi8)(a, b))
#define high_nibbles(a) block_and(VECTOR(srli_epi16)(a, 4), block_of(15))

/* Loops over words, which native.pxd explains. */
#if WIDTH > 1
#define masked_8(p, masks) (_mm256_loadu_si256((const __m256i *)(p)) | _mm256_loadu_si256((const __m256i *)(masks)))
static inline __m128i fold_8(__m256i a) { return _mm_min_epu32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1)); }
static inline __m128i fold_4(__m128i a) { return _mm_min_epu32(a, _mm_shuffle_epi32(a, 0x4E)); }
static inline uint32_t fold_2(__m128i a) { return _mm_cvtsi128_si32(_mm_min_epu32(a, _mm_shuffle_epi32(a, 0xB1))); }
#define masked_16(p, masks) _mm256_min_epu32(masked_8(p, masks), masked_8((p) + 8, (masks) + 8))
#define lowest_of_32(p, masks) fold_2(fold_4(fold_8(_mm256_min_epu32(masked_16(p, masks), masked_16((p) + 16, (masks) + 16)))))
typedef __m128i Sixteen;
#define products(p, factors) _mm256_mullo_epi32(_mm256_loadu_si256((const __m256i *)(p)), _mm256_broadcastsi128_si256(load_16(factors)))
#define picked(a, b, which) _mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), which))
static inline __m256i pair_sums(__m256i a, __m256i b) { return _mm256_add_epi32(picked(a, b, 0x88), picked(a, b, 0xDD)); }
#define two_sums(p, factors) pair_sums(products(p, factors), products((p) + 8, factors))
#define store_dot_products(out, p, factors) _mm256_storeu_si256((__m256i *)(out), _mm256_permutevar8x32_epi32(pair_sums(two_sums(p, factors), two_sums((p) + 16, factors)), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)))
#define store_16(p, a) _mm_storeu_si128((__m128i *)(p), a)
#define load_16(p) _mm_loadu_si128((const __m128i *)(p))
#define or_16(out, a, b) store_16(out, _mm_or_si128(load_16(a), load_16(b)))
#define both_with(a, b, bits) (_mm256_set_m128i(load_16(b), load_16(a)) | _mm256_set_epi64x(bits, 0, bits, 0))
#define matching_halves(key, a, b, bits) ((size_t)_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(_mm256_broadcastsi128_si256(load_16(key)), both_with(a, b, bits)))))
#define store_places(out, p, base, more) store_16(out, _mm_add_epi16(load_16(p), _mm_add_epi16(_mm_set1_epi16(base), _mm_set1_epi16(more))))
#define bits_below(p, limit) ((uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(_mm256_set1_epi32(limit), _mm256_loadu_si256((const __m256i *)(p))))))
#define store_wide_places(out, p, base) _mm256_storeu_si256((__m256i *)(out), _mm256_add_epi32(_mm256_cvtepu16_epi32(load_16(p)), _mm256_set1_epi32(base)))
#else
typedef struct { uint64_t low, high; } Sixteen;
static inline Sixteen load_16(const void *p) { Sixteen a; memcpy(&a, p, 16); return a; }
static inline void store_16(void *p, Sixteen a) { memcpy(p, &a, 16); }
#define lowest_of_32(p, masks) 0
#define or_16(out, a, b) (store64(out, load64(a) | load64(b)), store64((char *)(out) + 8, load64((a) + 8) | load64((b) + 8)))
#define same_halves(key, a, bits) ((load64(key) == load64(a)) | (load64((const char *)(key) + 8) == (load64((const char *)(a) + 8) | (bits))) << 1)
#define matching_halves(key, a, b, bits) (same_halves(key, a, bits) | same_halves(key, b, bits) << 2)
#define bits_below(p, limit) 0
#define store_dot_products(out, p, factors) ((void)0)
#define store_wide_places(out, p, base) ((void)0)
#define store_four(out, p, base) store64(out, load64(p) + (base) * 0x0001000100010001)
#define store_places(out, p, base, more) (store_four(out, p, (base) + (more)), store_four((out) + 4, (p) + 4, (base) + (more)))
#endif
