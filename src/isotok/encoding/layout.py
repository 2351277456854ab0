"""An encoding as a short list of parts, and the reference's rules for cutting and joining them.

A part is a range of the tokens of some source. Truncation, post-processing and padding only move
parts around, so a field costs nothing until it is read, and each rule is written once for all
fields.
"""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any

from isotok.spec import Padding, Record

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

Span = tuple[int, int]
BLANKS = {"tokens": "", "offsets": (0, 0), "word_ids": None}


class Source:
    """Tokens given outright. Subclasses work theirs out when asked."""

    def __init__(self, **columns: list[Any]) -> None:
        self.columns = columns

    def read(self, column: str, start: int, stop: int) -> list[Any]:
        """Returns a new list. The columns are ids, tokens, offsets and word_ids."""
        return self.columns[column][start:stop]


class Repeated(Source):
    def read(self, column: str, start: int, stop: int) -> list[Any]:
        return self.columns[column] * (stop - start)


class Trim(Record):
    """An edit that takes white space off offsets. `first` is the index that keeps a prefix."""

    first: int
    add_prefix_space: bool


class Part:
    __slots__ = (
        "attention_mask",
        "edits",
        "source",
        "special_tokens_mask",
        "start",
        "stop",
        "type_ids",
    )

    def __init__(self, source: Source, length: int, type_id: int, special: int = 0) -> None:
        self.source = source
        self.start = 0
        self.stop = length
        self.type_ids = type_id
        self.special_tokens_mask = special
        self.attention_mask = 1
        self.edits: tuple[Trim | int, ...] = ()  # to the offsets, in order; a number shifts them

    def replace(self, **changes: Any) -> Part:
        part = Part(self.source, self.stop, self.type_ids, self.special_tokens_mask)
        part.start, part.attention_mask, part.edits = self.start, self.attention_mask, self.edits
        for name, value in changes.items():
            setattr(part, name, value)
        return part

    def read(self, field: str) -> list[Any]:
        if field in self.__slots__:
            return [getattr(self, field)] * (self.stop - self.start)
        values = self.source.read(field, self.start, self.stop)
        for edit in self.edits if field == "offsets" else ():
            if isinstance(edit, int):
                values = [(start + edit, end + edit) for start, end in values]
            else:
                from isotok.encoding.trimming import trim_by_tokens

                first = edit.first - self.start
                trim_by_tokens(values, self.read("tokens"), first, edit.add_prefix_space)
        return values


def special_part(ids: Sequence[int], tokens: Sequence[str], type_id: int) -> Part:
    count = len(ids)
    source = Source(
        ids=list(ids), tokens=list(tokens), offsets=[(0, 0)] * count, word_ids=[None] * count
    )
    return Part(source, count, type_id, special=1)


class Layout:
    """Immutable. `overflow` makes the overflowing layouts, and is None if there are none."""

    __slots__ = ("length", "overflow", "parts", "ranges")

    def __init__(
        self,
        parts: Sequence[Part] = (),
        ranges: dict[int, Span] | None = None,
        overflow: Callable[[], list[Layout]] | None = None,
    ) -> None:
        self.parts = parts
        self.ranges = ranges or {}  # of each sequence
        self.overflow = overflow
        self.length = sum([part.stop - part.start for part in parts])

    def read(self, field: str) -> list[Any]:
        if len(self.parts) == 1:
            return self.parts[0].read(field)
        values = []
        for part in self.parts:
            values += part.read(field)
        return values

    def overflowing(self) -> list[Layout]:
        return self.overflow() if self.overflow else []

    def map_overflow(self, change: Callable[[Layout], Layout]) -> Layout:
        overflow = self.overflow
        if overflow is None:
            return self
        return Layout(self.parts, self.ranges, lambda: [change(other) for other in overflow()])

    def with_parts(self, **changes: Any) -> Layout:
        return Layout([part.replace(**changes) for part in self.parts], self.ranges, self.overflow)

    def as_sequence(self, index: int) -> Layout:
        return Layout(self.parts, self.ranges | {index: (0, self.length)}, self.overflow)

    def window(self, start: int, stop: int) -> Layout:
        parts, position = [], 0
        for part in self.parts:
            shift = part.start - position
            position += part.stop - part.start
            first, last = max(part.start, start + shift), min(part.stop, stop + shift)
            if first < last:
                parts.append(part.replace(start=first, stop=last))
        return Layout(parts)

    def truncated(self, limit: int, stride: int, from_end: bool) -> Layout:
        length = self.length
        if limit >= length:
            return self
        if limit == 0:
            return Layout(overflow=lambda: [self])
        check_stride(stride, limit)

        def window(skipped: int) -> Layout:
            if from_end:
                return self.window(length - skipped - limit, length - skipped)
            return self.window(skipped, skipped + limit)

        later = range(limit - stride, length - stride, limit - stride)
        return Layout(window(0).parts, None, lambda: [window(skipped) for skipped in later])

    def padded(self, length: int, padding: Padding) -> Layout:
        layout = self.map_overflow(lambda other: other.padded(length, padding))
        missing = length - self.length
        if missing <= 0:
            return layout
        source = Repeated(
            ids=[padding.pad_id], tokens=[padding.pad_token], offsets=[(0, 0)], word_ids=[None]
        )
        pad = Part(source, missing, padding.pad_type_id, special=1)
        pad.attention_mask = 0
        if padding.direction == "Right":
            return Layout([*self.parts, pad], self.ranges, layout.overflow)
        return Layout([pad, *self.parts], _moved(self.ranges, missing), layout.overflow)


def check_stride(stride: int, limit: int) -> None:
    if stride >= limit:
        raise ValueError(
            f"`stride` ({stride}) must be less than the {limit} tokens that truncation keeps"
            " of this sequence, which does not count special tokens"
        )


def _moved(ranges: dict[int, Span], distance: int) -> dict[int, Span]:
    return {index: (start + distance, stop + distance) for index, (start, stop) in ranges.items()}


def _concatenate(layouts: Iterable[Layout], growing_offsets: bool) -> Layout:
    parts: list[Part] = []
    ranges: dict[int, Span] = {}
    length = shift = 0
    for layout in layouts:
        if shift:
            parts += [part.replace(edits=(*part.edits, shift)) for part in layout.parts]
        else:
            parts += layout.parts
        if layout.ranges:
            ranges |= _moved(layout.ranges, length)
        length += layout.length
        if growing_offsets and layout.length:
            shift += layout.window(layout.length - 1, layout.length).read("offsets")[0][1]
    return Layout(parts, ranges)


def _join(left: Layout, right: Layout, growing_offsets: bool) -> Layout:
    def combinations() -> Iterator[tuple[Layout, Layout]]:
        rights = right.overflowing()
        for other in left.overflowing():
            yield from ((other, each) for each in (right, *rights))
        yield from ((left, each) for each in rights)

    layout = _concatenate((left, right), growing_offsets)
    if left.overflow or right.overflow:
        layout.overflow = lambda: [_join(*pair, growing_offsets) for pair in combinations()]
    return layout


def merge(layouts: Iterable[Layout], growing_offsets: bool = False) -> Layout:
    """Joins layouts end to end. Every combination of their overflows overflows from the result."""
    merged = None
    # Joining a run without overflow in one step keeps a merge of thousands linear and shallow.
    for plain, run in groupby(layouts, lambda layout: layout.overflow is None):
        for layout in [_concatenate(run, growing_offsets)] if plain else run:
            if merged is None:
                merged = layout if plain else _join(Layout(), layout, growing_offsets)
            else:
                merged = _join(merged, layout, growing_offsets)
    return merged or Layout()
