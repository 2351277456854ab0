# cython: infer_types=True
"""A batch as a few flat columns: ids, row starts, and on request offsets and word ids.

Each is a bytearray of uint32, but for the starts, which are int64.
"""

from __future__ import annotations

import sys
from typing import Any

import cython
from cython.cimports.cpython.bytearray import PyByteArray_FromStringAndSize
from cython.cimports.isotok.api.rows import encode_rows, pad_rows
from cython.cimports.isotok.encoding.encoding import Encoding, start_encoding
from cython.cimports.isotok.encoding.runs import FIRST, FIXED, Run
from cython.cimports.isotok.encoding.settings import (
    IDS_ONLY,
    WITH_SPANS,
    WITH_SPANS_AND_WORDS,
    CallSettings,
)
from cython.cimports.isotok.encoding.source import numbers
from cython.cimports.isotok.encoding.text_source import batch_source
from cython.cimports.libc.stdint import int64_t

from isotok.api.rows import batch_items
from isotok.engine.pipeline import TextError

Columns = list[Any]
"""The ids, the starts, and the spans and words or None for either."""


def new_column(count: cython.Py_ssize_t) -> bytearray:
    return PyByteArray_FromStringAndSize(cython.NULL, 4 * count)


def flatten(rows: list[Encoding], with_spans: cython.bint, with_words: cython.bint) -> Columns:
    starts: bytearray = bytearray(8 * (len(rows) + 1))
    edges = cython.cast(cython.pointer[int64_t], numbers(starts))
    most: int64_t = sys.maxsize // 8
    row: Encoding
    i: cython.Py_ssize_t
    for i, row in enumerate(rows):
        edges[i + 1] = edges[i] + row.length
        if edges[i + 1] >= most:
            raise MemoryError
    total = edges[len(rows)]
    ids = new_column(total)
    spans = new_column(2 * total) if with_spans else None
    words = new_column(total) if with_words else None
    for i, row in enumerate(rows):
        row.write_ids(numbers(ids) + edges[i])
        if with_words:
            row.write_words(numbers(words) + edges[i])
        if with_spans:
            row.write_spans(numbers(spans) + 2 * edges[i])
    return [ids, starts, spans, words]


def affixes(settings: CallSettings) -> Any:
    """The packed ids before and after each text, if a row's ids are no more than that."""
    frame = settings.frame(False)
    if settings.truncation is not None or settings.padding is not None or frame.uses[FIRST] != 1:
        return None
    sides = [b""]
    run: Run
    for run in frame.runs:
        if run.role == FIXED:
            sides[len(sides) - 1] += run.source.packed_ids
        else:
            sides.append(b"")
    return tuple(sides)


def is_bare(settings: CallSettings) -> bool:
    """Whether all of a row's columns are just what the engine gives for its text."""
    run: Run
    for run in settings.frame(False).runs:
        if run.edits:
            return False
    return bool(affixes(settings) == (b"", b""))


def rows_of(
    settings: CallSettings, texts: Any, seed: Any, batch: tuple[Any, ...], first: cython.Py_ssize_t
) -> list[Encoding]:
    """Rows that share the engine's columns, and so are only for `flatten`.

    `first` is the number of the first row, for an error.
    """
    source = batch_source(settings, texts, seed)
    source.set_ids(batch[0])
    source.set_starts(batch[1])
    if len(batch) > 2:
        source.keep_details(batch[2], batch[3] or None)
    rows = []
    for number in range(source.count):
        row = start_encoding(settings, source, None)
        row.starts[FIRST] = source.start(number)
        try:
            row.fit(source.start(number + 1) - source.start(number), 0)
        except ValueError as error:
            raise ValueError(f"text {first + number}: {error}") from None
        rows.append(row)
    return rows


def encode_flat(
    settings: CallSettings,
    items: Any,
    is_pretokenized: cython.bint,
    with_spans: cython.bint = False,
    with_words: cython.bint = False,
) -> Columns:
    texts = batch_items(items)
    pipeline, seed = settings.pipeline, settings.new_seed()
    only_texts: cython.bint = not is_pretokenized
    for text in texts:
        only_texts = only_texts and type(text) is str
    around = affixes(settings) if only_texts else None
    if around is None:
        settings.expected = (
            WITH_SPANS_AND_WORDS if with_words else WITH_SPANS if with_spans else IDS_ONLY
        )
        rows = encode_rows(settings, texts, is_pretokenized)
    elif not (with_spans or with_words):
        return [*pipeline.encode_batch(texts, settings.matching, seed, *around), None, None]
    else:
        batch = pipeline.detail_batch(texts, settings.matching, seed, with_words)
        if is_bare(settings):
            return list(batch)
        rows = rows_of(settings, texts, seed, batch, 0)
    columns = flatten(rows, with_spans, with_words)
    settings.expected = IDS_ONLY
    return columns


def encode_utf8_flat(
    settings: CallSettings, chunks: list[Any], with_spans: cython.bint, with_words: cython.bint
) -> list[Columns]:
    """Takes the texts, UTF-8 data and offsets of each chunk. The results are one batch together."""
    pipeline, around = settings.pipeline, affixes(settings)
    with_details = with_spans or with_words
    needs_rows = not is_bare(settings) if with_details else around is None
    results: list[Columns] = []
    rows: list[Encoding] = []
    done = 0
    batch: Any
    for texts, data, offsets in chunks:
        arguments = data, offsets, settings.matching, settings.new_seed()
        try:
            if with_details:
                batch = pipeline.detail_utf8_batch(*arguments, with_words)
            else:
                batch = pipeline.encode_utf8_batch(*arguments, *(around or (b"", b"")))
        except TextError as error:
            raise ValueError(f"text {done + error.index}: {error.cause}") from None
        if needs_rows:
            rows += rows_of(settings, texts, arguments[3], batch, done)
        else:
            results.append([*batch, None, None][:4])
        done += len(texts)
    if results:
        return results
    pad_rows(settings, rows)
    columns = flatten(rows, with_spans, with_words)
    settings.expected = IDS_ONLY
    return [columns]
