# The two forms in which the memo keeps a chunk's tokens.
#
# A chunk of up to 15 bytes and three tokens is kept inline, in half a cache line:
#
#     key      the text, padded to 16 bytes with 0xFF, which UTF-8 never uses
#     value    three ids (4 bytes each) | their spans (1 byte each) | the count of tokens
#
# Any other, or one whose line is full, is spilled to an arena:
#
#     size | count | 2 unused bytes | ids (4 bytes each) | spans (2 bytes each) | the text
#
# Both hold the whole text, so a hit never rests on a hash. Spans count bytes from the start of the
# chunk, and none is empty.
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from isotok.engine.steps.text cimport STARTS_WORD, Span
from isotok.native.bits cimport round_up, select
from isotok.native.simd cimport Bytes, store_dot_products

cdef enum:
    LONGEST_INLINE = 15
    INLINE_TOKENS = 3
    LONGEST_SPILLED = 128
    SPILLED_TOKENS = 255

ctypedef struct Key:
    uint64_t low
    uint64_t high

ctypedef struct Value:
    uint32_t ids[3]
    uint8_t spans[3]
    uint8_t count

ctypedef struct InlineLine:
    Key keys[2]
    Value values[2]

ctypedef struct Spilled:
    uint8_t size
    uint8_t count
    uint8_t unused[2]


cdef inline bint fits_inline(size_t size, size_t count) noexcept nogil:
    return (size <= LONGEST_INLINE) & (count <= INLINE_TOKENS)


cdef inline uint8_t pack_inline_span(Span span) noexcept nogil:
    """Four bits for each edge. The start comes first only if the token starts a word."""
    cdef uint32_t start = span.start & 15, end = span.end & 15
    return select(span.start >= STARTS_WORD, 16 * start + end, 16 * end + start)


cdef inline Span unpack_inline_span(uint8_t packed) noexcept nogil:
    cdef uint32_t first = packed // 16, second = packed % 16
    return Span(first | STARTS_WORD, second) if first < second else Span(second, first)


cdef inline size_t spilled_bytes(size_t size, size_t count) noexcept nogil:
    return round_up(sizeof(Spilled) + 6 * count + size, 4)


cdef inline uint32_t* spilled_ids(const Spilled* entry) noexcept nogil:
    return <uint32_t*>(entry + 1)


cdef inline uint8_t* spilled_spans(const Spilled* entry) noexcept nogil:
    return <uint8_t*>(spilled_ids(entry) + entry.count)


cdef inline uint8_t* spilled_text(const Spilled* entry) noexcept nogil:
    return spilled_spans(entry) + 2 * entry.count


cdef inline void set_spilled_span(Spilled* entry, size_t index, Span span) noexcept nogil:
    """The top bit of the start tells whether the token starts a word."""
    cdef uint8_t* edges = spilled_spans(entry) + 2 * index
    edges[0], edges[1] = (span.start % 128) | 128 * (span.start >= STARTS_WORD), span.end


cdef inline Span spilled_span(const Spilled* entry, size_t index) noexcept nogil:
    cdef Bytes edges = spilled_spans(entry) + 2 * index
    return Span((edges[0] % 128) | STARTS_WORD * (edges[0] // 128), edges[1])


cdef inline uint32_t hash_factor(size_t word) noexcept nogil:
    cdef uint32_t[4] factors = [0x9E3779B1U, 0x85EBCA77U, 0xC2B2AE3DU, 0x27D4EB2FU]
    return factors[word]


cdef inline uint32_t hash_key(Key key) noexcept nogil:
    """The sum of the key's four words, each times a factor."""
    cdef uint32_t low = key.low * hash_factor(0) + (key.low >> 32) * hash_factor(1)
    return low + key.high * hash_factor(2) + (key.high >> 32) * hash_factor(3)


cdef inline void hash_keys(const Key* keys, size_t count, uint32_t* hashes) noexcept nogil:
    """The same for eight keys at a time, so there must be room for seven too many."""
    cdef uint32_t[4] factors = [hash_factor(0), hash_factor(1), hash_factor(2), hash_factor(3)]
    cdef size_t first
    for first in range(0, count, 8):
        store_dot_products(hashes + first, <const uint32_t*>(keys + first), factors)
