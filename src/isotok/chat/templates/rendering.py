# cython: binding=False, infer_types=True
"""A rendered chat, with who wrote each part of it and for which message."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

import cython
from cython.cimports.isotok.chat.templates.text import (
    AUTHOR,
    GENERATED,
    MESSAGE_SHIFT,
    OWN,
    TRUSTED,
    UNSURE,
    TextWriter,
)

Span = tuple[int, int]
Region = tuple[int, int, int, int, int]
"""A message's index or -1, its text's start and end, and the start and end of what was typed in it.

If nothing was typed, those two are the text's end and its start.
"""


class Rendering:
    """The run from `starts[i]` to `starts[i + 1]` has the origin `origins[i]`."""

    def __init__(self, writer: TextWriter, message_count: int) -> None:
        self.text = writer.text()
        self.starts = [*writer.starts, len(self.text)]
        self.origins = writer.origins
        self.message_count = message_count

    def truncate(self, length: int) -> None:
        runs = bisect_left(self.starts, length)
        self.text, self.origins = self.text[:length], self.origins[:runs]
        self.starts = [*self.starts[:runs], length]

    def authors(self, start: int, end: int) -> set[int]:
        runs = self.origins[bisect_right(self.starts, start) - 1 : bisect_left(self.starts, end)]
        return {origin & AUTHOR for origin in runs}

    def quotes(self, text: str, anywhere: bool) -> bool:
        """Whether something typed starts with `text`, before the first message's own part."""
        for i in range(len(self.origins)):
            origin: cython.int = self.origins[i]
            if not origin & TRUSTED and self.text.startswith(
                text, self.starts[i], self.starts[i + 1]
            ):
                return True
            if origin >> MESSAGE_SHIFT and not anywhere:
                break
        return False

    def own_text(self) -> str:
        """The template's own text, with a NUL in place of anything else."""
        pieces = [self.text[start:end] for start, end in self.spans_where(AUTHOR, OWN)]
        return "\0".join(pieces)

    def own_spans(self) -> list[Span]:
        return self.spans_where(AUTHOR, OWN)

    def typed_spans(self) -> list[Span]:
        return self.spans_where(TRUSTED, 0)

    def unsure_spans(self) -> list[Span]:
        return self.spans_where(AUTHOR, UNSURE)

    def generated_spans(self) -> list[Span]:
        return self.spans_where(GENERATED, GENERATED)

    def spans_where(self, bits: cython.int, value: cython.int) -> list[Span]:
        spans = []
        first = -1
        for i in range(len(self.origins) + 1):
            origin: cython.int = self.origins[i] if i < len(self.origins) else ~value
            if origin & bits == value:
                first = i if first < 0 else first
            elif first >= 0:
                spans.append((self.starts[first], self.starts[i]))
                first = -1
        return spans

    def regions(self) -> list[Region]:
        """The whole text, divided wherever the template moved to another message."""
        regions = []
        count = len(self.origins)
        first = 0
        first_typed = last_typed = -1
        for i in range(count):
            origin: cython.int = self.origins[i]
            if not origin & TRUSTED:
                first_typed, last_typed = i if first_typed < 0 else first_typed, i
            following: cython.int = self.origins[i + 1] if i + 1 < count else -1
            if following >> MESSAGE_SHIFT == origin >> MESSAGE_SHIFT:
                continue
            start, end = self.starts[first], self.starts[i + 1]
            typed_start = end if first_typed < 0 else self.starts[first_typed]
            typed_end = start if first_typed < 0 else self.starts[last_typed + 1]
            regions.append(((origin >> MESSAGE_SHIFT) - 1, start, end, typed_start, typed_end))
            first, first_typed = i + 1, -1
        return regions

    def unquoted_messages(self) -> list[int]:
        """The messages for which the template wrote nothing that the caller typed."""
        quoted: bytearray = bytearray(self.message_count + 1)
        origin: cython.int
        for origin in self.origins:
            if not origin & TRUSTED:
                quoted[origin >> MESSAGE_SHIFT] = 1
        return [i for i in range(self.message_count) if not quoted[i + 1]]
