# cython: binding=False, infer_types=True
"""Loops over packed tokens: a native uint32 for each id, and two for each span of characters."""

from __future__ import annotations

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memset


def numbers(packed: bytes) -> cython.pointer[cython.const[uint32_t]]:
    return cython.cast(cython.pointer[uint32_t], cython.cast(cython.p_const_char, packed))


def ids_among(ids: bytes, is_wanted: bytes) -> list[int]:
    """`is_wanted` has a byte for each id up to the last that is wanted."""
    values, table = numbers(ids), cython.cast(cython.p_const_uchar, is_wanted)
    limit: cython.size_t = len(is_wanted)
    return [values[i] for i in range(len(ids) // 4) if values[i] < limit and table[values[i]]]


def count_below(spans: bytes, side: cython.int, position: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """How many tokens have their start (side 0) or their end (side 1) before `position`."""
    edges = numbers(spans)
    low: cython.Py_ssize_t = 0
    high: cython.Py_ssize_t = len(spans) // 8
    while low < high:
        middle = (low + high) // 2
        if edges[2 * middle + side] < position:
            low = middle + 1
        else:
            high = middle
    return low


def token_range(spans: bytes, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> tuple[int, int]:
    """The tokens that overlap a range of characters."""
    first = count_below(spans, 1, start + 1)
    return first, max(first, count_below(spans, 0, end)) if end > start else first


def overlap_mask(spans: bytes, ranges: list[tuple[int, int]]) -> bytes:
    """A byte for each token: 1 if it overlaps one of the ranges of characters."""
    mask: bytearray = bytearray(len(spans) // 8)
    first: cython.Py_ssize_t
    last: cython.Py_ssize_t
    for start, end in ranges:
        first, last = token_range(spans, start, end)
        memset(cython.cast(cython.p_char, mask) + first, 1, last - first)
    return bytes(mask)


def past_swallowed_spaces(
    spans: bytes, ranges: list[tuple[int, int]], text: str
) -> list[tuple[int, int]]:
    """Moves each start past a header's last token, where that has taken the spaces after it."""
    moved = []
    for start, end in ranges:
        first = count_below(spans, 1, start + 1)
        if first < len(spans) // 8 and numbers(spans)[2 * first] < start:
            token_start, token_end = numbers(spans)[2 * first], numbers(spans)[2 * first + 1]
            if text[start:token_end].isspace() and not text[token_start:start].isspace():
                start = token_end
        moved.append((start, end))
    return moved
