# cython: infer_types=True
"""Looks a block of chunks up in the inline table, with no branch that depends on the text.

Each pass over the block is a tight loop of its own, for two reasons. A prefetch holds up what
follows until its address is translated, so only prefetches close together overlap. And where
speculative store bypass is off, as on many virtual machines, a load waits for the addresses of all
earlier stores.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.entries import (
    LONGEST_INLINE,
    Key,
    Value,
    hash_keys,
    unpack_inline_span,
)
from cython.cimports.isotok.engine.memo.keys import PADDINGS
from cython.cimports.isotok.engine.memo.lines import LINE, Level
from cython.cimports.isotok.engine.memo.lookup import (
    BlockWords,
    FourCounts,
    FourValues,
    Lookups,
    Outcomes,
    SpanTable,
)
from cython.cimports.isotok.native.atomics import acquire_fence
from cython.cimports.isotok.native.bits import round_up
from cython.cimports.isotok.native.simd import (
    Bytes,
    equal_halves,
    load64,
    load_16,
    or_16,
    prefetch,
    store_16,
)
from cython.cimports.libc.stdint import uint32_t, uint64_t

NO_TOKENS = cython.declare(Value)
OUTCOMES = cython.declare(Outcomes)
# Each inline span as a Span, in one word.
SPANS = cython.declare(SpanTable)


def fill_tables() -> None:
    for packed in range(256):
        span = unpack_inline_span(packed)
        SPANS[packed] = load64(cython.address(span))
    for halves in range(16):
        is_first, is_second = (halves & 0b0011) == 0b0011, (halves & 0b1100) == 0b1100
        if is_first or is_second:
            OUTCOMES.mask[halves] = ~cython.cast(cython.size_t, 0)
            OUTCOMES.offset[halves] = 2 * cython.sizeof(Key) + cython.sizeof(Value) * (not is_first)
        else:
            OUTCOMES.offset[halves] = cython.cast(cython.size_t, cython.address(NO_TOKENS))
            OUTCOMES.is_miss[halves] = 1


fill_tables()


def prefetch_lines(block: cython.pointer[Lookups], table: Level, data: Bytes) -> None:
    """Works out each chunk's key and line, and starts to fetch the line."""
    edges, count, lanes = block.edges, block.count, round_up(block.count, 16)
    paddings, padding_at = cython.cast(Bytes, PADDINGS), cython.declare(BlockWords)
    too_long: uint32_t = LONGEST_INLINE + 1
    for i in range(lanes):  # the compiler makes vector code of the loops over lanes
        size: uint32_t = edges[i + 1] - edges[i]
        padding_at[i] = min(size, too_long) * cython.sizeof(Key)
    for i in range(count):
        key = or_16(load_16(data + edges[i]), load_16(paddings + padding_at[i]))
        store_16(block.keys + i, key)
    hash_keys(block.keys, count, block.lines)
    for i in range(lanes):
        block.lines[i] = (block.lines[i] >> table.shift) * LINE
    for i in range(count):
        prefetch(table.lines + block.lines[i])


def compare_keys(block: cython.pointer[Lookups], table: Level) -> uint64_t:
    """Points each chunk at its value, or at NO_TOKENS. Returns a bit for each that is missed."""
    missed: uint64_t = 0
    i = block.count
    for extra in range(3):  # ids are copied for four chunks at a time
        block.values[i + extra] = cython.address(NO_TOKENS)
    while i:
        i -= 1
        line = table.lines + block.lines[i]
        halves = equal_halves(block.keys + i, line)
        base = cython.cast(cython.size_t, line) & OUTCOMES.mask[halves]
        block.values[i] = cython.cast(cython.pointer[Value], base + OUTCOMES.offset[halves])
        missed = 2 * missed + OUTCOMES.is_miss[halves]
    acquire_fence()
    return missed


def copy_ids(block: cython.pointer[Lookups], out: cython.pointer[uint32_t]) -> cython.size_t:
    """Copies each value whole, and lets the next overwrite what is not its ids. Returns how many
    ids there are."""
    values, counts = cython.declare(FourValues), cython.declare(FourCounts)
    written: cython.size_t = 0
    count = block.count
    first: cython.size_t
    for first in range(0, count, 4):
        for i in range(4):
            values[i] = load_16(block.values[first + i])
            counts[i] = block.values[first + i].count
        for i in range(4):
            store_16(out + written, values[i])
            block.places[first + i] = written
            written += counts[i]
    return written


def copy_spans(block: cython.pointer[cython.const[Lookups]], out: cython.pointer[uint64_t]) -> None:
    for i in range(block.count):
        value = block.values[i]
        start: uint64_t = block.edges[i]
        base = (start << 32) | start  # moves both edges of a span
        first, second, third = SPANS[value.spans[0]], SPANS[value.spans[1]], SPANS[value.spans[2]]
        count = value.count
        out[0], out[1], out[2] = base + first, base + second, base + third
        out += count
