# cython: infer_types=True
"""Tokens as bytes with their ids, and a hash table from one to the other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import cython
from cython.cimports.isotok.engine.buffers import Buffer, Table, extend
from cython.cimports.isotok.engine.models.vocabulary import (
    Entry,
    entry_for,
    home_of,
    ids_of,
    key_of,
)
from cython.cimports.isotok.engine.native import prefetch, store32
from cython.cimports.isotok.engine.strings import Strings, string_at
from cython.cimports.libc.stdint import uint32_t

from isotok.errors import SpecError


class Vocabulary:
    def __init__(self) -> None:
        self.strings = Strings()
        self.ids = Buffer()
        self.table = Table()
        self.id_limit = self.longest = 0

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
        return 0

    def add_id(self, id: uint32_t) -> cython.int:
        """Gives the last string its id."""
        store32(extend(self.ids, 4), id)
        self.id_limit = max(self.id_limit, id + 1)
        self.longest = max(self.longest, string_at(self.strings, self.strings.count - 1).size)
        return 0

    def index(self) -> cython.int:
        """Builds the table for `id_of`."""
        count = self.strings.count
        self.capacity = 2 * count + 8
        self.table.allocate(self.capacity * cython.sizeof(Entry))
        for number in range(count):
            ahead = string_at(self.strings, min(number + 8, count - 1))
            prefetch(home_of(self, key_of(ahead.data, ahead.size)))
            token = string_at(self.strings, number)
            key = key_of(token.data, token.size)
            entry = entry_for(self, key, token.data, token.size)
            entry[0] = Entry(key, ids_of(self)[number], number)
        return 0

    def has_shared_ids(self) -> cython.bint:
        seen = Table()
        seen.allocate(self.id_limit)
        for number in range(self.strings.count):
            if seen.data[ids_of(self)[number]]:
                return True
            seen.data[ids_of(self)[number]] = 1
        return False
