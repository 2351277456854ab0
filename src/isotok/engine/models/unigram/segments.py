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
from cython.cimports.isotok.engine.models.model import Scratch, add_token, token_count, tokens_of
from cython.cimports.isotok.engine.models.unigram.segments import (
    BREAK,
    BREAK_IF_MARK,
    LONGEST_SEGMENT,
    MOST_TOKENS,
    SEGMENT_BITS,
    Segment,
)
from cython.cimports.isotok.native.buffers import Table
from cython.cimports.isotok.native.hashing import hash_bytes
from cython.cimports.isotok.native.simd import Bytes, load64
from cython.cimports.isotok.native.strings import Strings, string_at
from cython.cimports.isotok.native.utf8 import HIGH_BITS, two_bytes
from cython.cimports.libc.string import memcmp, memcpy


def is_mark(data: Bytes) -> cython.bint:
    return data[0] == 0xE2 and data[1] == 0x96 and data[2] == 0x81


class UnigramScratch(Scratch):
    def __init__(self) -> None:
        super().__init__()
        self.segments = Table()


class Breaks:
    """Between two bytes that no key has in a row, one of them `known`: ASCII that is a key.

    With `has_marks`, `▁` is a key too, and there is a break before it unless a key has it there.
    """

    def __init__(self, keys: Strings, known: bytes, has_marks: bool) -> None:
        self.has_marks = has_marks
        self.table = Table()
        self.table.allocate(0x10000)
        is_break = self.table.data
        byte: cython.size_t
        for byte in known:
            for other in range(256):
                is_break[byte << 8 | other] = is_break[other << 8 | byte] = BREAK
        for byte in range(256 * has_marks):
            is_break[0xE200 | byte] |= BREAK_IF_MARK
        for number in range(keys.count):
            key = string_at(keys, number)
            for at in range(1, key.size):
                is_break[two_bytes(key.data + at - 1)] &= (
                    0 if is_mark(key.data + at) else BREAK_IF_MARK
                )

    def next(self, data: Bytes, at: cython.size_t, size: cython.size_t) -> cython.size_t:
        """The first break after `at`, or the end."""
        is_break = self.table.data
        while at + 1 < size:
            kind = is_break[two_bytes(data + at)]
            if kind and (kind & BREAK or is_mark(data + at + 1)):
                break
            at += 1
            while (
                not self.has_marks and at + 8 < size and load64(data + at) & HIGH_BITS == HIGH_BITS
            ):
                at += 7
        return at + 1


def place_of(scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.pointer[Segment]:
    if not cython.cast(UnigramScratch, scratch).segments.data:
        cython.cast(UnigramScratch, scratch).segments.allocate(
            cython.sizeof(Segment) << SEGMENT_BITS
        )
    segments = cython.cast(
        cython.pointer[Segment], cython.cast(UnigramScratch, scratch).segments.data
    )
    return segments + (hash_bytes(data, size) >> (64 - SEGMENT_BITS))


def recall(
    scratch: Scratch,
    data: Bytes,
    start: cython.size_t,
    end: cython.size_t,
    sum_bound: cython.double,
) -> cython.bint:
    """Adds the segment's tokens, if they have been kept and hold for sums up to this size."""
    segment = place_of(scratch, data + start, end - start)
    if segment.size != end - start or memcmp(segment.text, data + start, end - start):
        return False
    if sum_bound >= segment.largest_sum:
        return False
    at: cython.size_t = start
    for i in range(MOST_TOKENS):
        add_token(scratch, segment.ids[i], at, start + segment.ends[i])
        at = start + segment.ends[i]
        if at == end:
            break
    return True


def keep(
    scratch: Scratch,
    data: Bytes,
    start: cython.size_t,
    end: cython.size_t,
    first: cython.size_t,
    largest_sum: cython.double,
) -> cython.int:
    """Keeps the tokens from `first` on as the segment's, if they fit."""
    tokens, count = tokens_of(scratch) + first, token_count(scratch) - first
    if count <= MOST_TOKENS:
        segment = place_of(scratch, data + start, end - start)
        segment.size = end - start
        segment.largest_sum = 0.99 * largest_sum  # so that rounding cannot raise it
        memcpy(segment.text, data + start, LONGEST_SEGMENT)
        for i in range(count):
            segment.ids[i], segment.ends[i] = tokens[i].id, tokens[i].end - start
    return 0
