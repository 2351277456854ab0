# cython: infer_types=True
"""The memo: a bounded memory of chunks and their tokens, which all threads share.

Any thread reads it at any time. One at a time writes all the new chunks that it has just worked
out; if another keeps it from that, it forgets them. Nothing is ever replaced. A table that is full
starts again from empty, so text that floods the memo costs speed only.

Rare chunks are seldom met twice, so they are kept only once they have been.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.entries import (
    INLINE_TOKENS,
    LONGEST_SPILLED,
    SPILLED_TOKENS,
    Spilled,
    Value,
    fits_inline,
    pack_inline_span,
    spilled_ids,
    spilled_span,
)
from cython.cimports.isotok.engine.memo.inline import InlineTable, has_free_way
from cython.cimports.isotok.engine.memo.lines import current_level, is_full
from cython.cimports.isotok.engine.memo.misses import Misses, MissWords
from cython.cimports.isotok.engine.memo.spilled import SpilledTable
from cython.cimports.isotok.engine.memo.table import LOCK_TRIES, InlineTokens
from cython.cimports.isotok.engine.models.model import Token
from cython.cimports.isotok.engine.steps.text import Span
from cython.cimports.isotok.native.bits import select32
from cython.cimports.isotok.native.buffers import Table
from cython.cimports.isotok.native.simd import Bytes, highest_bit
from cython.cimports.isotok.native.try_lock import try_lock, unlock
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memset


def value_of(tokens: cython.pointer[cython.const[Token]], count: cython.size_t) -> Value:
    """Reads three tokens whatever the count, which spares a branch."""
    value = cython.declare(Value)
    for i in range(INLINE_TOKENS):
        value.ids[i] = tokens[i].id
        value.spans[i] = pack_inline_span(Span(tokens[i].start, tokens[i].end))
    value.count = count
    return value


def value_of_spilled(entry: cython.pointer[cython.const[Spilled]]) -> Value:
    tokens = cython.declare(InlineTokens)
    for i in range(INLINE_TOKENS):
        span = spilled_span(entry, i)
        tokens[i] = Token(spilled_ids(entry)[i], span.start, span.end)
    return value_of(tokens, entry.count)


class Memo:
    def __init__(self, most_bytes: cython.size_t) -> None:
        share = most_bytes // 48
        self.inline_table = InlineTable(1 << 17, 27 * share - share // 8)
        self.spilled_table = SpilledTable(1 << 14, 11 * share // 2, 15 * share)
        self.seen_bytes = min(1 << 17, 1 << min(highest_bit(share // 2), 30))
        self.seen_shift = 32 - highest_bit(8 * self.seen_bytes)
        self.seen = Table()
        self.seen.allocate(self.seen_bytes)
        self.seen_count = self.writing_lock = 0
        self.users = 0  # the workers that may be reading it

    def is_full(self) -> cython.bint:
        spilled = self.spilled_table
        return is_full(self.inline_table) or is_full(spilled) or spilled.has_no_room

    def make_room(self) -> None:
        """Empties the tables that are full. There must be no users."""
        if is_full(self.inline_table):
            self.inline_table.clear()
        if is_full(self.spilled_table) or self.spilled_table.has_no_room:
            self.spilled_table.clear()

    def remember(
        self,
        data: Bytes,
        misses: cython.pointer[cython.const[Misses]],
        tokens: cython.pointer[cython.const[Token]],
    ) -> None:
        """Stores the new misses, and moves inline the found ones that have room there by now."""
        movable, level = cython.declare(MissWords), current_level(self.inline_table)
        count: cython.size_t = 0
        overflows: cython.size_t = 0
        for i in range(misses.found_count):  # without a branch, and before the lock is taken
            number = movable[count] = misses.found[i]
            miss = misses.items + number
            fits: cython.bint = fits_inline(miss.size, miss.token_count)
            fits &= miss.entry != cython.NULL
            has_room = has_free_way(level, select32(fits, misses.hashes[number], 0))
            count += fits & has_room
            overflows += fits & (not has_room)
        if not try_lock(cython.address(self.writing_lock), LOCK_TRIES):
            return
        for i in range(count):
            number = movable[i]
            value = value_of_spilled(misses.items[number].entry)
            self.inline_table.store(misses.keys[number], misses.hashes[number], value)
        self.inline_table.count_overflows(overflows)
        self.store_new(data, misses, tokens)
        unlock(cython.address(self.writing_lock))
        self.inline_table.grow_some(misses.count)
        self.spilled_table.grow_some(misses.count)

    def store_new(
        self,
        data: Bytes,
        misses: cython.pointer[cython.const[Misses]],
        tokens: cython.pointer[cython.const[Token]],
    ) -> None:
        for i in range(misses.new_count):
            number = misses.new_ones[i]
            miss, hashed = misses.items + number, misses.hashes[number]
            if not miss.is_wanted:
                self.note_seen(hashed)
                continue
            own, count = tokens + miss.first_token, miss.token_count
            if fits_inline(miss.size, count) and self.inline_table.store(
                misses.keys[number], hashed, value_of(own, count)
            ):
                continue
            if miss.size <= LONGEST_SPILLED and count <= SPILLED_TOKENS:
                self.spilled_table.store(hashed, data + miss.start, miss.size, own, count)

    def note_seen(self, hashed: uint32_t) -> None:
        self.seen_count += 1
        if self.seen_count == self.seen_bytes:  # one bit in eight is set
            self.seen_count = 0
            memset(self.seen.data, 0, self.seen_bytes)
        bit: cython.size_t = hashed >> self.seen_shift
        byte = self.seen.data + bit // 8
        byte[0] |= 1 << (bit % 8)
