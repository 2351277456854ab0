"""From tokens to words, characters and sequences and back, and a layout as plain data."""

from __future__ import annotations

from itertools import groupby
from typing import Any, SupportsIndex

from isotok.api.options import unsigned
from isotok.encoding.layout import Layout, Part, Source, Span

_COLUMNS = ("ids", "tokens", "offsets", "word_ids")
_UNIFORM = ("type_ids", "special_tokens_mask", "attention_mask")


class Lookups:
    """Keeps the columns that it reads, so that a loop over all tokens takes linear time."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.columns: dict[str, list[Any]] = {}

    def _column(self, name: str) -> list[Any]:
        if name not in self.columns:
            self.columns[name] = self.layout.read(name)
        return self.columns[name]

    def _range(self, sequence: SupportsIndex) -> Span:
        whole = (0, self.layout.length)
        return self.layout.ranges.get(unsigned("sequence_index", sequence), whole)

    def sequence_ids(self) -> list[int | None]:
        ids: list[int | None] = [None] * self.layout.length
        for sequence in range(len(self.layout.ranges) or 1):
            start, stop = self._range(sequence)
            ids[start:stop] = [sequence] * (stop - start)
        return ids

    def token_to_sequence(self, token: int) -> int | None:
        if not self.layout.ranges:
            return 0 if token <= self.layout.length else None  # the reference allows one too many
        ranges = self.layout.ranges.items()
        return next((index for index, (start, stop) in ranges if start <= token < stop), None)

    def token_to_chars(self, token: int) -> Span | None:
        span: Span | None = self._token_field("offsets", token)
        return span

    def token_to_word(self, token: int) -> int | None:
        word: int | None = self._token_field("word_ids", token)
        return word

    def _token_field(self, name: str, token: int) -> Any:
        if token >= self.layout.length or self.token_to_sequence(token) is None:
            return None
        return self._column(name)[token]

    def word_to_tokens(self, word: int, sequence: SupportsIndex) -> Span | None:
        words, found = self._column("word_ids"), []
        for token in range(*self._range(sequence)):
            if words[token] == word:
                found.append(token)
            elif words[token] is not None and words[token] > word:
                break
        return (found[0], found[-1] + 1) if found else None

    def word_to_chars(self, word: int, sequence: SupportsIndex) -> Span | None:
        tokens, offsets = self.word_to_tokens(word, sequence), self._column("offsets")
        return None if tokens is None else (offsets[tokens[0]][0], offsets[tokens[1] - 1][1])

    def char_to_token(self, position: int, sequence: SupportsIndex) -> int | None:
        offsets = self._column("offsets")
        for token in range(*self._range(sequence)):
            start, end = offsets[token]
            if start <= position < end:
                return token
        return None

    def char_to_word(self, position: int, sequence: SupportsIndex) -> int | None:
        token = self.char_to_token(position, sequence)
        return None if token is None else self.token_to_word(token)


def to_data(layout: Layout) -> dict[str, Any]:
    """Reads every field, so that the result needs no tokenizer."""
    data: dict[str, Any] = {name: layout.read(name) for name in _COLUMNS + _UNIFORM}
    return data | {"ranges": layout.ranges, "overflow": list(map(to_data, layout.overflowing()))}


def from_data(data: dict[str, Any]) -> Layout:
    whole = Part(Source(**{name: data[name] for name in _COLUMNS}), 0, 0)
    parts, start = [], 0
    for values, run in groupby(zip(*(data[name] for name in _UNIFORM), strict=True)):
        stop = start + sum(1 for _ in run)
        uniform = dict(zip(_UNIFORM, values, strict=True))
        parts.append(whole.replace(start=start, stop=stop, **uniform))
        start = stop
    overflow = list(map(from_data, data["overflow"]))
    return Layout(parts, data["ranges"], overflow.copy if overflow else None)
