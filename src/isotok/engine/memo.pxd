cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from isotok.engine.buffers cimport Buffer, Table
from isotok.engine.hashing cimport combine, hash_bytes, scatter
from isotok.engine.models.model cimport Scratch, Token
from isotok.engine.native cimport Bytes, load64

cdef enum:
    LONGEST_INLINE = 15
    LONGEST_KEPT = 96
    INLINE_TOKENS = 3
    # A key's last byte: an inline key's size, and these.
    HASHED = 0x10
    WHOLE_PIECE = 0x20
    SPILLED = 0x40

ctypedef struct Key:
    uint64_t low
    uint64_t high

ctypedef struct Slot:
    Key key
    uint32_t ids[3]
    uint8_t spans[3]
    uint8_t count

ctypedef uint64_t Masks[32]

cdef Masks KEY_MASKS


@cython.final
cdef class Memo:
    cdef Table table, spare
    cdef Buffer arena
    cdef Slot* slots
    cdef int shift
    cdef size_t capacity, used, most_slots, most_arena

    cdef int tidy(self) except -1 nogil
    cdef int resize(self, size_t capacity) except -1 nogil
    cdef Slot* place_for(self, Key key) noexcept nogil
    cdef Slot* find(self, Key key, Bytes data, size_t size) noexcept nogil
    cdef int store(
        self, Key key, Bytes data, size_t size, const Token* tokens, size_t count) except -1 nogil
    cdef int recall(self, const Slot* slot, Scratch scratch) except -1 nogil


cdef bint are_equal(Bytes first, Bytes second, size_t size) noexcept nogil


cdef inline uint64_t tag(uint64_t bits) noexcept nogil:
    return bits << 56


cdef inline Key key_for(const uint64_t* masks, Bytes data, size_t size) noexcept nogil:
    if size <= LONGEST_INLINE:
        return Key(load64(data) & masks[2 * size], load64(data + 8) & masks[2 * size + 1] | tag(size))
    return Key(hash_bytes(data, size) if size <= LONGEST_KEPT else 0, size | tag(HASHED))


cdef inline size_t line_of(Key key, int shift) noexcept nogil:
    """The first of the two slots, in one cache line, where a key is looked for first."""
    return combine(scatter(key.low), key.high) >> shift << 1


cdef inline const uint32_t* ids_in(Memo memo, const Slot* slot) noexcept nogil:
    if slot.key.high & tag(SPILLED):
        return <uint32_t*>(memo.arena.data + slot.ids[0])
    return slot.ids
