# cython: infer_types=True
"""The parts of a piece that no Unigram token spans, and a small memory of their tokens.

All paths pass through a gap, but the sum that they arrive with decides how later ones are rounded.
So a segment is worked out from its true sum, and kept only if each choice in it was won by MARGIN.
Below LARGEST_SUM an addition is off by at most 2^-23. Two paths of LONGEST_SEGMENT tokens, from
two sums, are then off by less than the margin together: the choices are the same anywhere.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.model import Scratch, add_token, token_count, tokens_of
from cython.cimports.isotok.engine.models.unigram.segments import (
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


class Gaps:
    """Between two bytes that no key has in a row, one of them `known`: ASCII that is a key."""

    def __init__(self, keys: Strings, known: bytes) -> None:
        self.table = Table()
        self.table.allocate(0x10000)
        is_gap = self.table.data
        byte: cython.size_t
        for byte in known:
            for other in range(256):
                is_gap[byte << 8 | other] = is_gap[other << 8 | byte] = True
        for number in range(keys.count):
            key = string_at(keys, number)
            for at in range(1, key.size):
                is_gap[two_bytes(key.data + at - 1)] = False

    def next(self, data: Bytes, at: cython.size_t, size: cython.size_t) -> cython.size_t:
        """The first gap after `at`, or the end."""
        is_gap = self.table.data
        while at + 1 < size and not is_gap[two_bytes(data + at)]:
            at += 1
            while at + 8 < size and load64(data + at) & HIGH_BITS == HIGH_BITS:
                at += 7
        return at + 1


def place_of(scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.pointer[Segment]:
    if not scratch.segments.data:
        scratch.segments.allocate(cython.sizeof(Segment) << SEGMENT_BITS)
    segments = cython.cast(cython.pointer[Segment], scratch.segments.data)
    return segments + (hash_bytes(data, size) >> 64 - SEGMENT_BITS)


def recall(scratch: Scratch, data: Bytes, start: cython.size_t, end: cython.size_t) -> cython.bint:
    """Adds the segment's tokens, if they have been kept."""
    segment = place_of(scratch, data + start, end - start)
    if segment.size != end - start or memcmp(segment.text, data + start, end - start):
        return False
    at: cython.size_t = start
    for i in range(MOST_TOKENS):
        add_token(scratch, segment.ids[i], at, start + segment.ends[i])
        at = start + segment.ends[i]
        if at == end:
            break
    return True


def keep(
    scratch: Scratch, data: Bytes, start: cython.size_t, end: cython.size_t, first: cython.size_t
) -> cython.int:
    """Keeps the tokens from `first` on as the segment's, if they fit."""
    tokens, count = tokens_of(scratch) + first, token_count(scratch) - first
    if count <= MOST_TOKENS:
        segment = place_of(scratch, data + start, end - start)
        segment.size = end - start
        memcpy(segment.text, data + start, LONGEST_SEGMENT)
        for i in range(count):
            segment.ids[i], segment.ends[i] = tokens[i].id, tokens[i].end - start
    return 0
