# cython: infer_types=True
"""Finds a pattern's matches in one piece, with an automaton."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.steps.chars import CharTable, next_marked, value_of
from cython.cimports.isotok.engine.steps.matcher import NOWHERE
from cython.cimports.isotok.engine.steps.text import Span
from cython.cimports.isotok.native.alphabet import stand_in
from cython.cimports.isotok.native.buffers import Buffer, extend
from cython.cimports.isotok.native.simd import Bytes, store32
from cython.cimports.isotok.native.utf8 import Char, char_width, previous_char, read_char
from cython.cimports.libc.stdint import uint32_t

from isotok.engine.steps.chars import ranges_of_starts

if TYPE_CHECKING:
    from isotok.regex import Dfa


class Matcher:
    def __init__(self, dfa: Dfa | None) -> None:
        self.dfa = dfa

    def search(
        self, data: Bytes, size: cython.size_t, at: cython.size_t, found: cython.pointer[Span]
    ) -> cython.bint:
        """Finds the first match from `at` on."""
        return False


class DfaMatcher(Matcher):
    def __init__(self, dfa: Dfa) -> None:
        super().__init__(dfa)
        columns: cython.size_t = dfa.class_count + 1
        entry: uint32_t
        self.end_column = columns - 1
        self.table = Buffer()
        self.initial = Buffer()
        for entry in dfa.table:  # a state becomes the place of its row
            store32(extend(self.table, 4), (entry >> 1) * columns << 1 | entry & 1)
        for entry in dfa.initial:
            store32(extend(self.initial, 4), entry * columns)
        self.looks_behind = len(set(dfa.initial)) > 1
        # A search tries its first place anyway, so the start of the text does not count here.
        states = set(dfa.initial[: self.end_column])
        rows = [dfa.table[state * columns : (state + 1) * columns] for state in states]
        can_start = [any(column) for column in zip(*rows, strict=True)]
        ranges = list(ranges_of_starts(dfa.starts, dfa.classes))
        self.classes = CharTable(ranges)
        self.starters = CharTable([(start, end, can_start[kind]) for start, end, kind in ranges])

    def search(
        self, data: Bytes, size: cython.size_t, at: cython.size_t, found: cython.pointer[Span]
    ) -> cython.bint:
        while (end := match_end(self, data, size, at, False)) == NOWHERE:
            if at == size:
                return False
            at = next_marked(self.starters, data, at + char_width(data[at]), size)
        found[0] = Span(at, end)
        return True


class ByteMatcher(DfaMatcher):
    """Finds in bytes what the automaton finds in ByteLevel's stand-ins for them.

    It is not for one that can match the empty text, after which a search skips a whole character.
    """

    def __init__(self, dfa: Dfa) -> None:
        super().__init__(dfa)
        byte: cython.int
        classes, starters = [], []
        for byte in range(256):
            classes.append((byte, byte + 1, value_of(self.classes, stand_in(byte))))
            starters.append((byte, byte + 1, value_of(self.starters, stand_in(byte))))
        self.classes, self.starters = CharTable(classes), CharTable(starters)

    def search(
        self, data: Bytes, size: cython.size_t, at: cython.size_t, found: cython.pointer[Span]
    ) -> cython.bint:
        for start in range(at, size):
            if not start or value_of(self.starters, data[start]):
                end = match_end(self, data, size, start, True)
                if end != NOWHERE:
                    found[0] = Span(start, end)
                    return True
        return False


def match_end(
    matcher: DfaMatcher, data: Bytes, size: cython.size_t, at: cython.size_t, in_bytes: cython.bint
) -> cython.size_t:
    """Where the match that starts at `at` ends, or NOWHERE."""
    table = cython.cast(cython.pointer[uint32_t], matcher.table.data)
    before = matcher.end_column
    if matcher.looks_behind and at:
        code = data[at - 1] if in_bytes else read_char(data + previous_char(data, at)).code
        before = value_of(matcher.classes, code)
    entry: uint32_t = cython.cast(cython.pointer[uint32_t], matcher.initial.data)[before] << 1
    row = table + (entry >> 1)
    end: cython.size_t = NOWHERE
    while at < size:
        char = Char(data[at], 1) if in_bytes else read_char(data + at)
        following = row[value_of(matcher.classes, char.code)]
        if following & 1:
            end = at
        if following < 2:
            return end
        if following != entry:  # in a run, the next load need not wait for this one
            entry = following
            row = table + (entry >> 1)
        at += char.width
    return size if row[matcher.end_column] & 1 else end
