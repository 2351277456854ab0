# cython: infer_types=True
"""`trim_offsets`: takes the white space at either end of a token off its offsets."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.libc.stdint import uint32_t

if TYPE_CHECKING:
    from isotok.api.added_vocabulary import AddedVocabulary
    from isotok.encoding.layout import Span
    from isotok.engine.models.model import Model

# Unicode's White_Space, and the character that byte-level vocabularies write for a space.
SPACES = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000Ġ"
)
# An entry of the table is 0 until needed, then IRREGULAR, or KNOWN | leading << 16 | trailing << 2.
KNOWN = cython.declare(uint32_t, 1)
IRREGULAR = cython.declare(uint32_t, 2)


def leading_spaces(token: str) -> cython.Py_ssize_t:
    return len(token) - len(token.lstrip(SPACES))


def trailing_spaces(token: str) -> cython.Py_ssize_t:
    return len(token) - len(token.rstrip(SPACES))


def trimmed(
    span: Span,
    leading: cython.Py_ssize_t,
    trailing: cython.Py_ssize_t,
    is_first: cython.bint,
    add_prefix_space: cython.bint,
) -> Span:
    start: cython.Py_ssize_t = span[0]
    end: cython.Py_ssize_t = span[1]
    if add_prefix_space and leading == 1 and (is_first or start == 0):
        leading = 0
    if leading:
        start = min(start + leading, end)
    if 0 < trailing <= end:
        return start, max(end - trailing, start)
    return start, span[1]


def trim_by_tokens(
    spans: list[Span],
    tokens: list[str],
    first: cython.Py_ssize_t,
    add_prefix_space: cython.bint,
) -> None:
    """Changes `spans` in place. The token at `first` is the first of its encoding."""
    i: cython.Py_ssize_t
    for i in range(min(len(spans), len(tokens))):
        leading, trailing = leading_spaces(tokens[i]), trailing_spaces(tokens[i])
        if leading or trailing:
            spans[i] = trimmed(spans[i], leading, trailing, i == first, add_prefix_space)


class Trimmer:
    """Trims by id, which is exact for every id that always stands for the same string.

    The others are a Unigram model's unknown id, an id that the vocabulary gives to two strings,
    and an added token that takes in white space or has a second spelling.
    """

    def __init__(self, model: Model, added: AddedVocabulary, unk_id: int | None) -> None:
        self.tokens = list(model.tokens())
        self.irregular = {unk_id}
        if len(self.tokens) - self.tokens.count(None) != model.size:
            self.irregular.update(
                i for token, i in model.vocab().items() if self.tokens[i] != token
            )
        for token_id, text, token, _ in added.patterns():
            self.tokens += [None] * (token_id + 1 - len(self.tokens))
            if token.lstrip or token.rstrip or self.tokens[token_id] not in (None, text):
                self.irregular.add(token_id)
            self.tokens[token_id] = text
        self.table = bytearray(4 * len(self.tokens))

    def measure(self, token_id: uint32_t) -> uint32_t:
        token = self.tokens[token_id]
        if token_id in self.irregular or token is None or len(token) >= 1 << 14:
            return IRREGULAR
        return KNOWN | leading_spaces(token) << 16 | trailing_spaces(token) << 2

    def trim(
        self,
        spans: list[Span],
        ids: bytes,
        starts_encoding: cython.bint,
        add_prefix_space: cython.bint,
    ) -> bool:
        """Changes `spans` in place. Returns False, part way through, at an irregular id."""
        table = cython.cast(cython.pointer[uint32_t], cython.cast(cython.p_char, self.table))
        values = cython.cast(cython.pointer[uint32_t], cython.cast(cython.p_char, ids))
        i: cython.Py_ssize_t
        for i in range(min(len(spans), len(ids) // 4)):
            if values[i] >= len(self.tokens):
                return False
            if not table[values[i]]:
                table[values[i]] = self.measure(values[i])
            entry = table[values[i]]
            if entry == IRREGULAR:
                return False
            if entry != KNOWN:
                leading, trailing = entry >> 16, (entry & 0xFFFF) >> 2
                is_first = starts_encoding and i == 0
                spans[i] = trimmed(spans[i], leading, trailing, is_first, add_prefix_space)
        return True
