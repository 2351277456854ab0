# cython: infer_types=True
"""Tokens as bytes with their ids, and a hash table from one to the other."""

from __future__ import annotations

from operator import itemgetter
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.native.buffers import Buffer, Table, append, extend
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import prefetch, store32
from cython.cimports.isotok.native.strings import Strings, append_utf8, string_at, units_in
from cython.cimports.isotok.native.utf8 import write_char
from cython.cimports.isotok.vocab.packing import buffer_from, string_buffers, strings_from
from cython.cimports.isotok.vocab.vocabulary import (
    SHORT_TOKEN,
    Entry,
    ShortText,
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


def vocabulary_of(model: Any, highest_id: cython.size_t) -> Vocabulary:
    """That of a model's record, for an algorithm that takes no id above `highest_id`."""
    vocabulary: Vocabulary = model.packed_vocab()
    if vocabulary.id_limit > highest_id + 1:
        for token, token_id in vocabulary.as_dict().items():
            check_id(token, token_id, highest_id)
    return vocabulary


def check_id(token: object, token_id: Any, highest: int) -> None:
    if type(token_id) is not int or not 0 <= token_id <= highest:
        cause = f"expected an id from 0 to {highest}, not {token_id!r:.40}"
        raise SpecError(f"model.vocab[{token!a:.80}]", cause)


class Vocabulary:
    """Unchanging once filled. It stands for the JSON value that `unpacked` makes on first use.

    What is made on first use is stored only once, so a thread that has it can keep reading it.
    """

    if TYPE_CHECKING:
        capacity: int
        ids_by_token: dict[str, int] | None
        entries: list[list[Any]] | None
        tokens_by_id: list[str | None] | None

    def __init__(self) -> None:
        self.strings = Strings()
        self.ids, self.scores = Buffer(), Buffer()
        self.has_scores = False
        self.table = Table()
        self.id_limit = self.longest = 0
        self.last_json: tuple[object, list[bytes]] = None, []  # its layout, and its parts

    @staticmethod
    def from_ids(ids: Mapping[str, Any]) -> Vocabulary:
        vocabulary = Vocabulary()
        for token, token_id in ids.items():
            if type(token_id) is not int or not 0 <= token_id <= 0xFFFFFF:
                check_id(token, token_id, NO_TOKEN - 1)
            try:
                vocabulary.strings.add(token, 0, -1)
            except (TypeError, ValueError) as error:
                raise SpecError(f"model.vocab[{token!a:.80}]", str(error)) from None
            vocabulary.add_id(token_id)
        vocabulary.index()
        return vocabulary

    @staticmethod
    def from_scores(entries: Iterable[Any]) -> Vocabulary:
        vocabulary = Vocabulary()
        vocabulary.add_scored(entries)
        return vocabulary

    @staticmethod
    def from_buffers(text: bytes, ends: bytes, ids: bytes, scores: bytes) -> Vocabulary:
        """The inverse of `buffers`. Raises ValueError if they do not fit together."""
        vocabulary = Vocabulary()
        vocabulary.strings = strings_from(text, ends)
        count = vocabulary.strings.count
        vocabulary.has_scores = bool(scores)
        if ids is None or len(ids) != 4 * count or (scores and len(scores) != 8 * count):
            raise ValueError("the tokens, ids and scores differ in number")
        vocabulary.ids, vocabulary.scores = buffer_from(ids), buffer_from(scores or b"")
        for number in range(count):
            token_id = ids_of(vocabulary)[number]
            if token_id == NO_TOKEN or (vocabulary.has_scores and token_id != number):
                raise ValueError(f"token {number} cannot have the id {token_id}")
            vocabulary.id_limit = max(vocabulary.id_limit, token_id + 1)
            vocabulary.longest = max(vocabulary.longest, string_at(vocabulary.strings, number).size)
        if not vocabulary.has_scores and not vocabulary.index():
            raise ValueError("the vocabulary has a token twice")
        return vocabulary

    def buffers(self) -> tuple[bytes, bytes, bytes, bytes]:
        """In the order of ids: the tokens' two buffers, the uint32 ids, and any double scores."""
        ordered: Vocabulary = self.in_id_order()
        text, ends = string_buffers(ordered.strings)
        return text, ends, ordered.ids.to_bytes(), ordered.scores.to_bytes()

    def in_id_order(self) -> Vocabulary:
        ids = ids_of(self)
        for number in range(1, self.strings.count):
            if ids[number] < ids[number - 1]:
                return Vocabulary.from_ids(dict(sorted(self.as_dict().items(), key=itemgetter(1))))
        return self

    def add_scored(self, entries: Iterable[Any]) -> cython.int:
        """Takes a Unigram's pieces, each with its score."""
        self.has_scores = True
        for entry in entries:
            index = self.strings.count
            try:
                is_pair = isinstance(entry, (list, tuple)) and len(entry) == 2
                if not is_pair or type(entry[1]) is bool or not isinstance(entry[1], (float, int)):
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
        self.table.allocate((2 * count + 8) * cython.sizeof(Entry))
        self.capacity = 2 * count + 8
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
        with cython.critical_section(self):
            if not self.capacity:  # a Unigram encodes without the table
                self.index()
        if len(token) > SHORT_TOKEN:
            text = Buffer()
            is_text = append_utf8(self.strings.kernel, text, units_in(token, 0, -1))
            return id_of(self, text.data, text.size) if is_text else NO_TOKEN
        short = cython.declare(ShortText)
        size: cython.size_t = 0
        for char in token:  # a surrogate gives bytes that no token has
            size += write_char(short + size, ord(char))
        return id_of(self, short, size)

    def has_shared_ids(self) -> cython.bint:
        seen = Table()
        seen.allocate(self.id_limit)
        for number in range(self.strings.count):
            if seen.data[ids_of(self)[number]]:
                return True
            seen.data[ids_of(self)[number]] = 1
        return False

    def as_dict(self) -> dict[str, int]:
        if self.ids_by_token is None:
            ids = {}
            for number in range(self.strings.count):
                ids[self.strings.text(number)] = ids_of(self)[number]
            with cython.critical_section(self):
                if self.ids_by_token is None:
                    self.ids_by_token = ids
        return self.ids_by_token

    def by_id(self) -> list[str | None]:
        if self.tokens_by_id is None:
            tokens: list[str | None] = [None] * self.id_limit
            for number in range(self.strings.count):
                tokens[ids_of(self)[number]] = self.strings.text(number)
            with cython.critical_section(self):
                if self.tokens_by_id is None:
                    self.tokens_by_id = tokens
        return self.tokens_by_id

    def unpacked(self) -> dict[str, int] | list[list[Any]]:
        if not self.has_scores:
            return self.as_dict()
        if self.entries is None:
            scores = cython.cast(cython.pointer[cython.double], self.scores.data)
            entries = [[self.strings.text(i), scores[i]] for i in range(self.strings.count)]
            with cython.critical_section(self):
                if self.entries is None:
                    self.entries = entries
        return self.entries

    def __len__(self) -> int:
        return self.strings.count

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Vocabulary) and (self is other or self.buffers() == other.buffers()):
            return True
        return self.unpacked() == (other.unpacked() if isinstance(other, Vocabulary) else other)

    def __repr__(self) -> str:
        return repr(self.unpacked()) if self.strings.count <= 500 else f"<{len(self)} tokens>"
