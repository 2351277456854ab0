# cython: infer_types=True
"""A small number for every code point, and a quick way to find the ones that have one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import cython
from cython.cimports.isotok.engine.steps.chars import BLOCK_COUNT, ZERO_BLOCK, value_of
from cython.cimports.isotok.native.buffers import Buffer, Table, extend
from cython.cimports.isotok.native.kernel import ByteSet, CharValues, add_byte, kernel
from cython.cimports.isotok.native.utf8 import write_char
from cython.cimports.libc.stdint import uint8_t, uint16_t, uint32_t

Range = tuple[int, int, int]


def ranges_of_edges(edges: Sequence[int], value: int) -> list[Range]:
    return [(edges[i], edges[i + 1], value) for i in range(0, len(edges), 2)]


def ranges_of_starts(starts: Sequence[int], values: Sequence[int]) -> Iterator[Range]:
    return zip(starts, [*starts[1:], 0x110000], values, strict=True)


def ranges_of_points(values: dict[int, int]) -> list[Range]:
    return [(code, code + 1, value) for code, value in values.items()]


def lead_byte(code: uint32_t) -> uint8_t:
    encoded: uint32_t = 0
    write_char(cython.cast(cython.pointer[uint8_t], cython.address(encoded)), code)
    return encoded & 0xFF


class CharTable:
    """Built from (start, end, value) ranges that agree where they overlap. The rest is zero."""

    def __init__(self, ranges: Iterable[Range]) -> None:
        self.values: CharValues
        self.leads: ByteSet
        self.kernel = kernel()
        self.blocks, self.contents = Table(), Buffer()
        self.blocks.allocate(2 * BLOCK_COUNT)
        blocks = cython.cast(cython.pointer[uint16_t], self.blocks.data)
        for block in range(BLOCK_COUNT):
            blocks[block] = ZERO_BLOCK
        blocks[0], blocks[1] = self.new_block(0), self.new_block(0)
        self.new_block(0)
        uniform: dict[int, int] = {}
        start: uint32_t
        end: uint32_t
        value: uint16_t
        for start, end, value in ranges:
            if not value:
                continue
            for lead in range(lead_byte(start), lead_byte(end - 1) + 1):
                if lead & 0xC0 != 0x80:
                    add_byte(cython.address(self.leads), lead)
            first: uint32_t = max((start + 63) // 64, 2)
            if first >= end // 64:
                self.fill(start, end, value)
                continue
            self.fill(start, first * 64, value)
            self.fill(end // 64 * 64, end, value)
            shared: uint16_t = uniform.get(value) or uniform.setdefault(
                value, self.new_block(value)
            )
            for block in range(first, end // 64):
                blocks[block] = shared
        self.values.blocks = blocks
        self.values.values = cython.cast(cython.pointer[uint16_t], self.contents.data)

    def new_block(self, value: uint16_t) -> cython.Py_ssize_t:
        values = cython.cast(cython.pointer[uint16_t], extend(self.contents, 128))
        for i in range(64):
            values[i] = value
        return self.contents.size // 128 - 1

    def fill(self, start: uint32_t, end: uint32_t, value: uint16_t) -> cython.int:
        blocks = cython.cast(cython.pointer[uint16_t], self.blocks.data)
        for code in range(start, end):
            if blocks[code >> 6] == ZERO_BLOCK:
                blocks[code >> 6] = self.new_block(0)
            values = cython.cast(cython.pointer[uint16_t], self.contents.data)
            values[blocks[code >> 6] * 64 + (code & 63)] = value
        return 0

    def __getitem__(self, char: str) -> int:
        return value_of(self, ord(char))


@cache
def named_chars(name: str) -> CharTable:
    """One of the sets of `isotok.unicode`, as a table of ones."""
    from isotok.unicode import char_set

    return CharTable(ranges_of_edges(char_set(name).edges, 1))
