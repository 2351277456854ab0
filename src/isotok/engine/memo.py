# cython: infer_types=True
"""A bounded memory of short texts and their tokens, for one thread at a time.

A slot is 32 bytes: a key, up to three ids, their spans (start and end, four bits each) and their
count. A text of up to 15 bytes is its own key. For a longer one, or more tokens, the slot is
SPILLED, and its first id is where the arena holds

    ids (4 bytes each) | spans (2 bytes each) | the text, if the key is a hash

so a hit always rests on the bytes, never on a hash alone. A key has four possible slots, and takes
one over when all are in use: text that floods the memo costs speed only.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.buffers import Buffer, Table, extend
from cython.cimports.isotok.engine.memo import (
    INLINE_TOKENS,
    LONGEST_INLINE,
    SPILLED,
    Key,
    Slot,
    ids_in,
    line_of,
    tag,
)
from cython.cimports.isotok.engine.models.model import Scratch, Token
from cython.cimports.isotok.engine.native import Bytes, load64, lowest_bit
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy, memset

KEY_MASKS = [
    ((1 << 8 * size) - 1) >> half & (1 << 64) - 1 for size in range(16) for half in (0, 64)
]


def are_equal(first: Bytes, second: Bytes, size: cython.size_t) -> cython.bint:
    """For at least eight bytes."""
    difference = load64(first + size - 8) ^ load64(second + size - 8)
    for at in range(0, size - 8, 8):
        difference |= load64(first + at) ^ load64(second + at)
    return not difference


class Memo:
    def __init__(self, most_bytes: int) -> None:
        self.most_slots = 1 << (most_bytes * 2 // 3 // cython.sizeof(Slot)).bit_length() - 1
        self.most_arena = most_bytes // 3 * 2 // 3  # a Buffer may grow by half
        self.table, self.spare, self.arena = Table(), Table(), Buffer()
        self.slots: cython.pointer[Slot] = cython.NULL
        self.capacity = self.used = 0
        self.resize(min(self.most_slots, 1 << 12))

    def tidy(self) -> cython.int:
        """Grows, or forgets everything if the arena is full. No slot may be in use meanwhile."""
        if self.arena.size > self.most_arena:
            memset(self.slots, 0, self.capacity * cython.sizeof(Slot))
            self.arena.size = self.used = 0
        if self.used > self.capacity // 3 and self.capacity < self.most_slots:
            self.resize(min(4 * self.capacity, self.most_slots))
        return 0

    def resize(self, capacity: cython.size_t) -> cython.int:
        self.spare.allocate(capacity * cython.sizeof(Slot))
        old, old_capacity = self.slots, self.capacity
        self.slots = cython.cast(cython.pointer[Slot], self.spare.data)
        self.capacity, self.used = capacity, 0
        self.shift = 65 - lowest_bit(capacity)
        for i in range(old_capacity):
            if old[i].key.high:
                self.place_for(Key(old[i].key.low, old[i].key.high & ~tag(SPILLED)))[0] = old[i]
        self.table.take_over(self.spare)
        return 0

    def place_for(self, key: Key) -> cython.pointer[Slot]:
        line = line_of(key, self.shift)
        for i in range(4):
            if not self.slots[line ^ i].key.high:
                self.used += 1
                return self.slots + (line ^ i)
        return self.slots + (line ^ 1 + (key.low + self.arena.size // 4) % 3)

    def find(self, key: Key, data: Bytes, size: cython.size_t) -> cython.pointer[Slot]:
        line = line_of(key, self.shift)
        for i in range(4):
            slot = self.slots + (line ^ i)
            if slot.key.low == key.low and slot.key.high & ~tag(SPILLED) == key.high:
                if size <= LONGEST_INLINE:
                    return slot
                if are_equal(self.arena.data + slot.ids[0] + 6 * slot.count, data, size):
                    return slot
            elif not slot.key.high:
                break
        return cython.NULL

    def store(
        self,
        key: Key,
        data: Bytes,
        size: cython.size_t,
        tokens: cython.pointer[cython.const[Token]],
        count: cython.size_t,
    ) -> cython.int:
        if count > 255:
            return 0
        if size <= LONGEST_INLINE and count <= INLINE_TOKENS:
            slot = self.place_for(key)
            for i in range(count):
                slot.ids[i], slot.spans[i] = tokens[i].id, tokens[i].start << 4 | tokens[i].end & 15
        else:
            text_size = size if size > LONGEST_INLINE else 0
            start = self.arena.size
            entry = extend(self.arena, (6 * count + text_size + 3) // 4 * 4)
            spans = entry + 4 * count
            for i in range(count):
                cython.cast(cython.pointer[uint32_t], entry)[i] = tokens[i].id
                spans[2 * i], spans[2 * i + 1] = tokens[i].start, tokens[i].end
            memcpy(entry + 6 * count, data, text_size)
            slot = self.place_for(key)
            slot.ids[0] = start
            key.high |= tag(SPILLED)
        slot.key, slot.count = key, count
        return 0

    def recall(self, slot: cython.pointer[cython.const[Slot]], scratch: Scratch) -> cython.int:
        room = extend(scratch.tokens, slot.count * cython.sizeof(Token))
        tokens = cython.cast(cython.pointer[Token], room)
        ids = ids_in(self, slot)
        if slot.key.high & tag(SPILLED):
            spans = cython.cast(Bytes, ids + slot.count)
            for i in range(slot.count):
                tokens[i] = Token(ids[i], spans[2 * i], spans[2 * i + 1])
        else:
            for i in range(slot.count):
                tokens[i] = Token(ids[i], slot.spans[i] >> 4, slot.spans[i] & 15)
        return 0
