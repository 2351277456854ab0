"""Divides the inputs among tasks. The division never shows in the output."""

from collections.abc import Sequence
from typing import NamedTuple

from isotok.corpus.inputs import Input

# Small shards can be read side by side and lose little in a crash. Large ones cost less to record.
SMALLEST, LARGEST, USUAL_COUNT = 16 << 20, 256 << 20, 4096
# What opening a file is worth, in bytes.
FILE_COST = 4096


class Span(NamedTuple):
    """The records of a file from about byte `start` to about `end`, or to the file's end.

    The reader moves both to a boundary between records, by a rule that depends on the file
    alone, so that neighbours agree without a word.
    """

    number: int
    source: Input
    start: int = 0
    end: int | None = None

    @property
    def size(self) -> int:
        return (self.end or self.source.size or 0) - self.start

    @property
    def key(self) -> tuple[int, int]:
        """Spans are read in the order of these."""
        return self.number, self.start

    @property
    def is_whole(self) -> bool:
        return not self.start and self.end is None


class Shard(NamedTuple):
    number: int
    spans: tuple[Span, ...]

    @property
    def size(self) -> int:
        return sum(span.size for span in self.spans)


def usual_shard_bytes(inputs: Sequence[Input]) -> int:
    total = sum(source.size or 0 for source in inputs)
    return min(max(total // USUAL_COUNT, SMALLEST), LARGEST)


def plan_shards(inputs: Sequence[Input], shard_bytes: int, has_separator: bool) -> list[Shard]:
    """Large files are divided if they can be entered midway, and small ones are grouped."""
    groups: list[list[Span]] = []
    room = 0
    for number, source in enumerate(inputs):
        divides = source.can_be_divided(has_separator)
        cuts = range(shard_bytes, source.size or 0, shard_bytes) if divides else ()
        for start, end in zip((0, *cuts), (*cuts, None), strict=True):
            span = Span(number, source, start, end)
            cost = shard_bytes if source.size is None else span.size + FILE_COST
            if cost > room:
                groups.append([])
                room = shard_bytes
            groups[-1].append(span)
            room -= cost
    return [Shard(number, tuple(spans)) for number, spans in enumerate(groups)]
