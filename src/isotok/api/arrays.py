"""Batches as NumPy arrays, from Python strings or from Arrow's buffers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from isotok.api.flat import encode_flat, encode_utf8_flat

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from isotok.api.flat import Columns
    from isotok.encoding.settings import CallSettings

    Arrays = tuple[NDArray[Any], ...]

_OFFSET_TYPES = {"string": np.int32, "large_string": np.int64}


def encode_arrays(
    settings: CallSettings, texts: Any, is_pretokenized: bool, offsets: bool, word_ids: bool
) -> Arrays:
    if not type(texts).__module__.startswith("pyarrow"):
        columns = encode_flat(settings, texts, is_pretokenized, offsets, word_ids)
        return _as_arrays(columns, offsets, word_ids)
    if is_pretokenized:
        raise TypeError("an Arrow batch holds whole texts, not lists of words")
    results = encode_utf8_flat(settings, _arrow_chunks(texts), offsets, word_ids)
    chunks = [_as_arrays(columns, offsets, word_ids) for columns in results]
    if len(chunks) == 1:
        return chunks[0]
    ids, starts, *details = zip(*chunks, strict=True)
    joined_starts = np.concatenate([[0], *map(np.diff, starts)], dtype=np.int64).cumsum()
    return np.concatenate(ids), joined_starts, *map(np.concatenate, details)


def _as_arrays(columns: Columns, offsets: bool, word_ids: bool) -> Arrays:
    ids, starts, spans, words = columns
    arrays: list[NDArray[Any]] = [np.frombuffer(ids, np.uint32), np.frombuffer(starts, np.int64)]
    if offsets:
        arrays.append(np.frombuffer(spans, np.uint32).reshape(-1, 2))
    if word_ids:
        arrays.append(np.frombuffer(words, np.int32))  # which makes "no word" -1
    return tuple(arrays)


def _arrow_chunks(column: Any) -> list[tuple[Any, Any, Any]]:
    kind = str(getattr(column, "type", type(column).__name__))
    if kind not in _OFFSET_TYPES or not hasattr(column, "null_count"):
        raise TypeError(f"an Arrow batch must be an array of string or large_string, not {kind}")
    if column.null_count:
        row = column.is_null().to_pylist().index(True)
        raise ValueError(f"row {row} of the Arrow array is null: drop or fill the nulls first")
    chunks = []
    for chunk in filter(len, getattr(column, "chunks", [column])):
        _, offsets, data = chunk.buffers()
        edges = np.frombuffer(offsets, _OFFSET_TYPES[kind], chunk.offset + len(chunk) + 1)
        text = np.frombuffer(b"" if data is None else data, np.uint8)
        chunks.append((chunk, text, np.require(edges[chunk.offset :], np.int64, ["C", "A"])))
    return chunks
