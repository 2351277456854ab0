"""Batches as NumPy arrays, from Python strings or from Arrow's buffers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from isotok.api.rows import encode_flat, encode_utf8_flat

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from isotok.api.plan import Plan

    Flat = tuple[NDArray[np.uint32], NDArray[np.int64]]

_OFFSET_TYPES = {"string": np.int32, "large_string": np.int64}


def encode_arrays(plan: Plan, texts: Any, is_pretokenized: bool) -> Flat:
    if not type(texts).__module__.startswith("pyarrow"):
        return _as_arrays(*encode_flat(plan, texts, is_pretokenized))
    if is_pretokenized:
        raise TypeError("an Arrow batch holds whole texts, not lists of words")
    results = [_as_arrays(*flat) for flat in encode_utf8_flat(plan, _arrow_chunks(texts))]
    if len(results) == 1:
        return results[0]
    ids, starts, total = [np.empty(0, np.uint32)], [np.zeros(1, np.int64)], 0
    for chunk_ids, chunk_starts in results:
        ids.append(chunk_ids)
        starts.append(chunk_starts[1:] + total)
        total += len(chunk_ids)
    return np.concatenate(ids), np.concatenate(starts)


def _as_arrays(ids: bytearray, starts: bytearray) -> Flat:
    return np.frombuffer(ids, np.uint32), np.frombuffer(starts, np.int64)


def _arrow_chunks(column: Any) -> list[tuple[Any, Any]]:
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
        chunks.append((text, np.require(edges[chunk.offset :], np.int64, ["C", "A"])))
    return chunks
