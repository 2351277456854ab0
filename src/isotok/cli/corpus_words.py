"""Counts a corpus's words for `isotok train`, here or on a cluster, and holds some text out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from isotok.corpus.texts import read_texts
from isotok.training.feeding import feed, round_size
from isotok.training.run import word_counter
from isotok.training.sampling import Sampler

if TYPE_CHECKING:
    from isotok.api.tokenizer import Tokenizer
    from isotok.corpus.texts import TextShard
    from isotok.training.counting import WordCounter
    from isotok.training.progress import Progress, Report
    from isotok.training.rounds import Round
    from isotok.training.words import Words

# In bytes: about how much of the text that is held out is measured on, at most.
SAMPLE_SIZE = 8 << 20


class Task(NamedTuple):
    """A shard, with the arguments of its Sampler."""

    shard: TextShard
    hold_out: float
    sample_size: int
    is_first: bool


@dataclass
class Findings:
    """What reading yields besides the words."""

    sample: list[str] = field(default_factory=list)
    trained_size: int = 0
    skipped: int = 0

    def add(self, other: Findings) -> None:
        self.sample += other.sample
        self.trained_size += other.trained_size
        self.skipped += other.skipped


def count_corpus(
    tokenizer: Tokenizer,
    shards: list[TextShard],
    hold_out: float,
    scheduler: str | None,
    progress: Progress,
) -> tuple[Words, Findings]:
    """The result is the same with a scheduler as without."""
    counter, findings = word_counter(tokenizer, counts_added=False), Findings()
    size = sum(shard.size for shard in shards)  # a pipe's is zero
    tasks = [
        Task(shard, hold_out, SAMPLE_SIZE * (shard.size or size or 1) // (size or 1), not number)
        for number, shard in enumerate(shards)
    ]
    with progress.stage("Count words", size or None, "B") as report:
        if scheduler is None:
            feed(counter, _rounds(counter, tasks, findings, report))
        else:
            from isotok.corpus.cluster import map_on_cluster

            results, done = map_on_cluster(scheduler, _count_on_worker, tokenizer, tasks), 0
            for (words, more), shard in zip(results, shards, strict=True):
                counter.add(words)
                findings.add(more)
                report(done := done + shard.size)
    return counter.finish(), findings


def _count_on_worker(tokenizer: Tokenizer, task: Task) -> tuple[Words, Findings]:
    counter, findings = word_counter(tokenizer, counts_added=False), Findings()
    for texts in _rounds(counter, [task], findings, lambda done: None):
        counter.count(texts)
    return counter.finish(), findings


def _rounds(
    counter: WordCounter, tasks: list[Task], findings: Findings, report: Report
) -> Iterator[Round]:
    texts, done = counter.new_round(), 0
    for shard, hold_out, sample_size, is_first in tasks:
        sampler, skipped = Sampler(hold_out, sample_size, is_first), 0
        for batch in read_texts(shard, counter.seam_near):
            sampler.add(texts, batch.data, batch.offsets, bool(batch.context))
            skipped += batch.skipped
            # Text and bytes on disk agree only roughly, so the bar is set right after each shard.
            report(done + min(sampler.trained_size, shard.size or sampler.trained_size))
            if texts.cost >= round_size(counter):
                yield texts
                texts = counter.new_round()
        findings.add(Findings(sampler.sample, sampler.trained_size, skipped))
        report(done := done + (shard.size or sampler.trained_size))
    yield texts
