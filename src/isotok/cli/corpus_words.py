"""Counts a corpus's words for `isotok train`, here or on a cluster, and holds some text out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from isotok.corpus.texts import read_texts
from isotok.training.feeding import ROUND_SIZE, feed
from isotok.training.run import word_counter

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from isotok.api.tokenizer import Tokenizer
    from isotok.corpus.texts import TextShard
    from isotok.training.counting import WordCounter
    from isotok.training.feeding import Rounds
    from isotok.training.progress import Report
    from isotok.training.words import Words

# In bytes: about how much is held out at one place, and at most in all.
SAMPLE_SIZE = 4096
MOST_HELD_OUT = 8 << 20


class Reader:
    """Reads shards. Of every `period` bytes of a shard's text, a sample stays out of training.

    A sample is whole documents, unless those are much longer than it.
    """

    def __init__(self, corpus_size: int, fraction: float) -> None:
        held_size = min(corpus_size * fraction, MOST_HELD_OUT)
        self.sample_size = max(min(SAMPLE_SIZE, int(held_size)), 1) if fraction else 0
        self.period = int(corpus_size * self.sample_size / held_size) if held_size else 0
        self.held_out: list[str] = []
        self.text_size = self.skipped = 0

    def fresh(self) -> Reader:
        other = Reader(0, 0)
        other.sample_size, other.period = self.sample_size, self.period
        return other

    def add(self, other: Reader) -> None:
        self.held_out += other.held_out
        self.text_size += other.text_size
        self.skipped += other.skipped

    def rounds(self, counter: WordCounter, shards: list[tuple[int, TextShard]]) -> Rounds:
        """Each shard comes with the size of those before it."""
        texts, done = counter.new_round(), 0
        for start, shard in shards:
            done = start
            # Early in the period, since a file can hold much less text than its size.
            due = (self.period // 32 - start) % self.period if self.period else float("inf")
            for batch in read_texts(shard, counter.seam_near):
                self.skipped += batch.skipped
                data, offsets = memoryview(batch.data).cast("B"), batch.offsets
                first, size = int(offsets[0]), int(offsets[-1] - offsets[0])
                continues = bool(batch.context)
                while due < size:
                    kept, held, offsets = self._sample(data, offsets, first + int(due))
                    texts.add_utf8(data, kept, continues)
                    self.held_out += [str(data[a:b], "utf-8") for a, b in pairwise(held)]
                    self.text_size += int(kept[-1] - kept[0])
                    continues, due = False, due + self.period
                texts.add_utf8(data, offsets, continues)
                self.text_size += int(offsets[-1] - offsets[0])
                due, done = due - size, min(done + size, start + shard.size)
                if texts.cost >= ROUND_SIZE * counter.threads:
                    yield texts, done
                    texts = counter.new_round()
            done = start + shard.size
        yield texts, done

    def _sample(self, data: memoryview, offsets: NDArray[np.int64], at: int) -> Iterator[Any]:
        """The offsets of the rows before a sample that starts about here, in it, and after it."""
        start = self._boundary(data, offsets, at)
        end = self._boundary(data, offsets, start + self.sample_size)
        for low, high in pairwise([offsets[0], start, end, offsets[-1]]):
            yield np.array([low, *offsets[(low < offsets) & (offsets < high)], high], np.int64)

    def _boundary(self, data: memoryview, offsets: NDArray[np.int64], at: int) -> int:
        """The start of the next row if that is near, else of the next word or character."""
        at = min(max(at, int(offsets[0])), int(offsets[-1]))
        row_start = int(offsets[np.searchsorted(offsets, at)])
        if row_start - at <= self.sample_size:
            return row_start
        if (space := data[at : at + self.sample_size].tobytes().find(b" ")) >= 0:
            return at + space
        while at < row_start and data[at] & 0xC0 == 0x80:
            at += 1
        return at


def count_corpus(
    tokenizer: Tokenizer,
    shards: list[TextShard],
    reader: Reader,
    scheduler: str | None,
    report: Report,
) -> Words:
    """The words are the same with a scheduler as without."""
    counter = word_counter(tokenizer, counts_added=False)
    starts = np.cumsum([0, *(shard.size for shard in shards)]).tolist()
    placed = list(zip(starts, shards, strict=False))
    if scheduler is None:
        feed(counter, reader.rounds(counter, placed), report)
        return counter.finish()
    from isotok.corpus.cluster import map_on_cluster

    results = map_on_cluster(scheduler, _count_shard, (tokenizer, reader.fresh()), placed)
    for (words, shard_reader), done in zip(results, starts[1:], strict=True):
        counter.add(words)
        reader.add(shard_reader)
        report(done)
    return counter.finish()


def _count_shard(
    shared: tuple[Tokenizer, Reader], shard: tuple[int, TextShard]
) -> tuple[Words, Reader]:
    counter, reader = word_counter(shared[0], counts_added=False), shared[1].fresh()
    for texts, _ in reader.rounds(counter, [shard]):
        counter.count(texts)
    return counter.finish(), reader
