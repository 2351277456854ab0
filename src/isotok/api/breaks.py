# cython: infer_types=True
"""Ranks the places in a text where a chunk could end, in any script."""

from __future__ import annotations

from functools import cache

import cython
from cython.cimports.isotok.api.breaks import (
    AFTER_SIGN,
    CLOSER,
    DOUBTFUL_SENTENCE,
    IN_CLUSTER,
    IN_WORD,
    LETTER,
    LINE,
    LINE_END,
    NO_BREAK,
    PARAGRAPH,
    PARAGRAPH_END,
    SENTENCE,
    SEPARATOR,
    SIGN,
    SPACE,
    STOP,
    TEXT_END,
    UNSPACED,
    WIDE_STOP,
    WORD,
    Break,
    code_at,
    kind_at,
    units_of,
    width_of,
)
from cython.cimports.isotok.engine.steps.chars import CharTable, value_of
from cython.cimports.isotok.engine.steps.graphemes import LINKER, REGIONAL, ZWJ, always_joins

from isotok.engine.steps.chars import ranges_of_edges, ranges_of_starts
from isotok.unicode import CharSet, char_set, char_values

# A sentence's end is looked for behind so many quotes and brackets.
MOST_CLOSERS = cython.declare(cython.int, 3)


def _having(*properties: str) -> CharSet:
    return CharSet.union([char_set(rf"\p{{{name}}}") for name in properties])


@cache
def _tables() -> tuple[CharTable, CharTable]:
    """The kind of each character, by the first set that holds it, and its role in clusters."""
    unspaced_scripts = ("han", "hiragana", "katakana", "thai", "lao", "khmer", "myanmar")
    sets = {
        PARAGRAPH_END: CharSet.of("\f\u2029"),
        LINE_END: CharSet.of("\n\v\r\x85\u2028"),
        SPACE: char_set("whitespace"),
        # The first need a space after them to end a sentence, and the second do not.
        STOP: CharSet.of(".!?…‼⁇⁈⁉։؟۔܁।॥᠃᠉꓿꘎꘏"),
        WIDE_STOP: CharSet.of("。｡！？။።፧។៕།༎"),
        SEPARATOR: CharSet.of("，、､；：・\u200b་၊፡፣፤"),
        CLOSER: _having("pe", "pf") | CharSet.of("\"'"),
        SIGN: _having("p", "s") - _having("ps", "pi"),
        UNSPACED: _having(*unspaced_scripts),
    }
    ranges, taken = [], CharSet()
    for kind, chars in sets.items():
        ranges += ranges_of_edges((chars - taken).edges, kind)
        taken |= chars
    return CharTable(ranges), CharTable(ranges_of_starts(*char_values("grapheme")))


class Breaks:
    """A place is an index into the text. `end` is where the text ends, less its white space."""

    def __init__(self, text: str) -> None:
        self.text, self.units, self.width = text, units_of(text), width_of(text)
        self.kinds, self.clusters = _tables()
        self.end = self.trim_space(len(text))

    def skip_space(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while at < self.end and kind_at(self, at) >= SPACE:
            at += 1
        return at

    def trim_space(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while at and kind_at(self, at - 1) >= SPACE:
            at -= 1
        return at

    def rank(self, at: cython.Py_ssize_t) -> cython.int:
        """No chunk ends in white space, so the break at a run of it is at the run's start."""
        if at == self.end:
            return TEXT_END
        before, after = kind_at(self, at - 1), kind_at(self, at)
        if before >= SPACE:
            return NO_BREAK
        if after >= SPACE:
            return self.rank_of_space(at)
        if self.is_in_cluster(at):
            return IN_CLUSTER
        # Punctuation stays with what it follows.
        if before == LETTER or after >= CLOSER:
            return IN_WORD
        if self.kind_before_closers(at) == WIDE_STOP:
            return SENTENCE
        return WORD if before == SEPARATOR else AFTER_SIGN

    def rank_of_space(self, at: cython.Py_ssize_t) -> cython.int:
        lines: cython.int = 0
        following = at
        while (kind := kind_at(self, following)) >= SPACE:
            is_cr_lf = self.text[following] == "\n" and self.text[following - 1] == "\r"
            lines += kind == LINE_END and not is_cr_lf
            if kind == PARAGRAPH_END or lines == 2:
                return PARAGRAPH
            following += 1
        if lines:
            return LINE
        if self.kind_before_closers(at) in (STOP, WIDE_STOP):
            return DOUBTFUL_SENTENCE if self.text[following].islower() else SENTENCE  # "e.g. this"
        return AFTER_SIGN if self.text[at] in "\xa0\u2007\u202f" else WORD  # no-break spaces

    def kind_before_closers(self, at: cython.Py_ssize_t) -> cython.int:
        lowest = max(at - 1 - MOST_CLOSERS, 0)
        at -= 1
        while at > lowest and kind_at(self, at) == CLOSER:
            at -= 1
        return kind_at(self, at)

    def is_in_cluster(self, at: cython.Py_ssize_t) -> cython.bint:
        """Whether a reader may see one character here, such as a letter and its accent."""
        before: cython.int = value_of(self.clusters, code_at(self, at - 1))
        after: cython.int = value_of(self.clusters, code_at(self, at))
        if before == after == REGIONAL:  # Flags are pairs. A long row is not counted back.
            count: cython.Py_ssize_t = 1
            while count < min(at, 1000):
                if value_of(self.clusters, code_at(self, at - 1 - count)) != REGIONAL:
                    break
                count += 1
            return count % 2 == 1
        return before in (ZWJ, LINKER) or always_joins(before, after)

    def last_best(
        self, low: cython.Py_ssize_t, high: cython.Py_ssize_t, least: cython.int
    ) -> Break:
        """The last place of the best rank above `low` and up to `high`, if that reaches `least`."""
        if low < high == self.end:
            return Break(high, TEXT_END)
        best = self.last_line_end(low, high, least)
        if best.rank != NO_BREAK or least >= LINE:
            return best
        at: cython.Py_ssize_t
        for at in range(high, low, -1):
            if least > WORD and kind_at(self, at - 1) < CLOSER:
                continue  # No sentence ends here.
            rank = self.rank(at)
            if rank >= least:
                best, least = Break(at, rank), rank + 1
                if rank == SENTENCE:
                    break
        return best

    def last_line_end(
        self, low: cython.Py_ssize_t, high: cython.Py_ssize_t, least: cython.int
    ) -> Break:
        """The same among the ends of lines, which outrank all else and are quick to find."""
        best = Break(high, NO_BREAK)
        at = self.skip_space(high) if low < high else low
        while at > low:
            at -= 1
            if kind_at(self, at) >= LINE_END and (at := self.trim_space(at)) > low:
                rank = self.rank(at)
                if rank >= least and at <= high:
                    best, least = Break(at, rank), rank + 1
                    if rank == PARAGRAPH:
                        break
        return best

    def last_reaching(
        self, low: cython.Py_ssize_t, high: cython.Py_ssize_t, least: cython.int
    ) -> Break:
        while high > low and self.rank(high) < least:
            high -= 1
        return Break(high, self.rank(high) if high > low else NO_BREAK)

    def first_best(
        self, low: cython.Py_ssize_t, high: cython.Py_ssize_t, enough: cython.int
    ) -> Break:
        best = Break(high, NO_BREAK)
        at: cython.Py_ssize_t
        for at in range(low + 1, high + 1):
            rank = self.rank(at)
            if rank > best.rank:
                best = Break(at, rank)
                if rank >= enough:
                    break
        return best
