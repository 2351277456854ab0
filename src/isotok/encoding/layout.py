# cython: infer_types=True
"""Runs with their sequences and overflow, and the reference's rules to cut and join them."""

from __future__ import annotations

import sys
from itertools import groupby
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.encoding.runs import (
    ATTENTION_MASK,
    SPECIAL_TOKENS_MASK,
    TYPE_IDS,
    Run,
    Runs,
    Trim,
)
from cython.cimports.libc.stdint import uint32_t

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    Ranges = dict[int, tuple[int, int]]

MAX_LENGTH = sys.maxsize >> 4  # more tokens than fit in memory, and safe to add up


class Layout(Runs):
    """Immutable. `ranges` has the tokens of each sequence.

    `overflow` makes the overflowing layouts, and is None if there are none.
    """

    if TYPE_CHECKING:
        index: Any  # what the lookups have worked out

    def __init__(
        self,
        runs: Sequence[Run] = (),
        ranges: Ranges | None = None,
        overflow: Callable[[], list[Layout]] | None = None,
    ) -> None:
        self.runs = tuple(runs)
        self.ranges = ranges or {}
        self.overflow = overflow
        run: Run
        for run in self.runs:
            self.length += run.count
            if self.length > 2 * MAX_LENGTH:
                raise MemoryError

    def overflowing(self) -> list[Layout]:
        return self.overflow() if self.overflow else []

    def map_overflow(self, change: Callable[[Layout], Layout]) -> Layout:
        overflow = self.overflow
        if overflow is None:
            return self
        return Layout(self.runs, self.ranges, lambda: [change(other) for other in overflow()])

    def without_overflow(self) -> Layout:
        return Layout(self.runs, self.ranges)

    def copied_runs(self) -> list[Run]:
        return [cython.cast(Run, run).copy() for run in self.runs]

    def with_runs(self, runs: list[Run]) -> Layout:
        return Layout(runs, self.ranges, self.overflow)

    def with_type_id(self, type_id: uint32_t) -> Layout:
        run: Run
        runs = self.copied_runs()
        for run in runs:
            run.values[TYPE_IDS] = type_id
        return self.with_runs(runs)

    def as_sequence(self, index: Any) -> Layout:
        return Layout(self.runs, {**self.ranges, index: (0, self.length)}, self.overflow)

    def enclosed(self, before: list[Run], after: Run, index: int) -> Layout:
        """As sequence `index` between special tokens, with plain masks and the same overflow."""
        run: Run
        runs = self.copied_runs()
        for run in runs:
            run.values[SPECIAL_TOKENS_MASK], run.values[ATTENTION_MASK] = 0, 1
        ranges = {index: (len(before), len(before) + self.length)}
        return Layout([*before, *runs, after], ranges, self.overflow)

    def trimmed(self, add_prefix_space: cython.bint) -> Layout:
        run: Run
        runs = self.copied_runs()
        position: cython.Py_ssize_t = 0
        for run in runs:
            run.edits = (*run.edits, Trim(-position, add_prefix_space))
            position += run.count
        return self.with_runs(runs)

    def window(self, start: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> Layout:
        runs = []
        position: cython.Py_ssize_t = 0
        run: Run
        for run in self.runs:
            skipped, end = max(start - position, 0), min(stop - position, run.count)
            position += run.count
            if skipped < end:
                inner = run.over(
                    run.source, run.start + skipped * (not run.source.repeats), end - skipped
                )
                if skipped and run.edits:
                    inner.edits = tuple([_after_skipping(edit, skipped) for edit in run.edits])
                runs.append(inner)
        return Layout(runs)

    def truncated(self, limit: int, stride: int, from_end: cython.bint) -> Layout:
        length = self.length
        if limit >= length:
            return self
        if limit == 0:
            return Layout(overflow=lambda: [self])
        check_stride(stride, limit)

        def window(skipped: cython.Py_ssize_t) -> Layout:
            if from_end:
                return self.window(length - skipped - limit, length - skipped)
            return self.window(skipped, skipped + limit)

        def overflow() -> list[Layout]:
            return list(map(window, range(limit - stride, length - stride, limit - stride)))

        return Layout(cython.cast(Layout, window(0)).runs, None, overflow)

    def padded(self, length: int, pad: Run, on_left: cython.bint) -> Layout:
        """`pad` comes from `pad_run`."""
        layout: Layout = self.map_overflow(lambda other: other.padded(length, pad, on_left))
        missing: cython.Py_ssize_t = min(length, MAX_LENGTH) - self.length
        if missing <= 0:
            return layout
        padding = pad.over(pad.source, 0, missing)
        if on_left:
            return Layout((padding, *self.runs), moved(self.ranges, missing), layout.overflow)
        return layout.with_runs([*self.runs, padding])


def _after_skipping(edit: Trim | int, skipped: cython.Py_ssize_t) -> Trim | int:
    if not isinstance(edit, Trim):
        return edit
    trim: Trim = edit
    return Trim(trim.first - skipped, trim.add_prefix_space)


def check_stride(stride: int, limit: int) -> None:
    if stride >= limit:
        raise ValueError(
            f"`stride` ({stride}) must be less than the {limit} tokens that truncation keeps"
            " of this sequence, which does not count special tokens"
        )


def moved(ranges: Ranges, distance: cython.Py_ssize_t) -> Ranges:
    return {index: (start + distance, stop + distance) for index, (start, stop) in ranges.items()}


def concatenate(layouts: Iterable[Layout], growing_offsets: cython.bint) -> Layout:
    runs: list[Run] = []
    ranges: Ranges = {}
    length: cython.Py_ssize_t = 0
    shift: Any = 0
    layout: Layout
    run: Run
    for layout in layouts:
        for run in layout.runs:
            placed = run
            if shift:
                placed = run.copy()
                placed.edits = (*run.edits, shift)
            runs.append(placed)
        if layout.ranges:
            ranges.update(moved(layout.ranges, length))
        length = min(length + layout.length, 4 * MAX_LENGTH)
        if growing_offsets and layout.length:
            shift += layout.window(layout.length - 1, layout.length).list_spans()[0][1]
    return Layout(runs, ranges)


def _join(left: Layout, right: Layout, growing_offsets: bool) -> Layout:
    def overflow() -> list[Layout]:
        rights = right.overflowing()
        pairs = [(other, each) for other in left.overflowing() for each in (right, *rights)]
        pairs += [(left, each) for each in rights]
        return [_join(first, second, growing_offsets) for first, second in pairs]

    layout = concatenate((left, right), growing_offsets)
    if left.overflow or right.overflow:
        layout.overflow = overflow
    return layout


def merge(layouts: Iterable[Layout], growing_offsets: bool = False) -> Layout:
    """Joins layouts end to end. Every combination of their overflows overflows from the result."""
    merged = None
    # Joining a group without overflow in one step keeps a merge of thousands linear and shallow.
    for is_simple, group in groupby(layouts, lambda layout: layout.overflow is None):
        for layout in [concatenate(group, growing_offsets)] if is_simple else group:
            if merged is None:
                merged = layout if is_simple else _join(Layout(), layout, growing_offsets)
            else:
                merged = _join(merged, layout, growing_offsets)
    return merged or Layout()
