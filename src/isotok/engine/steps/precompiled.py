# cython: infer_types=True
"""The reference's reading of a SentencePiece map, which goes by grapheme clusters.

A character that is not `active` has no rule, and shares a cluster only with an active one. So the
clusters are found from each active character, starting one character earlier.
"""

from __future__ import annotations

from itertools import chain

import cython
from cython.cimports.isotok.engine.steps.chars import CharTable, next_marked
from cython.cimports.isotok.engine.steps.charsmap import Charsmap
from cython.cimports.isotok.engine.steps.graphemes import grapheme_end, may_join
from cython.cimports.isotok.engine.steps.rewriter import (
    Edit,
    Rewriter,
    absorb,
    emit,
    keep,
    overwrite,
)
from cython.cimports.isotok.engine.steps.separation import Separation
from cython.cimports.isotok.engine.steps.text import Text
from cython.cimports.isotok.native.strings import Slice
from cython.cimports.isotok.native.utf8 import char_width, count_chars, previous_char, read_char

from isotok.engine.steps.chars import ranges_of_edges, ranges_of_starts
from isotok.unicode import char_values


class Precompiled(Rewriter):
    def __init__(self, blob: bytes) -> None:
        super().__init__(positional=True)
        self.rules = Charsmap(blob)
        starts, kinds = char_values("grapheme")
        self.kinds = CharTable(ranges_of_starts(starts, kinds))
        joins = kinds.translate(bytes([may_join(kind) for kind in range(256)]))
        ruled = ranges_of_edges(self.rules.ruled_edges(), 1)
        self.active = CharTable(chain(ranges_of_starts(starts, joins), ruled))

    def rewrite(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        at = start
        while True:
            marked = next_marked(self.active, text.data, at, end)
            if marked == end:
                return 0
            if marked > at:
                at = previous_char(text.data, marked)
            stop = grapheme_end(self.kinds, text.data, at, end)
            is_single: cython.bint = at + char_width(text.data[at]) == stop
            if not is_single and stop - at < 6 and self.apply_rule(text, edit, at, stop):
                at = stop
            while at < stop:
                width = char_width(text.data[at])
                self.apply_rule(text, edit, at, at + width)
                at += width

    def apply_rule(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.bint:
        """Replaces all of a range by the rule for its shortest prefix, if there is one."""
        output = cython.declare(Slice)
        if not self.rules.find(text.data + start, end - start, False, cython.address(output)):
            return False
        if overwrite(text, start, end, output.data, output.size):
            return True
        keep(text, edit, start)
        edit.read = end
        unpaired: cython.size_t = count_chars(text.data + start, end - start)
        at: cython.size_t = 0
        while at < output.size:
            char = read_char(output.data + at)
            emit(text, edit, char.code, not unpaired)
            unpaired -= unpaired > 0
            at += char.width
        if unpaired:
            absorb(text, edit, unpaired)
        return True

    def separation(self) -> Separation | None:
        return Separation(self.active, self.active)
