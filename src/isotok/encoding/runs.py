# cython: infer_types=True
"""An encoding as a few runs of tokens, and how each field is read from them.

A run is a range of one source's tokens that have the same type id and masks:

    [CLS] | hello wor ##ld | [SEP] | [PAD] [PAD] [PAD]

Truncation, post-processing and padding only move runs around, so a field costs nothing until it is
read, and each of those rules is written once for all fields.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.encoding.runs import (
    ATTENTION_MASK,
    FIRST,
    FIXED,
    SECOND,
    SPECIAL_TOKENS_MASK,
    TYPE_IDS,
)
from cython.cimports.isotok.encoding.source import (
    NO_WORD,
    Source,
    new_numbers,
    numbers,
    special_source,
)
from cython.cimports.isotok.encoding.trimming import trim_span
from cython.cimports.isotok.results.lists import id_list, span_list
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memcpy

if TYPE_CHECKING:
    from collections.abc import Sequence


class Trim:
    """An edit that takes white space off offsets.

    `first` is where the encoding's first token stood, counted from the start of the run.
    """

    def __init__(self, first: cython.Py_ssize_t, add_prefix_space: cython.bint) -> None:
        self.first = first
        self.add_prefix_space = add_prefix_space


class Run:
    """Never changed once a layout holds it."""

    if TYPE_CHECKING:
        source: Source
        start: int
        count: int
        role: int
        values: Any
        edits: tuple[Trim | int, ...]  # to the offsets, in order; a number shifts them

    def over(self, source: Source, start: cython.Py_ssize_t, count: cython.Py_ssize_t) -> Run:
        """A run with the same values and edits, over other tokens."""
        run: Run = Run.__new__(Run)
        run.source, run.start, run.count, run.role = source, start, count, FIXED
        run.values, run.edits = self.values, self.edits
        return run

    def copy(self) -> Run:
        run = self.over(self.source, self.start, self.count)
        run.role = self.role
        return run


def new_run(
    source: Source, count: cython.Py_ssize_t, type_id: uint32_t, is_special: cython.bint
) -> Run:
    run: Run = Run.__new__(Run)
    run.source, run.count, run.role, run.edits = source, count, FIXED, ()
    run.values[TYPE_IDS] = type_id
    run.values[SPECIAL_TOKENS_MASK] = is_special
    run.values[ATTENTION_MASK] = 1
    return run


def special_run(ids: Sequence[int], tokens: Sequence[str], type_id: uint32_t) -> Run:
    return new_run(special_source(ids, tokens), len(ids), type_id, True)


def pad_run(pad_id: uint32_t, pad_token: str, type_id: uint32_t) -> Run:
    run = special_run((pad_id,), (pad_token,), type_id)
    run.source.repeats = True
    run.values[ATTENTION_MASK] = 0
    return run


def copy_column(
    target: cython.pointer[uint32_t],
    column: cython.pointer[cython.const[uint32_t]],
    width: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
    repeats: cython.bint,
) -> None:
    """Copies `width` numbers for each token. Those of a token that repeats are all the same."""
    if repeats:
        value = column[0]
        for i in range(width * count):
            target[i] = value
    else:
        memcpy(target, column, 4 * width * count)


def edit_spans(
    run: Run,
    source: Source,
    start: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
    spans: cython.pointer[uint32_t],
) -> cython.int:
    trim: Trim
    for edit in run.edits:
        if isinstance(edit, Trim):
            trim = edit
            for i in range(count):
                margins = source.margins(start + i)
                if margins.leading or margins.trailing:
                    trim_span(spans + 2 * i, margins, i == trim.first, trim.add_prefix_space)
            continue
        shift: int64_t = edit
        for i in range(2 * count):
            if (spans[i] + shift) >> 32:
                raise OverflowError("the offsets of the merged encodings have grown past 2**32")
            spans[i] += shift
    return 0


class Runs:
    """Reads the fields of `length` tokens. A `write_` method fills room for that many.

    The runs may be a frame's, which many encodings share. Its placeholders then stand for `counts`
    tokens from `starts` on, in the sources `first` and `second` and in the padding.
    """

    if TYPE_CHECKING:
        runs: tuple[Run, ...]
        length: int
        first: Source
        second: Source  # or None
        starts: list[int]
        counts: list[int]

    def source_of(self, run: Run) -> Source:
        return (
            self.first if run.role == FIRST else self.second if run.role == SECOND else run.source
        )

    def start_of(self, run: Run) -> cython.Py_ssize_t:
        return run.start if run.role == FIXED else self.starts[run.role]

    def count_of(self, run: Run) -> cython.Py_ssize_t:
        return run.count if run.role == FIXED else self.counts[run.role]

    def write_ids(self, target: cython.pointer[uint32_t]) -> cython.int:
        run: Run
        for run in self.runs:
            source, count = self.source_of(run), self.count_of(run)
            copy_column(target, source.ids + self.start_of(run), 1, count, source.repeats)
            target += count
        return 0

    def write_words(self, target: cython.pointer[uint32_t]) -> cython.int:
        run: Run
        for run in self.runs:
            source, count = self.source_of(run), self.count_of(run)
            copy_column(target, source.words() + self.start_of(run), 1, count, source.repeats)
            target += count
        return 0

    def write_spans(self, target: cython.pointer[uint32_t]) -> cython.int:
        run: Run
        for run in self.runs:
            source, start, count = self.source_of(run), self.start_of(run), self.count_of(run)
            copy_column(target, source.spans() + 2 * start, 2, count, source.repeats)
            if run.edits:
                edit_spans(run, source, start, count, target)
            target += 2 * count
        return 0

    def write_values(self, field: cython.int, target: cython.pointer[int64_t]) -> cython.int:
        run: Run
        for run in self.runs:
            count, value = self.count_of(run), run.values[field]
            for i in range(count):
                target[i] = value
            target += count
        return 0

    def packed_ids(self) -> bytes:
        packed = new_numbers(self.length)
        self.write_ids(numbers(packed))
        return packed

    def packed_words(self) -> bytes:
        packed = new_numbers(self.length)
        self.write_words(numbers(packed))
        return packed

    def packed_spans(self) -> bytes:
        packed = new_numbers(2 * self.length)
        self.write_spans(numbers(packed))
        return packed

    def list_ids(self) -> list[int]:
        if len(self.runs) == 1 and cython.cast(Run, self.runs[0]).role == FIRST:
            return id_list(self.first.ids + self.starts[FIRST], self.length)
        packed = self.packed_ids()
        return id_list(numbers(packed), self.length)

    def list_words(self) -> list[int | None]:
        packed = self.packed_words()
        words = numbers(packed)
        values: list[int | None] = [None] * self.length
        for i in range(self.length):
            if words[i] != NO_WORD:
                values[i] = words[i]
        return values

    def list_spans(self) -> list[tuple[int, int]]:
        packed = self.packed_spans()
        return span_list(numbers(packed), self.length)

    def list_tokens(self) -> list[str]:
        tokens: list[str] = []
        run: Run
        for run in self.runs:
            self.source_of(run).add_tokens(tokens, self.start_of(run), self.count_of(run))
        return tokens

    def list_values(self, field: cython.int) -> list[int]:
        usual: uint32_t = field == ATTENTION_MASK
        values: list[Any] = [usual] * self.length
        position: cython.Py_ssize_t = 0
        run: Run
        for run in self.runs:
            count = self.count_of(run)
            if run.values[field] != usual:
                value: object = run.values[field]
                for i in range(position, position + count):
                    values[i] = value
            position += count
        return values
