# cython: infer_types=True
"""Tokens as bytes with their ids, and a hash table from one to the other."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.engine.steps.text import NO_TOKEN
from cython.cimports.isotok.native.buffers import Buffer, Table, append, extend
from cython.cimports.isotok.native.simd import prefetch, store32
from cython.cimports.isotok.native.strings import Strings, append_utf8, string_at, units_in
from cython.cimports.isotok.vocab.vocabulary import (
    Entry,
    entry_for,
    home_of,
    id_of,
    ids_of,
    key_of,
)
from cython.cimports.libc.stdint import uint32_t

from isotok.errors import SpecError

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from isotok.spec import models


def vocabulary_of(
    spec: models.BPE | models.WordPiece | models.WordLevel, highest_id: cython.size_t
) -> Vocabulary:
    """The one that was read from the file, or else one made from the dict."""
    vocabulary = spec.packed_vocab()
    if vocabulary is None or cython.cast(Vocabulary, vocabulary).id_limit > highest_id + 1:
        vocabulary = Vocabulary()
        cython.cast(Vocabulary, vocabulary).add_all(spec.vocab, highest_id)
    return vocabulary


class Vocabulary:
    """Unchanging once filled. It stands for the JSON value that `unpacked` makes on first use."""

    def __init__(self) -> None:
        self.strings = Strings()
        self.ids, self.scores = Buffer(), Buffer()
        self.table = Table()
        self.id_limit = self.longest = 0
        self.ids_by_token: dict[str, int] = {}
        self.entries: list[list[Any]] = []

    def add_all(self, tokens: Mapping[str, Any], highest_id: cython.size_t) -> cython.int:
        highest: object = highest_id
        for token, token_id in tokens.items():
            try:
                if type(token_id) is not int or not 0 <= token_id <= cython.cast(int, highest):
                    raise ValueError(f"expected an id from 0 to {highest}, not {token_id!r:.40}")
                self.strings.add(token, 0, -1)
            except (TypeError, ValueError) as error:
                raise SpecError(f"model.vocab[{token!a:.80}]", str(error)) from None
            self.add_id(token_id)
        self.index()
        return 0

    def add_scored(self, entries: Iterable[Any]) -> cython.int:
        """Takes a Unigram's pieces, each with its score."""
        for entry in entries:
            index = self.strings.count
            try:
                is_pair = isinstance(entry, (list, tuple)) and len(entry) == 2
                if not is_pair or type(entry[1]) not in (float, int):
                    raise ValueError(f"expected a piece and its score, not {entry!a:.80}")
                score: cython.double = entry[1]
                self.strings.add(entry[0], 0, -1)
            except (TypeError, ValueError, OverflowError) as error:
                raise SpecError(f"model.vocab[{index}]", str(error)) from None
            self.add_id(index)
            append(self.scores, cython.address(score), 8)
        return 0

    def add_id(self, id: uint32_t) -> cython.int:
        """Gives the last string its id."""
        store32(extend(self.ids, 4), id)
        self.id_limit = max(self.id_limit, id + 1)
        self.longest = max(self.longest, string_at(self.strings, self.strings.count - 1).size)
        return 0

    def index(self) -> cython.bint:
        """Builds the table for `id_of`. Returns whether all tokens differ."""
        all_differ: cython.bint = True
        count = self.strings.count
        self.capacity = 2 * count + 8
        self.table.allocate(self.capacity * cython.sizeof(Entry))
        for number in range(count):
            ahead = string_at(self.strings, min(number + 8, count - 1))
            prefetch(home_of(self, key_of(ahead.data, ahead.size)))
            token = string_at(self.strings, number)
            key = key_of(token.data, token.size)
            entry = entry_for(self, key, token.data, token.size)
            all_differ &= not entry.key
            entry[0] = Entry(key, ids_of(self)[number], number)
        return all_differ

    def find(self, token: str) -> uint32_t:
        if self.ids_by_token or not self.capacity:
            return self.as_dict().get(token, NO_TOKEN)
        text = Buffer()
        if not append_utf8(self.strings.kernel, text, units_in(token, 0, -1)):
            return NO_TOKEN
        return id_of(self, text.data, text.size)

    def has_shared_ids(self) -> cython.bint:
        seen = Table()
        seen.allocate(self.id_limit)
        for number in range(self.strings.count):
            if seen.data[ids_of(self)[number]]:
                return True
            seen.data[ids_of(self)[number]] = 1
        return False

    def has_scores(self) -> bool:
        return self.scores.size > 0

    def as_dict(self) -> dict[str, int]:
        if not self.ids_by_token:
            ids = {}
            for number in range(self.strings.count):
                ids[self.strings.text(number)] = ids_of(self)[number]
            self.ids_by_token = ids
        return self.ids_by_token

    def by_id(self) -> list[str | None]:
        tokens: list[str | None] = [None] * self.id_limit
        for number in range(self.strings.count):
            tokens[ids_of(self)[number]] = self.strings.text(number)
        return tokens

    def unpacked(self) -> dict[str, int] | list[list[Any]]:
        if not self.scores.size:
            return self.as_dict()
        if not self.entries:
            scores = cython.cast(cython.pointer[cython.double], self.scores.data)
            self.entries = [[self.strings.text(i), scores[i]] for i in range(self.strings.count)]
        return self.entries

    def __len__(self) -> int:
        return self.strings.count

    def __eq__(self, other: object) -> bool:
        return self.unpacked() == (other.unpacked() if isinstance(other, Vocabulary) else other)

    def __repr__(self) -> str:
        return repr(self.unpacked()) if self.strings.count <= 500 else f"<{len(self)} tokens>"
