# cython: infer_types=True
"""The parts of a piece that no Unigram token spans, and a small memory of their tokens.

All paths pass through a break, but the sum that they arrive with decides how later ones round.
So a segment is worked out from its true sum, and kept with the largest sum at which its choices are
sure to be the same. If sums stay below S, an addition is off by at most eS, where e is 2^-53, or
2^-24 in 32 bits. Two paths over n bytes are off by at most 2neS together. So a choice that was won
by m below S is also won below any T with 2ne(S + T) < m.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.keys import MASKS, same_text
from cython.cimports.isotok.engine.models.model import Scratch, add_token, token_count, tokens_of
from cython.cimports.isotok.engine.models.unigram.segments import (
    AHEAD,
    BREAK,
    BREAK_IF_MARK,
    FOREIGN,
    FOREIGN_2,
    FOREIGN_3,
    FOREIGN_4,
    LONGEST_SEGMENT,
    MOST_TOKENS,
    REACH,
    SEGMENT_BITS,
    BlockBytes,
    Segment,
    Upcoming,
)
from cython.cimports.isotok.native.bits import (
    bits_with,
    first_bits,
    round_up,
    without_lowest,
)
from cython.cimports.isotok.native.buffers import Table
from cython.cimports.isotok.native.hashing import sketch_of
from cython.cimports.isotok.native.simd import Bytes, lowest_bit, prefetch, store32
from cython.cimports.isotok.native.strings import Strings, string_at
from cython.cimports.isotok.native.utf8 import char_width, is_continuation, two_bytes
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memcpy


def is_mark(data: Bytes) -> cython.bint:
    return data[0] == 0xE2 and data[1] == 0x96 and data[2] == 0x81


class UnigramScratch(Scratch):
    def __init__(self) -> None:
        super().__init__()
        self.segments = Table()


class SegmentBreaks:
    """Between two bytes that no key has in a row, one of them `known`: a character that is a key.

    A native model gets whole texts, so it has two more kinds. If `▁` is known, there is a break
    before it unless a key has it there. And a run of characters that are in no key is a segment.
    """

    def __init__(self, keys: Strings, known: str, is_native: bool) -> None:
        self.is_native = is_native
        self.table = Table()
        self.table.allocate(0x10000)
        is_break = self.table.data
        byte: cython.size_t
        for byte in known.replace("▁", "").encode():
            for other in range(256):
                is_break[byte << 8 | other] = is_break[other << 8 | byte] = BREAK
        for byte in range(256 * is_native):
            is_break[0xE200 | byte] |= BREAK_IF_MARK if "▁" in known else 0
            for other in range(0x80, 0xC0 * (byte >= 0xC0)):
                is_break[other << 8 | byte] |= FOREIGN_2 << (char_width(byte) - 2)
        for number in range(keys.count):
            key = string_at(keys, number)
            for at in range(1, key.size):
                is_break[two_bytes(key.data + at - 1)] &= (
                    0 if is_mark(key.data + at) else BREAK_IF_MARK
                )

    def is_foreign(self, data: Bytes) -> cython.bint:
        return self.table.data[two_bytes(data)] & FOREIGN != 0

    def breaks_in(self, data: Bytes, size: cython.size_t) -> uint64_t:
        """A bit for each break among the first places of a text, from 1 to `size`."""
        table, room, edges = self.table.data, cython.declare(BlockBytes), cython.declare(BlockBytes)
        kinds: cython.pointer[uint8_t] = room + 4
        store32(room, 0)
        for i in range(round_up(size + 1, 16)):
            kinds[i] = table[two_bytes(data + i)]
        for i in range(64):  # the compiler makes vector code of this
            has_mark: uint8_t = (data[i + 1] == 0x96) & (data[i + 2] == 0x81)
            is_break: uint8_t = room[i + 3] & (BREAK | BREAK_IF_MARK * has_mark)
            # A foreign character ends here if one of the right width starts before.
            ended: uint8_t = room[i + 2] & FOREIGN_2 | room[i + 1] & FOREIGN_3 | room[i] & FOREIGN_4
            edges[i] = (is_break != 0) | ((ended != 0) ^ (kinds[i] & FOREIGN != 0))
        return bits_with(edges, 0) & (first_bits(size + 1) - 1)

    def look_ahead(
        self,
        scratch: Scratch,
        data: Bytes,
        at: cython.size_t,
        size: cython.size_t,
        stretch: cython.pointer[Upcoming],
    ) -> cython.Py_ssize_t:
        """Finds the next segments, and starts to fetch what is kept of them. Returns how many."""
        if not cython.cast(UnigramScratch, scratch).segments.data:
            cython.cast(UnigramScratch, scratch).segments.allocate(
                cython.sizeof(Segment) << SEGMENT_BITS
            )
        segments = cython.cast(
            cython.pointer[Segment], cython.cast(UnigramScratch, scratch).segments.data
        )
        count: cython.size_t = 0
        block = at
        while count < AHEAD and block < size:
            reach: cython.size_t = min(size - block, REACH)
            while block + reach < size and is_continuation(data[block + reach]):
                reach -= 1
            ends = self.breaks_in(data + block, reach)
            ends |= cython.cast(uint64_t, block + reach == size) << reach
            while ends:
                end: cython.size_t = block + lowest_bit(ends)
                ends = without_lowest(ends)
                place = sketch_of(data + at, end - at) >> (64 - SEGMENT_BITS)
                kept: cython.pointer[Segment] = segments + place
                if (end - at > LONGEST_SEGMENT) | self.is_foreign(data + at):
                    kept = cython.NULL
                stretch[count] = Upcoming(end, kept)
                prefetch(kept)
                at = end
                count += 1
            block += reach
        return count


def recall(
    scratch: Scratch, next: Upcoming, data: Bytes, start: cython.size_t, sum_bound: cython.double
) -> cython.bint:
    """Adds the segment's tokens, if they have been kept and hold for sums up to this size."""
    segment, size = next.kept, next.end - start
    if not segment or segment.size != size or sum_bound >= segment.largest_sum:
        return False
    if not same_text(MASKS, segment.text, data + start, size):
        return False
    at: cython.size_t = start
    for i in range(MOST_TOKENS):
        add_token(scratch, segment.ids[i], at, start + segment.ends[i])
        at = start + segment.ends[i]
        if at == next.end:
            break
    return True


def keep(
    scratch: Scratch,
    next: Upcoming,
    data: Bytes,
    start: cython.size_t,
    first: cython.size_t,
    largest_sum: cython.double,
) -> None:
    """Keeps the tokens from `first` on as the segment's, if they fit."""
    tokens, count = tokens_of(scratch) + first, token_count(scratch) - first
    if count <= MOST_TOKENS:
        segment = next.kept
        segment.size = next.end - start
        segment.largest_sum = 0.99 * largest_sum  # so that rounding cannot raise it
        memcpy(segment.text, data + start, LONGEST_SEGMENT)
        for i in range(count):
            segment.ids[i], segment.ends[i] = tokens[i].id, tokens[i].end - start
