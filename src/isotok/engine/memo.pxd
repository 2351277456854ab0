cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from isotok.engine.buffers cimport Buffer, Table
from isotok.engine.hashing cimport hash_bytes, scatter
from isotok.engine.models.model cimport Token
from isotok.engine.native cimport Bytes, load64
from isotok.engine.text cimport Span

cdef enum:
    LONGEST_INLINE = 15
    # Longer texts are seldom seen twice, and are kept only once they have been.
    LONGEST_TRUSTED = 32
    LONGEST_KEPT = 128
    INLINE_TOKENS = 3
    WAYS = 4
    SEEN_BITS = 20
    SEEN_BYTES = 1 << SEEN_BITS - 3
    # A key's last byte: an inline key's size, and these.
    HASHED = 0x20
    SPILLED = 0x40

ctypedef struct Key:
    uint64_t low
    uint64_t high

ctypedef struct Slot:
    Key key
    uint32_t ids[3]
    uint8_t spans[3]
    uint8_t count

ctypedef Slot Group[WAYS]
ctypedef Key Masks[LONGEST_INLINE + 2]

cdef Masks KEY_MASKS


@cython.final
cdef class Memo:
    cdef Table table, seen
    cdef Buffer arena
    cdef Slot* slots
    cdef int shift
    cdef size_t capacity, used, seen_count, most_slots, most_arena

    cdef void tidy(self) noexcept nogil
    cdef void grow(self) noexcept nogil
    cdef Slot* place_for(self, Key key) noexcept nogil
    cdef bint was_seen(self, Key key) noexcept nogil
    cdef int store(
        self, Key key, Bytes data, size_t size, const Token* tokens, size_t count) except -1 nogil


cdef void fill_masks() noexcept


cdef inline uint64_t tag(uint64_t bits) noexcept nogil:
    return bits << 56


cdef inline Key inline_key(const Key* masks, Bytes data, size_t size) noexcept nogil:
    """A text that is too long for one gets a key that no slot has."""
    size = min(size, <size_t>LONGEST_INLINE + 1)
    return Key(load64(data) & masks[size].low, load64(data + 8) & masks[size].high | tag(size))


cdef inline Key key_for(const Key* masks, Bytes data, size_t size) noexcept nogil:
    if size <= LONGEST_INLINE:
        return inline_key(masks, data, size)
    return Key(hash_bytes(data, min(size, <size_t>LONGEST_KEPT)), size | tag(HASHED))


cdef inline uint64_t hash_of(Key key) noexcept nogil:
    return scatter(key.low + (scatter(key.high) >> 7))


cdef inline size_t line_of(Key key, int shift) noexcept nogil:
    """The first of the two slots, in one cache line, where a key is looked for first."""
    return hash_of(key) >> shift << 1


cdef inline Slot* slot_for(Memo memo, Key key) noexcept nogil:
    cdef size_t way, line = line_of(key, memo.shift)
    cdef Slot* found = NULL
    cdef Slot* slot
    for way in range(WAYS):
        slot = memo.slots + (line ^ way)
        found = found if slot.key.low ^ key.low | slot.key.high & ~tag(SPILLED) ^ key.high else slot
    return found


cdef inline const uint32_t* ids_in(Memo memo, const Slot* slot) noexcept nogil:
    cdef const uint32_t* spilled = <uint32_t*>(<size_t>memo.arena.data + slot.ids[0])
    return spilled if slot.key.high & tag(SPILLED) else slot.ids


cdef inline Span span_in(Memo memo, const Slot* slot, size_t index) noexcept nogil:
    cdef Bytes spans
    if slot.key.high & tag(SPILLED):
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
