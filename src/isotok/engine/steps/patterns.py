# cython: infer_types=True
"""The steps that split or replace at a pattern's matches."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.chars import CharTable
from cython.cimports.isotok.engine.steps.matcher import ByteMatcher, Matcher, new_search, next_match
from cython.cimports.isotok.engine.steps.patterns import Pending
from cython.cimports.isotok.engine.steps.rewriter import Edit, Rewriter, replace
from cython.cimports.isotok.engine.steps.separation import Separation
from cython.cimports.isotok.engine.steps.step import Splitter
from cython.cimports.isotok.engine.steps.text import Span, Text, add_piece, span_at
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.strings import utf8_buffer

from isotok.engine.steps.boundaries import boundaries_of
from isotok.engine.steps.chars import ranges_of_starts

# A Split sees its piece as a row of items, each a match or the gap between two. These are the
# neighbours that stay together, by whether the first and the second are delimiters.
JOINED = {
    "Removed": [],
    "Isolated": [],
    "Contiguous": [(False, False), (True, True)],
    "MergedWithPrevious": [(False, True)],
    "MergedWithNext": [(True, False)],
}


def neighbours_bit(first: cython.bint, second: cython.bint) -> cython.int:
    return 1 << (2 * first + second)


def flush(
    split: Split, text: Text, pending: cython.pointer[Pending], end: cython.size_t
) -> cython.int:
    if not (split.removes and pending.is_delimiter):
        add_piece(text, pending.start, end, NO_TOKEN)
    pending.start = end
    return 0


def begin_item(
    split: Split,
    text: Text,
    pending: cython.pointer[Pending],
    start: cython.size_t,
    is_delimiter: cython.bint,
) -> cython.int:
    if not split.joining & neighbours_bit(pending.is_delimiter, is_delimiter):
        flush(split, text, pending, start)
    pending.is_delimiter = is_delimiter
    return 0


class Split(Splitter):
    def __init__(self, matcher: Matcher, behavior: str, invert: bool = False) -> None:
        self.matcher = matcher
        self.behavior, self.invert = behavior, invert
        self.removes = behavior == "Removed"
        self.joining = sum([neighbours_bit(first, second) for first, second in JOINED[behavior]])

    def for_raw_bytes(self) -> Split:
        """Divides bytes where this divides their stand-ins, which may be inside a character."""
        assert self.matcher.dfa is not None
        return Split(ByteMatcher(self.matcher.dfa), self.behavior, self.invert)

    def is_idle_after(self, step: Replace) -> bool:
        """Whether its pattern is one character, of which the step has left none."""
        if not step.only_char or step.only_char in step.content:
            return False
        return self.matcher is step.matcher and not (self.removes and self.invert)

    def joins(self, first_is_match: bool, second_is_match: bool) -> bool:
        first, second = first_is_match != self.invert, second_is_match != self.invert
        return bool(self.joining & neighbours_bit(first, second))

    def split(self, text: Text, start: cython.size_t, end: cython.size_t) -> cython.int:
        pending = Pending(start, False)
        size = end - start
        covered: cython.size_t = 0
        search = new_search(text.data + start, size)
        while covered < size and next_match(self.matcher, cython.address(search), text.scratch):
            found = search.found
            if covered < found.start:
                begin_item(self, text, cython.address(pending), start + covered, self.invert)
            begin_item(self, text, cython.address(pending), start + found.start, not self.invert)
            covered = found.end
        if covered < size:
            begin_item(self, text, cython.address(pending), start + covered, self.invert)
        return flush(self, text, cython.address(pending), end)


class Replace(Rewriter):
    """`only_char` is the pattern, if that is one literal character."""

    def __init__(self, matcher: Matcher, content: str, only_char: str = "") -> None:
        super().__init__(positional=False)
        self.matcher = matcher
        self.content = content
        self.only_char = only_char
        self.encoded = utf8_buffer(content)

    def rewrite(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        span = Span(text.piece.origin.start, text.piece.origin.start)
        search = new_search(text.data + start, end - start)
        while next_match(self.matcher, cython.address(search), text.scratch):
            found = search.found
            if text.tracking and found.end:
                span = span_at(text, start + found.end - 1)
            content = self.encoded.data
            replace(
                text, edit, start + found.start, start + found.end, content, self.encoded.size, span
            )
        return 0

    def separation(self) -> Separation | None:
        boundaries = boundaries_of(self.matcher.dfa)
        if boundaries is None:
            return None
        dfa, every_class = boundaries.dfa, boundaries.every_class()
        may_continue = [row != every_class for row in boundaries.independent()]
        blocked = [may_continue[kind] for kind in dfa.classes]
        return Separation(not_before=CharTable(ranges_of_starts(dfa.starts, blocked)))
