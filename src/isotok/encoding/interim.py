"""Details of tokens from the pipeline's slower methods, as packed columns."""

from array import array
from itertools import accumulate, chain
from typing import Any


class TextError(ValueError):
    index: int
    cause: str


def details(pipeline: Any, text: str, matching: int, seed: int, with_words: Any) -> Any:
    spans, words, _ = pipeline.trace(text, matching, seed)
    packed = array("I", chain.from_iterable(spans)).tobytes(), array("I", words).tobytes()
    return pipeline.encode(text, matching, seed), *packed


def spellings(pipeline: Any, text: str, matching: int, seed: int) -> Any:
    return pipeline.trace(text, matching, seed)[2]


def detail_batch(pipeline: Any, texts: Any, matching: int, seed: int) -> Any:
    rows = [details(pipeline, t, matching, (seed + i) % 2**64, True) for i, t in enumerate(texts)]
    ids, spans, words = (bytearray().join(row[i] for row in rows) for i in range(3))
    starts = array("q", [0, *accumulate(len(row[0]) // 4 for row in rows)])
    return ids, bytearray(starts), spans, words


def detail_utf8_batch(pipeline: Any, data: Any, offsets: Any, matching: int, seed: int) -> Any:
    texts = [bytes(data[offsets[i] : offsets[i + 1]]).decode() for i in range(len(offsets) - 1)]
    return detail_batch(pipeline, texts, matching, seed)
