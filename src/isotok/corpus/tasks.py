"""The one task that threads and clusters run: from a shard to a part."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from isotok.corpus.documents import DocumentEncoder, Encoded
from isotok.corpus.parts import Stream, Tally, writing_part
from isotok.corpus.readers import Reading, read_span
from isotok.corpus.records import Block, Fault, Fragment
from isotok.corpus.shards import Shard, Span

Work = Callable[[], Encoded]


class Task(NamedTuple):
    shard: Shard
    part: Path
    reading: Reading
    dtype: str
    skip_bad: bool
    most_tokens: int
    # Room for the output's header, before the ids of the first part.
    header_bytes: int


class Crew(Protocol):
    """The threads on which a task has its blocks encoded."""

    def run_in_order(self, works: Iterable[Work]) -> Generator[Encoded, None, None]: ...

    def advance(self, size: int) -> None:
        """Hears that so many bytes of input are done."""


class StoppedAt(Exception):
    """Holds the input's number and a Fault, whose line counts from the start of the span."""


def run_task(task: Task, encoder: DocumentEncoder, crew: Crew) -> None:
    tallies: list[Tally] = []
    with writing_part(task.part, tallies) as (ids, lengths):
        ids.write(bytes(task.header_bytes))
        for span in task.shard.spans:
            writer = _SpanWriter(task, span, ids, lengths)
            with (
                closing(read_span(span, task.reading, encoder.find_seam, crew.advance)) as blocks,
                closing(crew.run_in_order(_works(blocks, span, encoder, task.dtype))) as results,
            ):
                for encoded in results:
                    writer.add(encoded)
            tallies.append(writer.tally)


def _works(
    blocks: Iterator[Block | Fragment], span: Span, encoder: DocumentEncoder, dtype: str
) -> Iterator[Work]:
    """Dropout's seeds come from a block's place, so they are the same whoever encodes it."""
    for number, block in enumerate(blocks):
        place = hashlib.sha256(b"%d %d %d" % (span.number, span.start, number)).digest()
        yield partial(encoder.encode, block, int.from_bytes(place[:7]), dtype)


class _SpanWriter:
    """Writes a span's documents. One that comes in fragments is taken back if any is bad."""

    def __init__(self, task: Task, span: Span, ids: Stream, lengths: Stream) -> None:
        self.task, self.span, self.ids, self.lengths = task, span, ids, lengths
        self.tally = Tally(
            input=span.number, lines=0, documents=0, tokens=0, text_bytes=0, faults=[]
        )
        # Of the document that is open: where it starts, its tokens and bytes, and if it is bad.
        self.start: tuple[int, int] | None = None
        self.tokens = self.size = 0
        self.is_bad = False

    def add(self, encoded: Encoded) -> None:
        if not self.is_bad:
            for line, cause in encoded.faults:
                fault = Fault(self.tally["lines"] + line, cause)
                if not self.task.skip_bad:
                    raise StoppedAt(self.tally["input"], fault)
                self.tally["faults"].append(fault)
        self.tally["lines"] += encoded.lines
        if not self.is_bad and self.tokens + encoded.lengths.max(initial=0) > self.task.most_tokens:
            raise ValueError(
                f"{self.span.source.name}: this format holds up to {self.task.most_tokens:,} tokens"
                " in a document: divide it (plain text with --separator), or use --format npy"
            )
        if encoded.is_open or self.start is not None:
            self._add_fragment(encoded)
        else:
            self.ids.write(encoded.ids)
            self._end_documents(encoded.lengths, encoded.size)

    def _add_fragment(self, encoded: Encoded) -> None:
        self.start = self.start or self.ids.mark()
        self.is_bad |= bool(encoded.faults)
        self.ids.write(encoded.ids)
        self.tokens += len(encoded.ids)
        self.size += encoded.size
        if self.is_bad:
            self.ids.rewind(self.start)
        elif not encoded.is_open:
            self._end_documents(np.array([self.tokens]), self.size)
        if not encoded.is_open:
            self.start, self.tokens, self.size, self.is_bad = None, 0, 0, False

    def _end_documents(self, lengths: NDArray[np.int64], size: int) -> None:
        self.lengths.write(lengths.astype("<i8", copy=False))
        self.tally["documents"] += len(lengths)
        self.tally["tokens"] += int(lengths.sum())
        self.tally["text_bytes"] += size
