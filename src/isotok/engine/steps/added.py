# cython: infer_types=True
"""Splits added tokens out of a text: the leftmost, then the longest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.steps.added import MATCH_ALL as MATCH_ALL
from cython.cimports.isotok.engine.steps.added import MATCH_NON_SPECIAL as MATCH_NON_SPECIAL
from cython.cimports.isotok.engine.steps.added import MATCH_NONE as MATCH_NONE
from cython.cimports.isotok.engine.steps.added import Added
from cython.cimports.isotok.engine.steps.chars import CharTable, value_of
from cython.cimports.isotok.engine.steps.edges import skip_backward, skip_forward
from cython.cimports.isotok.engine.steps.separation import Separation
from cython.cimports.isotok.engine.steps.step import Splitter
from cython.cimports.isotok.engine.steps.text import Text, add_piece
from cython.cimports.isotok.native.buffers import Buffer, append, extend, refuse
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.key_search import KeySearch, Match
from cython.cimports.isotok.native.strings import Strings
from cython.cimports.isotok.native.utf8 import previous_char, read_char

from isotok.engine.steps.chars import named_chars, ranges_of_edges, ranges_of_points
from isotok.unicode import char_set

if TYPE_CHECKING:
    from isotok.spec import AddedToken

NO_CHARS = CharTable(())


def copy_of(strings: Strings) -> Strings:
    copy = Strings()
    copy.ends.size, copy.count = 0, strings.count
    append(copy.ends, strings.ends.data, strings.ends.size)
    append(copy.bytes, strings.bytes.data, strings.bytes.size)
    return copy


class AddedTokens(Splitter):
    def __init__(
        self,
        tokens: Sequence[tuple[int, str, AddedToken, bool]],
        earlier: AddedTokens | None = None,
    ) -> None:
        """Each is its id, the text to match, its options and whether it is special.

        They may come after those of an `earlier` step. As more may well follow before any text
        holds one, they are then not indexed until that happens.
        """
        keys, self.tokens = Strings(), Buffer()
        self.patterns: list[str] = []
        self.spaces = self.word_chars = NO_CHARS
        if earlier is not None:
            keys = copy_of(earlier.search.keys)
            append(self.tokens, earlier.tokens.data, earlier.tokens.size)
            self.patterns += earlier.patterns
            self.spaces, self.word_chars = earlier.spaces, earlier.word_chars
        for token_id, pattern, token, is_special in tokens:
            if not pattern:
                continue
            self.patterns.append(pattern)
            keys.add(pattern, 0, -1)
            added = cython.cast(cython.pointer[Added], extend(self.tokens, cython.sizeof(Added)))
            added[0] = Added(token_id, is_special, token.single_word, token.lstrip, token.rstrip)
            if added.lstrip or added.rstrip:
                self.spaces = named_chars("rust_space")
            if added.single_word:
                self.word_chars = named_chars("rust_word")
        self.search: KeySearch = KeySearch(keys)
        if earlier is None:
            self.search.index()

    def split(self, text: Text, start: cython.size_t, end: cython.size_t) -> cython.int:
        text.scratch.size = 0
        if text.matching != MATCH_NONE:
            self.search.find_all(text.data, start, end, text.scratch)
        matches = cython.cast(cython.pointer[Match], text.scratch.data)
        covered = start
        # A match that is turned down is used up all the same.
        for i in range(text.scratch.size // cython.sizeof(Match)):
            first: cython.size_t = matches[i].start
            last: cython.size_t = matches[i].end
            added = cython.cast(cython.pointer[Added], self.tokens.data) + matches[i].key
            if added.is_special and text.matching == MATCH_NON_SPECIAL:
                continue
            if added.single_word and self.touches_word(text, start, first, last, end):
                continue
            if added.lstrip:
                first = skip_backward(self.spaces, text, covered, max(first, covered))
            if added.rstrip:
                last = skip_forward(self.spaces, text, last, end)
            if first > last:
                refuse(b"an added token with lstrip lies in spaces that the one before it stripped")
            text.is_writable &= first >= covered
            add_piece(text, covered, first, NO_TOKEN)
            add_piece(text, first, last, added.id)
            covered = last
        return add_piece(text, covered, end, NO_TOKEN)

    def touches_word(
        self,
        text: Text,
        start: cython.size_t,
        first: cython.size_t,
        last: cython.size_t,
        end: cython.size_t,
    ) -> cython.bint:
        if last < end and value_of(self.word_chars, read_char(text.data + last).code):
            return True
        if first == start:
            return False
        before = read_char(text.data + previous_char(text.data, first))
        return value_of(self.word_chars, before.code) != 0

    def separation(self) -> Separation | None:
        firsts = {ord(key[0]): 1 for key in self.patterns}
        lasts = ranges_of_points({ord(key[len(key) - 1]): 1 for key in self.patterns})
        if self.spaces is not NO_CHARS:
            lasts += ranges_of_edges(char_set("rust_space").edges, 1)
        pairs = {key[i : i + 2] for key in self.patterns for i in range(len(key) - 1)}
        return Separation(CharTable(lasts), CharTable(ranges_of_points(firsts)), pairs)
