# cython: infer_types=True
"""Splits added tokens out as llama.cpp does: all of the longest one first, then of the next.

With the tokens `ab` and `bcd`, the reference finds `ab` in "abcd", and llama.cpp finds `bcd`.

Every occurrence starts inside one of the reference's matches, or it would be one. Each place there
offers its longest token to a queue. One whose turn comes when it is partly taken gives way to the
longest that still fits, which has a later turn.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.models.bpe.queue import Candidate, pop, push
from cython.cimports.isotok.engine.steps.added import (
    MATCH_NON_SPECIAL,
    MATCH_NONE,
    Added,
    AddedTokens,
)
from cython.cimports.isotok.engine.steps.text import Text, add_piece
from cython.cimports.isotok.native.buffers import Buffer, extend, reserve
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.key_search import Match
from cython.cimports.isotok.native.simd import store32
from cython.cimports.isotok.native.strings import Strings
from cython.cimports.isotok.native.trie import Trie, from_root, longest_key
from cython.cimports.isotok.native.utf8 import is_continuation, previous_char
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset

if TYPE_CHECKING:
    from collections.abc import Sequence

    from isotok.spec import AddedToken


def is_space(byte: cython.uchar) -> cython.bint:
    return byte == 0x20 or 0x09 <= byte <= 0x0D


class LongestFirst(AddedTokens):
    def __init__(self, tokens: Sequence[tuple[int, str, AddedToken, bool]]) -> None:
        # llama.cpp leaves the order of equally long tokens to its sort. Here it is that of the ids.
        by_turn = sorted([(-len(entry[1].encode()), entry[0], entry) for entry in tokens])
        super().__init__([entry for _, _, entry in by_turn])
        keys, turns = Strings(), Buffer()
        for pattern in self.patterns:
            store32(extend(turns, 4), keys.count)
            keys.add(pattern, 0, -1)
        self.keys = Trie()
        self.keys.build(keys, cython.cast(cython.pointer[uint32_t], turns.data), cython.NULL)

    def split(self, text: Text, start: cython.size_t, end: cython.size_t) -> cython.int:
        """A splitter has no use for `new_bytes` and `new_spans`: they hold queue and owners."""
        text.scratch.size = text.new_bytes.size = text.new_spans.size = 0
        if text.matching != MATCH_NONE:
            self.search.find_all(text.data, start, end, text.scratch)
        matches = cython.cast(cython.pointer[Match], text.scratch.data)
        for i in range(text.scratch.size // cython.sizeof(Match)):
            for at in range(matches[i].start, matches[i].end):
                if not is_continuation(text.data[at]):
                    self.offer(text, at, end)
        if not text.new_bytes.size:
            return add_piece(text, start, end, NO_TOKEN)
        # For each byte, zero or else one more than the place of the token that has taken it.
        owners = cython.cast(cython.pointer[uint32_t], reserve(text.new_spans, 4 * (end - start)))
        memset(owners, 0, 4 * (end - start))
        text.scratch.size = 0
        ids = cython.cast(cython.pointer[uint32_t], reserve(text.scratch, 4 * (end - start)))
        while text.new_bytes.size:
            self.claim(text, owners - start, start, end)
        first: cython.size_t = start
        for at in range(start + 1, end + 1):
            owner = owners[first - start]
            if at == end or owners[at - start] != owner:
                add_piece(text, first, at, ids[owner - 1 - start] if owner else NO_TOKEN)
                first = at
        return 0

    def offer(self, text: Text, at: cython.size_t, end: cython.size_t) -> cython.int:
        tokens = cython.cast(cython.pointer[Added], self.tokens.data)
        while True:
            found = longest_key(self.keys, from_root(), text.data, at, end)
            if found.end == at:
                return 0
            if text.matching != MATCH_NON_SPECIAL or not tokens[found.value].is_special:
                order = cython.cast(uint64_t, found.value) << 32 | at
                return push(text.new_bytes, Candidate(order, found.end))
            end = previous_char(text.data, found.end)

    def claim(
        self, text: Text, owners: cython.pointer[uint32_t], start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        """Gives the next token its bytes, and puts its id at its place in `scratch`."""
        top = pop(text.new_bytes)
        place: cython.size_t = cython.cast(uint32_t, top.order)
        first, last = place, place
        while last < top.result and not owners[last]:
            last += 1
        if last < top.result:
            return self.offer(text, place, last)
        added = cython.cast(cython.pointer[Added], self.tokens.data) + (top.order >> 32)
        while added.lstrip and first > start and is_space(text.data[first - 1]):
            if owners[first - 1]:
                break
            first -= 1
        while added.rstrip and last < end and is_space(text.data[last]) and not owners[last]:
            last += 1
        for at in range(first, last):
            owners[at] = place + 1
        cython.cast(cython.pointer[uint32_t], text.scratch.data)[place - start] = added.id
        return 0
