"""Counts a corpus's words for `isotok train`, here or on a cluster, and holds some text out."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isotok.corpus.texts import read_texts
from isotok.training.feeding import ROUND_SIZE, feed
from isotok.training.run import word_counter

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from isotok.api.tokenizer import Tokenizer
    from isotok.corpus.texts import TextShard
    from isotok.training.counting import WordCounter
    from isotok.training.progress import Progress, Report
    from isotok.training.rounds import Round
    from isotok.training.words import Words

    Offsets = NDArray[np.int64]
    # With the size of the shards before it.
    PlacedShard = tuple[int, TextShard]

# In bytes: about how much is held out at one place, and at most in all.
SAMPLE_SIZE = 4096
MOST_HELD_OUT = 8 << 20


class Sampling(NamedTuple):
    """Of every `period` bytes of text, about `size` stay out of training."""

    size: int
    period: float

    @classmethod
    def of(cls, corpus_size: int, fraction: float) -> Sampling:
        """The size of a pipe is not known, and is given as zero."""
        if not fraction:
            return cls(0, math.inf)
        if not corpus_size:
            return cls(SAMPLE_SIZE // 4, SAMPLE_SIZE // 4 / fraction)
        held_size = min(corpus_size * fraction, MOST_HELD_OUT)
        size = max(min(SAMPLE_SIZE, int(held_size)), 1)
        return cls(size, corpus_size * size / held_size)

    def first(self, start: int) -> float:
        """Where the first sample lies in a shard that starts so far into the corpus.

        It comes early in its period, since a file can hold much less text than its size.
        """
        return (self.period // 32 - start) % self.period if self.size else math.inf

    def divide(self, data: memoryview, offsets: Offsets, at: int) -> Iterator[Offsets]:
        """The rows before a sample that starts about here, in it, and after it."""
        start = self._boundary(data, offsets, at)
        end = self._boundary(data, offsets, start + self.size)
        for low, high in pairwise([offsets[0], start, end, offsets[-1]]):
            yield np.concatenate([[low], offsets[(low < offsets) & (offsets < high)], [high]])

    def _boundary(self, data: memoryview, offsets: Offsets, at: int) -> int:
        """The start of the next row if that is near, else of the next word or character."""
        at = min(max(at, int(offsets[0])), int(offsets[-1]))
        row_start = int(offsets[np.searchsorted(offsets, at)])
        if row_start - at <= self.size:
            return row_start
        if (space := data[at : at + self.size].tobytes().find(b" ")) >= 0:
            return at + space
        while at < row_start and data[at] & 0xC0 == 0x80:
            at += 1
        return at


@dataclass
class Findings:
    """What reading yields besides the words. `text_size` is that of the text that is counted."""

    held_out: list[str] = field(default_factory=list)
    text_size: int = 0
    skipped: int = 0

    def add(self, other: Findings) -> None:
        self.held_out += other.held_out
        self.text_size += other.text_size
        self.skipped += other.skipped


def _rows(
    counter: WordCounter, placed: PlacedShard, sampling: Sampling, findings: Findings
) -> Iterator[tuple[memoryview, Offsets, bool]]:
    """The rows to count, a batch at a time, and whether the first continues from a seam."""
    due, samples = sampling.first(placed[0]), 0
    for batch in read_texts(placed[1], counter.seam_near):
        data, offsets, continues = (
            memoryview(batch.data).cast("B"),
            batch.offsets,
            bool(batch.context),
        )
        first, size = int(offsets[0]), int(offsets[-1] - offsets[0])
        findings.skipped += batch.skipped
        findings.text_size += size
        while due < size and samples * sampling.size < MOST_HELD_OUT:
            kept, held, offsets = sampling.divide(data, offsets, first + int(due))
            yield data, kept, continues
            findings.held_out += [str(data[start:end], "utf-8") for start, end in pairwise(held)]
            findings.text_size -= int(held[-1] - held[0])
            continues, due, samples = False, due + sampling.period, samples + 1
        yield data, offsets, continues
        due -= size


def _rounds(
    counter: WordCounter,
    shards: list[PlacedShard],
    sampling: Sampling,
    findings: Findings,
    report: Report,
) -> Iterator[Round]:
    texts = counter.new_round()
    for start, shard in shards:
        before = findings.text_size
        for rows in _rows(counter, (start, shard), sampling, findings):
            texts.add_utf8(*rows)
            report(start + min(findings.text_size - before, shard.size or sys.maxsize))
            if texts.cost >= ROUND_SIZE * counter.threads:
                yield texts
                texts = counter.new_round()
        if shard.size:
            report(start + shard.size)
    yield texts


def count_corpus(
    tokenizer: Tokenizer,
    shards: list[TextShard],
    hold_out: float,
    scheduler: str | None,
    progress: Progress,
) -> tuple[Words, Findings]:
    """The result is the same with a scheduler as without."""
    counter, findings = word_counter(tokenizer, counts_added=False), Findings()
    starts = list(accumulate((shard.size for shard in shards), initial=0))
    placed, sampling = list(zip(starts, shards, strict=False)), Sampling.of(starts[-1], hold_out)
    with progress.stage("Count words", starts[-1] or None, "B") as report:
        if scheduler is None:
            feed(counter, _rounds(counter, placed, sampling, findings, report))
        else:
            from isotok.corpus.cluster import map_on_cluster

            results = map_on_cluster(scheduler, _count_shard, (tokenizer, sampling), placed)
            for (words, more), done in zip(results, starts[1:], strict=True):
                counter.add(words)
                findings.add(more)
                report(done)
    return counter.finish(), findings


def _count_shard(shared: tuple[Tokenizer, Sampling], shard: PlacedShard) -> tuple[Words, Findings]:
    counter, findings = word_counter(shared[0], counts_added=False), Findings()
    for texts in _rounds(counter, [shard], shared[1], findings, lambda done: None):
        counter.count(texts)
    return counter.finish(), findings
