"""The texts of a job's inputs, for other uses than encoding them, such as training."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isotok.corpus.finding import Inputs, choose_reading, find_inputs
from isotok.corpus.ledger import Ledger
from isotok.corpus.readers import read_span
from isotok.corpus.readers.fragments import SeamFinder
from isotok.corpus.records import (
    BadRecordError,
    Fragment,
    Reading,
    Texts,
)
from isotok.corpus.shards import Shard, Span, plan_shards, usual_shard_bytes


class TextShard(NamedTuple):
    """Can be pickled, unless its input is in memory."""

    shard: Shard
    reading: Reading
    skip_bad: bool

    @property
    def size(self) -> int:
        return self.shard.size


class TextBatch(NamedTuple):
    """Valid UTF-8, and the offsets of its rows. If there is a `context`, the one row goes on
    from that text, after a seam."""

    data: Any
    offsets: NDArray[np.int64]
    skipped: int
    context: bytes


def plan_texts(
    inputs: Inputs,
    *,
    field: str | None = None,
    separator: str | None = None,
    input_format: str | None = None,
    split: str | None = None,
    skip_bad: bool = False,
    shard_bytes: int | None = None,
) -> list[TextShard]:
    """The arguments are those of `tokenize_corpus`."""
    sources, _ = find_inputs(inputs, input_format, split)
    reading = choose_reading(sources, field, separator)
    shards = plan_shards(sources, shard_bytes or usual_shard_bytes(sources), bool(separator))
    return [TextShard(shard, reading, skip_bad) for shard in shards]


def read_texts(shard: TextShard, find_seam: SeamFinder | None = None) -> Iterator[TextBatch]:
    """With `find_seam`, a long document comes in several batches of one row.

    If such a document turns out to be bad, its good stretches have been given all the same.
    """
    for span in shard.shard.spans:
        try:
            yield from _read(span, shard, find_seam or (lambda text, at: None))
        except BadRecordError:
            if span.is_whole:
                raise
            # Only the whole file tells the line, and whether most of it is bad.
            for _ in _read(Span(span.number, span.source), shard, lambda text, at: None):
                pass


def _read(span: Span, shard: TextShard, find_seam: SeamFinder) -> Iterator[TextBatch]:
    ledger = Ledger([span.source], shard.reading, shard.skip_bad, [])
    tally = ledger.turn_to(0)
    for block, _ in read_span(span, shard.reading, find_seam):
        if isinstance(block, Fragment):
            texts, context = Texts.of([block.fault or (1, block.data)], block.lines), block.context
        else:
            texts, context = block.texts(shard.reading.field), b""
        tally.documents += 0 if context else len(texts.lines)
        ledger.add_lines(texts.line_count, texts.faults, block.unit)
        yield TextBatch(texts.data, texts.offsets, len(texts.faults), context)
    ledger.turn_to(1)
