# cython: infer_types=True
"""Tells roughly how many tokens a text has before each place, from the counts of small blocks.

Counting runs on all cores and needs no offsets, which cost more and can be loose.
"""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.isotok.api.rows import count_tokens
from cython.cimports.isotok.native.buffers import Buffer, extend
from cython.cimports.libc.stdint import int64_t

from isotok.api.flat import encode_flat

# Enough for every core, while the ids that are thrown away stay in the processor's cache.
BATCH_CHARACTERS = cython.declare(cython.Py_ssize_t, 1 << 20)


def count_each(settings: Any, texts: list[str]) -> list[int]:
    if len(texts) == 1:
        return [count_tokens(settings, texts[0])]
    counts: list[int] = []
    while len(counts) < len(texts):
        stop: cython.Py_ssize_t = len(counts)
        size: cython.Py_ssize_t = 0
        while stop < len(texts) and size < BATCH_CHARACTERS:
            size += len(texts[stop])
            stop += 1
        starts: bytearray = encode_flat(settings, texts[len(counts) : stop], False)[1]
        edges = cython.cast(cython.pointer[int64_t], cython.cast(cython.p_char, starts))
        for row in range(stop - len(counts)):
            counts.append(edges[row + 1] - edges[row])
    return counts


def blocks_of(text: str, size: cython.Py_ssize_t) -> list[str]:
    """Each ends before a space if one is near, where a cut changes the fewest tokens."""
    blocks = []
    start: cython.Py_ssize_t = 0
    while start + size < len(text):
        end = start + size
        while end > start + size // 2 and text[end] != " ":
            end -= 1
        if text[end] != " ":
            end = start + size
        blocks.append(text[start:end])
        start = end
    blocks.append(text[start:])
    return blocks


def estimates_of(settings: Any, texts: list[str], block_size: int) -> list[Estimate]:
    blocks = [blocks_of(text, block_size) for text in texts]
    counts = iter(count_each(settings, [block for some in blocks for block in some]))
    estimates = []
    for some in blocks:
        # A cut adds the special tokens and, with some tokenizers, a space. The first one shows it.
        extra: cython.double = count_tokens(settings, "")
        if len(some) > 1:
            apart = count_tokens(settings, some[0]) + count_tokens(settings, some[1])
            extra = min(max(apart - count_tokens(settings, some[0] + some[1]), extra), extra + 1)
        estimate: Estimate = Estimate()
        end: cython.double = 0
        block: str
        for block in some:
            end += len(block)
            estimate.add_block(end, next(counts) - extra)
        estimates.append(estimate)
    return estimates


class Estimate:
    """The ends of the blocks, and the tokens before each. Both rise strictly, from zero."""

    def __init__(self) -> None:
        self.places, self.totals = Buffer(), Buffer()
        cython.cast(cython.pointer[cython.double], extend(self.places, 8))[0] = 0
        cython.cast(cython.pointer[cython.double], extend(self.totals, 8))[0] = 0

    def add_block(self, end: cython.double, tokens: cython.double) -> cython.int:
        cython.cast(cython.pointer[cython.double], extend(self.places, 8))[0] = end
        total = cython.cast(cython.pointer[cython.double], extend(self.totals, 8))
        total[0] = (total - 1)[0] + max(tokens, 0.01)
        return 0

    def tokens_before(self, place: cython.Py_ssize_t) -> cython.double:
        return interpolate(self.places, self.totals, place)

    def place_after(self, tokens: cython.double) -> cython.Py_ssize_t:
        return cython.cast(cython.Py_ssize_t, interpolate(self.totals, self.places, tokens) + 0.5)


def interpolate(known: Buffer, wanted: Buffer, value: cython.double) -> cython.double:
    xs = cython.cast(cython.pointer[cython.double], known.data)
    ys = cython.cast(cython.pointer[cython.double], wanted.data)
    low: cython.size_t = 0
    high: cython.size_t = known.size // 8 - 1
    if not 0 < value < xs[high]:
        return 0 if value <= 0 else ys[high]
    while high - low > 1:
        middle = (low + high) // 2
        if xs[middle] <= value:
            low = middle
        else:
            high = middle
    return ys[low] + (ys[high] - ys[low]) * (value - xs[low]) / (xs[high] - xs[low])
