# cython: infer_types=True
"""A small number for every code point, and a quick way to find the ones that have one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

import cython
from cython.cimports.isotok.engine.buffers import Buffer, Table, append
from cython.cimports.isotok.engine.chars import value_of
from cython.cimports.isotok.engine.kernel import add_byte, kernel
from cython.cimports.isotok.engine.utf8 import write_char
from cython.cimports.libc.stdint import uint8_t, uint16_t, uint32_t

Range = tuple[int, int, int]


def ranges_of_edges(edges: Sequence[int], value: int) -> list[Range]:
    return [(edges[i], edges[i + 1], value) for i in range(0, len(edges), 2)]


def ranges_of_starts(starts: Sequence[int], values: Sequence[int]) -> list[Range]:
    return list(zip(starts, [*starts[1:], 0x110000], values, strict=True))


def ranges_of_points(values: dict[int, int]) -> list[Range]:
    return [(code, code + 1, value) for code, value in values.items()]


def lead_byte(code: uint32_t) -> uint8_t:
    encoded: uint32_t = 0
    write_char(cython.cast(cython.pointer[uint8_t], cython.address(encoded)), code)
    return encoded & 0xFF


class CharTable:
    """Built from (start, end, value) ranges that do not overlap. All other values are zero."""

    def __init__(self, ranges: Iterable[Range]) -> None:
        self.kernel = kernel()
        self.flat = Table()
        self.high_starts = Buffer()
        self.high_values = Buffer()
        self.flat.allocate(2 * 0x10000)
        flat = cython.cast(cython.pointer[uint16_t], self.flat.data)
        high = []
        start: uint32_t
        end: uint32_t
        value: uint16_t
        for start, end, value in ranges:
            if not value:
                continue
            for code in range(start, min(end, 0x10000)):
                flat[code] = value
            for lead in range(lead_byte(start), lead_byte(end - 1) + 1):
                if lead & 0xC0 != 0x80:
                    add_byte(cython.address(self.leads), lead)
            if end > 0x10000:
                high.append((start, end, value))
        self.add_high(0, 0)
        for start, end, value in sorted(high):  # of two equal starts, a search finds the later
            self.add_high(start, value)
            self.add_high(end, 0)
        self.values.flat = flat
        self.values.starts = cython.cast(cython.pointer[uint32_t], self.high_starts.data)
        self.values.values = cython.cast(cython.pointer[uint16_t], self.high_values.data)
        self.values.ranges = self.high_values.size // 2

    def add_high(self, start: uint32_t, value: uint16_t) -> cython.int:
        append(self.high_starts, cython.address(start), 4)
        return append(self.high_values, cython.address(value), 2)

    def __getitem__(self, char: str) -> int:
        return value_of(self, ord(char))


@cache
def named_chars(name: str) -> CharTable:
    """One of the sets of `isotok.unicode`, as a table of ones."""
    from isotok.unicode import char_set

    return CharTable(ranges_of_edges(char_set(name).edges, 1))
