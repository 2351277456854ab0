# cython: infer_types=True
"""A bounded memory of short texts and their tokens, for one thread at a time.

A slot is 32 bytes: a key, up to three ids, their spans (start and end, four bits each) and their
count. A text of up to 15 bytes is its own key, padded with 0xFF, which UTF-8 never uses. For a
longer one, or more tokens, the slot is SPILLED, and its first id is where the arena holds

    ids (4 bytes each) | spans (2 bytes each) | the text, if the key is a hash

so a hit always rests on the bytes, never on a hash alone.

A key has four possible slots, in two cache lines. The main loop reads only the first line, and only
inline entries. So spilled ones prefer the second, an inline one that is found there moves up, and
only the second line's entries are ever replaced: text that floods the memo costs speed only.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.table import (
    FIRST_SLOTS,
    INLINE_TOKENS,
    LARGE_SLOTS,
    LONGEST_INLINE,
    PADDINGS,
    SEEN_BYTES,
    SMALL_SLOTS,
    SPILLED,
    WAYS,
    Group,
    Key,
    Slot,
    fits_inline,
    hash_of,
    line_of,
    seen_bit,
    tag,
)
from cython.cimports.isotok.engine.models.model import Token
from cython.cimports.isotok.native.buffers import Buffer, Table, extend
from cython.cimports.isotok.native.simd import Bytes, lowest_bit
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy, memset


def fill_paddings() -> None:
    memset(PADDINGS, 0xFF, cython.sizeof(PADDINGS))
    for size in range(LONGEST_INLINE + 1):
        memset(PADDINGS + size, 0, size)


fill_paddings()


class Memo:
    def __init__(self, most_bytes: object) -> None:
        budget: cython.size_t = cython.cast(cython.size_t, most_bytes)
        self.most_slots = 1 << 8
        while 3 * self.most_slots * cython.sizeof(Slot) <= budget:
            self.most_slots *= 2
        self.most_arena = budget // 5  # a Buffer may grow by half
        self.small_table, self.table, self.seen, self.arena = Table(), Table(), Table(), Buffer()
        self.small_table.allocate(min(self.most_slots, SMALL_SLOTS) * cython.sizeof(Slot))
        self.seen.allocate(SEEN_BYTES)
        self.slots = cython.cast(cython.pointer[Slot], self.small_table.data)
        self.capacity = min(self.most_slots, FIRST_SLOTS)
        self.shift = 33 - lowest_bit(self.capacity)
        self.used = self.stored = self.seen_count = 0

    def tidy(self) -> cython.int:
        """Grows, or forgets everything if the arena is full. No slot may be in use meanwhile."""
        if self.arena.size > self.most_arena:
            memset(self.slots, 0, self.capacity * cython.sizeof(Slot))
            self.arena.size = self.used = 0
        # A large table's new pages cost as much as many misses, so it waits for those.
        is_due: cython.bint = self.capacity < LARGE_SLOTS or self.stored > 2 * self.capacity
        if is_due and self.used > self.capacity // 2 and self.capacity < self.most_slots:
            factor: cython.size_t = 4 if self.capacity < LARGE_SLOTS else 2
            self.grow(min(factor * self.capacity, self.most_slots))
        return 0

    def grow(self, capacity: cython.size_t) -> cython.int:
        """In place, from the end: a group's keys go to the groups at a multiple of its index."""
        old, end, factor = self.slots, self.capacity, capacity // self.capacity
        if end == SMALL_SLOTS:  # from here on huge pages pay. Only those in use take memory.
            self.table.allocate(self.most_slots * cython.sizeof(Slot))
            self.slots = cython.cast(cython.pointer[Slot], self.table.data)
        group = cython.declare(Group)
        self.capacity, self.shift, self.used = capacity, 33 - lowest_bit(capacity), 0
        while end:
            end -= WAYS
            memcpy(group, old + end, cython.sizeof(Group))
            for i in range(factor):
                memset(self.slots + factor * end + WAYS * i, 0, cython.sizeof(Group))
            for way in range(WAYS):
                key = group[way].key
                if key.high:
                    plain = Key(key.low, key.high | tag(SPILLED))
                    self.place_for(hash_of(plain), plain.high != key.high)[0] = group[way]
        return 0

    def place_for(self, hashed: uint32_t, is_spilled: cython.bint) -> cython.pointer[Slot]:
        line = line_of(hashed, self.shift)
        order: cython.size_t = WAYS - 1 if is_spilled else 0
        free: cython.size_t = 0
        for way in range(WAYS):
            free |= cython.cast(cython.size_t, not self.slots[line ^ way ^ order].key.high) << way
        self.used += free != 0
        replaced: cython.size_t = 2 + (hashed >> 4 & 1) ^ order
        return self.slots + (line ^ order ^ lowest_bit(free | 16 << replaced) % WAYS)

    def promote(self, key: Key, hashed: uint32_t) -> None:
        """Moves an inline entry from its second line to the front, if it is still there."""
        line = line_of(hashed, self.shift)
        for way in range(2, WAYS):
            entry = self.slots[line ^ way]
            if entry.key.low == key.low and entry.key.high == key.high:
                self.slots[line ^ way] = self.slots[line + 1]
                self.slots[line + 1] = self.slots[line]
                self.slots[line] = entry

    def note_seen(self, hashed: uint32_t) -> None:
        self.seen_count += 1
        if self.seen_count == SEEN_BYTES:
            self.seen_count = 0
            memset(self.seen.data, 0, SEEN_BYTES)
        byte = self.seen.data + (seen_bit(hashed) >> 3)
        byte[0] |= 1 << (seen_bit(hashed) & 7)

    def store(
        self,
        slot: cython.pointer[Slot],
        key: Key,
        data: Bytes,
        size: cython.size_t,
        tokens: cython.pointer[cython.const[Token]],
        count: cython.size_t,
    ) -> cython.int:
        if fits_inline(size, count):
            for i in range(INLINE_TOKENS):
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
            slot.ids[0] = start
            key.high ^= tag(SPILLED)
        slot.key, slot.count = key, count
        self.stored += 1
        return 0
