# cython: infer_types=True
"""What all steps have in common."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.steps.text import Piece, Text, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import append, swap, unimplemented
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.results.lists import list_items

if TYPE_CHECKING:
    from isotok.engine.steps.separation import Separation


class Step:
    """Acts on each piece of a text that is not an added token."""

    def apply(self, text: Text) -> cython.int:
        return unimplemented()

    def knows_start(self) -> bool:
        """Whether it treats the first piece of a text unlike one that follows an added token."""
        return False

    def separation(self) -> Separation | None:
        """Where it lets a long text be divided, if anywhere."""
        return None


class Splitter(Step):
    def apply(self, text: Text) -> cython.int:
        text.new_pieces.size = 0
        for i in range(piece_count(text)):
            piece = text.piece = pieces_of(text) + i
            if piece.token == NO_TOKEN:
                self.split(text, piece.start, piece.end)
            else:
                append(text.new_pieces, piece, cython.sizeof(Piece))
        swap(text.pieces, text.new_pieces)
        return 0

    def split(self, text: Text, start: cython.size_t, end: cython.size_t) -> cython.int:
        """Calls `add_piece` for each part of one piece."""
        return unimplemented()


class Chain:
    """Steps in a row, to be run without the GIL."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps = tuple(steps)
        self.items = list_items(self.steps)
        self.count = len(self.steps)
