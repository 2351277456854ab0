# cython: infer_types=True
"""Finds a pattern's matches in one piece, with an automaton, in linear time.

A scan from one place can read far past the end of its match, or find none, and the next scan can
read the same again: `\\s+$` does so from each space of a long run. Once a search has read too much,
its scans mark the state in which they pass each checkpoint, and stop at one that is marked.

Why that is exact: the scan that set the mark went on from the same state and place. It accepted
nothing from there on, or its match would have ended past the start of this scan. Why it is linear:
a scan sets a new mark at every checkpoint but its last, and each has one mark for each state.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.steps.chars import CharTable, next_marked, value_of
from cython.cimports.isotok.engine.steps.matcher import NOWHERE, Search, reads_too_much
from cython.cimports.isotok.engine.steps.text import Span
from cython.cimports.isotok.native.alphabet import stand_in
from cython.cimports.isotok.native.buffers import Buffer, extend
from cython.cimports.isotok.native.simd import store32
from cython.cimports.isotok.native.utf8 import Char, char_width, previous_char, read_char
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memset

from isotok.engine.steps.chars import ranges_of_starts

if TYPE_CHECKING:
    from isotok.regex import Dfa


class Matcher:
    def __init__(self, dfa: Dfa | None) -> None:
        self.dfa = dfa

    def find(
        self, search: cython.pointer[Search], at: cython.size_t, scratch: Buffer
    ) -> cython.bint:
        """Finds the first match from `at` on."""
        return False


class DfaMatcher(Matcher):
    def __init__(self, dfa: Dfa) -> None:
        super().__init__(dfa)
        columns: cython.size_t = dfa.class_count + 1
        entry: uint32_t
        self.end_column = columns - 1
        # Checkpoints are so far apart that their marks take as many bytes as the text.
        self.checkpoint_shift = max(len(dfa.table) // columns // 8, 8).bit_length()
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

    def find(
        self, search: cython.pointer[Search], at: cython.size_t, scratch: Buffer
    ) -> cython.bint:
        data, size = search.data, search.size
        while True:
            if reads_too_much(search):
                start_marking(self, search, scratch)
            end = match_end(self, search, at, False)
            if end != NOWHERE:
                search.found = Span(at, end)
                return True
            if at == size:
                return False
            at = next_marked(self.starters, data, at + char_width(data[at]), size)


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

    def find(
        self, search: cython.pointer[Search], at: cython.size_t, scratch: Buffer
    ) -> cython.bint:
        for start in range(at, search.size):
            if not start or value_of(self.starters, search.data[start]):
                if reads_too_much(search):
                    start_marking(self, search, scratch)
                end = match_end(self, search, start, True)
                if end != NOWHERE:
                    search.found = Span(start, end)
                    return True
        return False


def start_marking(
    matcher: DfaMatcher, search: cython.pointer[Search], scratch: Buffer
) -> cython.int:
    room = search.size + (1 << matcher.checkpoint_shift)
    scratch.size = 0
    search.visited = extend(scratch, room)
    memset(search.visited, 0, room)
    return 0


def was_visited(
    matcher: DfaMatcher, search: cython.pointer[Search], at: cython.size_t, row: cython.size_t
) -> cython.bint:
    """Marks a state at the checkpoint that `at` has just reached, and says if it was marked."""
    state = row // (matcher.end_column + 1)
    checkpoint = at >> matcher.checkpoint_shift << matcher.checkpoint_shift
    marks = search.visited + checkpoint + state // 8
    bit: cython.int = 1 << (state % 8)
    before: cython.int = marks[0]
    marks[0] = before | bit
    return (before & bit) != 0


def match_end(
    matcher: DfaMatcher, search: cython.pointer[Search], at: cython.size_t, in_bytes: cython.bint
) -> cython.size_t:
    """Where the match that starts at `at` ends, or NOWHERE."""
    data, size, start = search.data, search.size, at
    table = cython.cast(cython.pointer[uint32_t], matcher.table.data)
    before = matcher.end_column
    if matcher.looks_behind and at:
        code = data[at - 1] if in_bytes else read_char(data + previous_char(data, at)).code
        before = value_of(matcher.classes, code)
    entry: uint32_t = cython.cast(cython.pointer[uint32_t], matcher.initial.data)[before] << 1
    row = table + (entry >> 1)
    end: cython.size_t = NOWHERE
    while True:
        stop = size
        if search.visited:
            stop = min(size, ((at >> matcher.checkpoint_shift) + 1) << matcher.checkpoint_shift)
        while at < stop:
            char = Char(data[at], 1) if in_bytes else read_char(data + at)
            following = row[value_of(matcher.classes, char.code)]
            if following & 1:
                end = at
            if following < 2:
                search.bytes_read += at - start
                return end
            if following != entry:  # in a run, the next load need not wait for this one
                entry = following
                row = table + (entry >> 1)
            at += char.width
        if at >= size:
            search.bytes_read += at - start
            return size if row[matcher.end_column] & 1 else end
        if was_visited(matcher, search, at, entry >> 1):
            return end
