# cython: infer_types=True
"""A token's string from its id alone, which spares a second look at the text.

That is exact for every id that always stands for the same string. The irregular ones are a Unigram
model's unknown id, an id that the vocabulary gives to two strings, and an added token that takes in
white space or has a second spelling.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.encoding.token_strings import ADDED, IRREGULAR, MEASURED, MODELS_OWN
from cython.cimports.isotok.encoding.trimming import Margins, margins_of
from cython.cimports.isotok.native.buffers import Table
from cython.cimports.libc.stdint import uint32_t

if TYPE_CHECKING:
    from isotok.engine.models.model import Model
    from isotok.engine.schedule import Added


class TokenStrings:
    def __init__(self, model: Model, added: Added, unknown_id: int | None) -> None:
        self.model_tokens = tokens = model.tokens()
        self.added = {token_id: text for token_id, text, _, _ in added}
        self.id_limit = max(len(tokens), max(self.added, default=-1) + 1)
        self.kinds, self.measured = Table(), Table()
        self.kinds.allocate(self.id_limit)
        self.measured.allocate(4 * self.id_limit)
        token_id: uint32_t
        for token_id, text, token, _ in added:
            own = tokens[token_id] if token_id < len(tokens) else None
            varies = token.lstrip or token.rstrip or own not in (None, text)
            self.kinds.data[token_id] = IRREGULAR if varies else ADDED
        if unknown_id is not None:
            self.kinds.data[cython.cast(uint32_t, unknown_id)] = IRREGULAR
        if model.has_shared_ids:
            for text, token_id in model.vocab().items():
                if tokens[token_id] != text:
                    self.kinds.data[token_id] = IRREGULAR

    def find(self, token_id: uint32_t) -> str | None:
        """None for an irregular id."""
        kind = self.kinds.data[token_id] if token_id < self.id_limit else IRREGULAR
        if kind == MODELS_OWN and token_id < len(self.model_tokens):
            return self.model_tokens[token_id]
        return self.added[token_id] if kind == ADDED else None

    def find_margins(self, token_id: uint32_t, margins: cython.pointer[Margins]) -> cython.bint:
        """Returns False for an irregular id, and for a token too long for the table.

        An entry is 0 until needed, and then `MEASURED | leading << 8 | trailing`. Threads that
        race to fill one write the same value.
        """
        if token_id >= self.id_limit:
            return False
        entry = cython.cast(cython.pointer[uint32_t], self.measured.data) + token_id
        if not entry[0]:
            token = self.find(token_id)
            if token is None or len(token) > 0xFF:
                return False
            found = margins_of(token)
            entry[0] = MEASURED | (found.leading << 8) | found.trailing
        margins[0] = Margins((entry[0] >> 8) & 0xFF, entry[0] & 0xFF)
        return True
