cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from isotok.native.buffers cimport Buffer, Table
from isotok.native.hashing cimport scatter
from isotok.engine.models.model cimport Token
from isotok.native.simd cimport WIDTH, Bytes, load64, store_dot_products
from isotok.engine.steps.text cimport Span

cdef enum:
    LONGEST_INLINE = 15
    # Longer texts, and long ones in scripts without spaces, are seldom seen twice. They are kept
    # only once they have been.
    FIRST_CJK_LEAD = 0xE3
    LONGEST_TRUSTED = 32
    LONGEST_KEPT = 128
    INLINE_TOKENS = 3
    MOST_TOKENS = 255
    WAYS = 4
    FIRST_SLOTS = 1 << 12
    SMALL_SLOTS = 1 << 14
    LARGE_SLOTS = 1 << 18
    SEEN_BITS = 20
    SEEN_BYTES = 1 << SEEN_BITS - 3
    # Bits that are cleared in a key's last byte.
    HASHED = 1
    SPILLED = 2

ctypedef struct Key:
    uint64_t low
    uint64_t high

ctypedef struct Slot:
    Key key
    uint32_t ids[3]
    uint8_t spans[3]
    uint8_t count

ctypedef Slot Group[WAYS]
# By a text's size. One that is too long to be a key takes the last, and gets a key no slot has.
ctypedef Key Paddings[LONGEST_INLINE + 2]

cdef Paddings PADDINGS


@cython.final
cdef class Memo:
    cdef Table small_table, table, seen
    cdef Buffer arena
    cdef Slot* slots
    cdef int shift
    cdef size_t capacity, used, stored, seen_count, most_slots, most_arena

    cdef int tidy(self) except -1 nogil
    cdef int grow(self, size_t capacity) except -1 nogil
    cdef Slot* place_for(self, uint32_t hashed, bint is_spilled) noexcept nogil
    cdef void promote(self, Key key, uint32_t hashed) noexcept nogil
    cdef void note_seen(self, uint32_t hashed) noexcept nogil
    cdef int store(
        self, Slot* slot, Key key, Bytes data, size_t size, const Token* tokens, size_t count
    ) except -1 nogil


cdef void fill_paddings() noexcept


cdef inline uint64_t tag(uint64_t bits) noexcept nogil:
    return bits << 56


cdef inline Key key_for(const Key* paddings, Bytes data, size_t size) noexcept nogil:
    """Has no branch. A long text's hash is of its ends and its middle only."""
    cdef uint64_t is_long = size > LONGEST_INLINE
    cdef size_t last = size - 16 & -is_long
    cdef const Key* padding = paddings + (size & is_long - 1)
    cdef uint64_t low = load64(data), high = load64(data + 8)
    cdef uint64_t hashed = scatter(scatter(scatter(low) + high) + load64(data + (last >> 1) + 4))
    hashed = scatter(hashed + load64(data + last)) + load64(data + last + 8)
    return Key(
        (low | padding.low) & (hashed | is_long - 1),
        (high | padding.high) & (size | tag(0xFF ^ HASHED) | is_long - 1),
    )


cdef inline void hash_keys(const uint32_t* words, size_t count, uint32_t* hashes) noexcept nogil:
    """Hashes each key's four words, and may do up to seven keys too many."""
    cdef uint32_t[4] factors = [0x9E3779B1U, 0x85EBCA77U, 0xC2B2AE3DU, 0x27D4EB2FU]
    cdef size_t i, j
    if WIDTH > 1:
        for i in range((count + 7) // 8):
            store_dot_products(hashes + 8 * i, words + 32 * i, factors)
        return
    for i in range(count):
        hashes[i] = 0
        for j in range(4):
            hashes[i] += words[4 * i + j] * factors[j]


cdef inline uint32_t hash_of(Key key) noexcept nogil:
    cdef uint32_t[32] words
    cdef uint32_t[8] hashes
    memcpy(words, &key, sizeof(Key))
    hash_keys(words, 1, hashes)
    return hashes[0]


cdef inline size_t line_of(uint32_t hashed, int shift) noexcept nogil:
    """The first of the two slots, in one cache line, where a key is looked for first."""
    return hashed >> shift << 1


cdef inline bint is_doubtful(Bytes data, size_t size) noexcept nogil:
    cdef bint is_cjk = data[max(size, <size_t>3) - 3] >= FIRST_CJK_LEAD
    return (size > LONGEST_TRUSTED) | (size > LONGEST_INLINE) & is_cjk


cdef inline size_t seen_bit(uint32_t hashed) noexcept nogil:
    return hashed >> 32 - SEEN_BITS


cdef inline bint was_seen(Bytes seen, uint32_t hashed) noexcept nogil:
    """Guesses whether a doubtful text has come by lately."""
    return seen[seen_bit(hashed) >> 3] >> (seen_bit(hashed) & 7) & 1


cdef inline bint fits_inline(size_t size, size_t count) noexcept nogil:
    return (size <= LONGEST_INLINE) & (count <= INLINE_TOKENS)


cdef inline bint is_inline(const Slot* slot) noexcept nogil:
    return slot.key.high & tag(SPILLED) != 0


cdef inline const uint32_t* ids_in(Memo memo, const Slot* slot) noexcept nogil:
    cdef const uint32_t* spilled = <uint32_t*>(<size_t>memo.arena.data + slot.ids[0])
    return &slot.ids[0] if is_inline(slot) else spilled


cdef inline Span span_in(Memo memo, const Slot* slot, size_t index) noexcept nogil:
    cdef Bytes spans
    if not is_inline(slot):
        spans = memo.arena.data + slot.ids[0] + 4 * slot.count + 2 * index
        return Span(spans[0], spans[1])
    return Span(slot.spans[index] >> 4, slot.spans[index] & 15)


cdef inline bint are_equal(Bytes first, Bytes second, size_t size) noexcept nogil:
    """For at least 16 bytes."""
    cdef size_t at
    cdef uint64_t difference = load64(first) ^ load64(second) | load64(first + 8) ^ load64(second + 8)
    difference |= load64(first + size - 16) ^ load64(second + size - 16)
    difference |= load64(first + size - 8) ^ load64(second + size - 8)
    for at in range(16, size - 16, 8):
        difference |= load64(first + at) ^ load64(second + at)
    return not difference


cdef inline bint holds_text(Memo memo, const Slot* slot, Bytes data, size_t size) noexcept nogil:
    """Whether a slot with the text's key is really that text's."""
    return size <= LONGEST_INLINE or are_equal(
        memo.arena.data + slot.ids[0] + 6 * slot.count, data, size)
