# cython: infer_types=True
"""Steps that act on the ends of a piece."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.chars import CharTable, value_of
from cython.cimports.isotok.engine.steps.rewriter import Edit, Rewriter, keep, replace, substitute
from cython.cimports.isotok.engine.steps.separation import Separation
from cython.cimports.isotok.engine.steps.text import Span, Text, pieces_of, span_at
from cython.cimports.isotok.native.strings import utf8_buffer
from cython.cimports.isotok.native.utf8 import char_width, previous_char, read_char


def is_continued(text: Text) -> cython.bint:
    return text.continues and text.piece == pieces_of(text)


def skip_forward(
    chars: CharTable, text: Text, at: cython.size_t, end: cython.size_t
) -> cython.size_t:
    while at < end and value_of(chars, read_char(text.data + at).code):
        at += char_width(text.data[at])
    return at


def skip_backward(
    chars: CharTable, text: Text, start: cython.size_t, at: cython.size_t
) -> cython.size_t:
    while at > start and value_of(chars, read_char(text.data + previous_char(text.data, at)).code):
        at = previous_char(text.data, at)
    return at


class Prepend(Rewriter):
    """Adds a prefix to each piece that does not start with one of up to two characters."""

    def __init__(self, prefix: str, unless: str = "", only_first: bool = False) -> None:
        super().__init__(positional=False)
        self.prefix = utf8_buffer(prefix)
        self.is_empty = not prefix
        self.unless = unless
        self.only_first = only_first
        surrogate = "\ud800"  # which no text holds
        self.unless_one, self.unless_other = map(ord, (unless + 2 * surrogate)[:2])

    def rewrite(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        first = read_char(text.data + start)
        origin = text.piece.origin.start
        if first.code in (self.unless_one, self.unless_other) or is_continued(text):
            return 0
        if self.only_first and (origin or text.continues):
            return 0
        if self.is_empty:  # the reference then takes the first character for a new one
            nowhere = Span(origin, origin)
            return replace(
                text, edit, start, start + first.width, text.data + start, first.width, nowhere
            )
        return replace(
            text, edit, start, start, self.prefix.data, self.prefix.size, span_at(text, start)
        )

    def knows_start(self) -> bool:
        return self.only_first

    def separation(self) -> Separation | None:
        return Separation()


class Strip(Rewriter):
    def __init__(self, spaces: CharTable, left: bool, right: bool) -> None:
        super().__init__(positional=True)
        self.spaces, self.left, self.right = spaces, left, right

    def rewrite(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        first = start
        if self.left and not is_continued(text):
            first = skip_forward(self.spaces, text, start, end)
        last = skip_backward(self.spaces, text, first, end) if self.right else end
        while start < first:
            width = char_width(text.data[start])
            substitute(text, edit, start, start + width, text.data, 0)
            start += width
        if last < end:
            keep(text, edit, last)
            edit.read = end
        return 0

    def separation(self) -> Separation | None:
        return Separation(not_before=self.spaces)
