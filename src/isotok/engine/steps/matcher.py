# cython: infer_types=True
"""Finds a pattern's matches in one piece, with an automaton."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.buffers import Buffer, extend
from cython.cimports.isotok.engine.chars import CharTable, next_marked, value_of
from cython.cimports.isotok.engine.native import Bytes, store32
from cython.cimports.isotok.engine.steps.matcher import NOWHERE
from cython.cimports.isotok.engine.text import Span
from cython.cimports.isotok.engine.utf8 import char_width, previous_char, read_char
from cython.cimports.libc.stdint import uint32_t

from isotok.engine.chars import ranges_of_starts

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
        table = cython.cast(cython.pointer[uint32_t], self.table.data)
        initial = cython.cast(cython.pointer[uint32_t], self.initial.data)
        while True:
            before = self.end_column
            if self.looks_behind and at:
                before = value_of(self.classes, read_char(data + previous_char(data, at)).code)
            entry: uint32_t = initial[before] << 1
            row = table + (entry >> 1)
            end: cython.size_t = NOWHERE
            place = at
            while place < size:
                char = read_char(data + place)
                following = row[value_of(self.classes, char.code)]
                if following & 1:
                    end = place
                if following != entry:  # in a run, the next load need not wait for this one
                    if following < 2:
                        break
                    entry = following
                    row = table + (entry >> 1)
                elif following < 2:
                    break
                place += char.width
            else:
                if row[self.end_column] & 1:
                    end = size
            if end != NOWHERE:
                found[0] = Span(at, end)
                return True
            if at == size:
                return False
            at = next_marked(self.starters, data, at + char_width(data[at]), size)
