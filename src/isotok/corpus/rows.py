"""Rows of tokens on their way to the output."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Rows(NamedTuple):
    ids: NDArray[Any]
    lengths: NDArray[np.int64]
    # For conversations, a byte for each token.
    mask: NDArray[np.uint8] | None = None
    # A list for each row: its kept values, or once packed the lengths of what it holds.
    extras: list[list[Any]] | None = None
    # Whether the last row goes on in the first of the next Rows.
    is_open: bool = False

    @property
    def ended(self) -> int:
        return len(self.lengths) - self.is_open

    def cut(self, count: int) -> tuple[Rows, Rows]:
        """The first `count` rows, and the others."""
        tokens = int(self.lengths[:count].sum())
        has_rest = count < len(self.lengths)
        return (
            self._part(slice(count), slice(tokens), self.is_open and not has_rest),
            self._part(slice(count, None), slice(tokens, None), self.is_open and has_rest),
        )

    def _part(self, rows: slice, tokens: slice, is_open: bool) -> Rows:
        mask = None if self.mask is None else self.mask[tokens]
        extras = None if self.extras is None else self.extras[rows]
        return Rows(self.ids[tokens], self.lengths[rows], mask, extras, is_open)

    def pick(self, numbers: NDArray[np.intp]) -> Rows:
        """Those rows, in that order."""
        ends = np.cumsum(self.lengths)[numbers]
        lengths = self.lengths[numbers]
        spans = list(map(slice, (ends - lengths).tolist(), ends.tolist()))

        def gathered(values: NDArray[Any]) -> NDArray[Any]:
            return np.frombuffer(b"".join(map(values.data.__getitem__, spans)), values.dtype)

        mask = None if self.mask is None else gathered(self.mask)
        extras = self.extras and [self.extras[number] for number in numbers.tolist()]
        return Rows(gathered(self.ids), lengths, mask, extras)


def join_rows(parts: Sequence[Rows]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    lasts = np.cumsum([len(part.lengths) for part in parts[:-1]]) - 1
    ends = np.cumsum(np.concatenate([part.lengths for part in parts]))
    ends = np.delete(ends, lasts[[part.is_open for part in parts[:-1]]])
    masks = [part.mask for part in parts if part.mask is not None]
    extras = [part.extras for part in parts if part.extras is not None]
    return Rows(
        np.concatenate([part.ids for part in parts]),
        np.diff(ends, prepend=0),
        np.concatenate(masks) if masks else None,
        list(chain.from_iterable(extras)) if extras else None,
        parts[-1].is_open,
    )


class HeldRows:
    """Rows that wait until there are enough. They are joined only then."""

    def __init__(self) -> None:
        self.parts: list[Rows] = []
        self.tokens = self.ended = 0

    def add(self, rows: Rows) -> None:
        if len(rows.lengths):
            self.parts.append(rows)
            self.tokens += len(rows.ids)
            self.ended += rows.ended

    def joined(self) -> Rows | None:
        if not self.parts:
            return None
        self.parts = [join_rows(self.parts)]
        return self.parts[0]

    def take(self) -> Rows | None:
        rows = self.joined()
        self.parts, self.tokens, self.ended = [], 0, 0
        return rows
