"""Fills rows of at most so many tokens. The result depends only on the order of the documents."""

from bisect import bisect_right
from itertools import chain, pairwise

import numpy as np

from isotok.corpus.rows import HeldRows, Rows, join_rows

_FEWEST_TOKENS = 1 << 16
# Conversations are packed in windows of at least so many tokens and rows.
_WINDOW_TOKENS, _WINDOW_ROWS = 1 << 21, 256
# A row with less room left than this share is not worth a search for a better fit.
_SLACK = 1 / 128
# About how many items that search looks at.
_SAMPLE = 64


class Packer:
    """Leaves each document a row of its own."""

    def __init__(self, size: int) -> None:
        self.size, self.held = size, HeldRows()

    def add(self, rows: Rows) -> Rows | None:
        """The rows that are ready. Those of small files wait, to be written together."""
        self.held.add(rows)
        return self.held.take() if self.held.tokens + self.held.ended >= _FEWEST_TOKENS else None

    def finish(self) -> Rows | None:
        return self.held.take()


class DividingPacker(Packer):
    """Cuts the stream of documents after every `size` tokens, so all rows but the last are full."""

    def add(self, rows: Rows) -> Rows | None:
        self.held.add(rows)
        is_enough = self.held.tokens >= _FEWEST_TOKENS
        return self._take(self.held.tokens // self.size * self.size if is_enough else 0)

    def finish(self) -> Rows | None:
        return self._take(self.held.tokens)

    def _take(self, tokens: int) -> Rows | None:
        if not tokens or (rows := self.held.take()) is None:
            return None
        ends = np.cumsum(rows.lengths)
        left = np.diff(ends[ends > tokens], prepend=tokens)
        self.held.add(Rows(rows.ids[tokens:], left, is_open=rows.is_open))
        row_edges = np.append(np.arange(0, tokens, self.size), tokens)
        edges = np.union1d(row_edges, ends[ends < tokens])
        pieces, firsts = np.diff(edges).tolist(), np.searchsorted(edges, row_edges).tolist()
        lengths = [pieces[first:last] for first, last in pairwise(firsts)]
        return Rows(rows.ids[:tokens], np.diff(row_edges), None, lengths)


class FittingPacker(Packer):
    """Never divides a document. It chooses among those of a window which go together."""

    def add(self, rows: Rows) -> Rows | None:
        window = max(_WINDOW_TOKENS, _WINDOW_ROWS * self.size)
        self.held.add(rows)
        packed = []
        while self.held.tokens > window and (held := self.held.take()):
            first, rest = held.cut(int(np.searchsorted(np.cumsum(held.lengths), window, "right")))
            self.held.add(rest)
            packed.append(self._pack(first))
        return join_rows(packed) if packed else None

    def finish(self) -> Rows | None:
        rows = self.held.take()
        return rows and self._pack(rows)

    def _pack(self, rows: Rows) -> Rows:
        lengths = rows.lengths.tolist()
        # In the order of their first documents, or training would see the long ones first.
        bins = sorted(map(sorted, fill_bins(lengths, self.size)))
        pieces = [[lengths[number] for number in numbers] for numbers in bins]
        picked = rows.pick(np.fromiter(chain.from_iterable(bins), np.intp))
        return picked._replace(lengths=np.fromiter(map(sum, pieces), np.int64), extras=pieces)


def fill_bins(lengths: list[int], size: int) -> list[list[int]]:
    """Each bin gets the longest item left, and then again the longest that fits.

    If that leaves a gap, the items that fill it best take the place of all but the first: for a
    size of 10 and the items 4, 4, 3, 3, 3, 3, two bins of 4 + 3 + 3 and not three bins.
    """
    numbers = sorted(range(len(lengths)), key=lengths.__getitem__)
    left = [lengths[number] for number in numbers]
    bins = []
    while left:
        room = size - left.pop()
        bins.append([numbers.pop()])
        places = _longest_first(left, room)
        gap = room - sum(left[place] for place in places)
        if 0 < len(places) < len(left) and gap > _SLACK * size:
            choices = places, _best_subset(left, room)
            places = max(choices, key=lambda choice: sum(left[place] for place in choice))
        for place in sorted(places, reverse=True):
            del left[place]
            bins[-1].append(numbers.pop(place))
    return bins


def _longest_first(ascending: list[int], room: int) -> list[int]:
    places, end = [], len(ascending)
    while (end := bisect_right(ascending, room, hi=end) - 1) >= 0:
        places.append(end)
        room -= ascending[end]
    return places


def _best_subset(ascending: list[int], room: int) -> list[int]:
    """Of a sample of the items that fit. Bit n of `sums[i]` says if the first i can add up to n."""
    fitting = bisect_right(ascending, room)
    sample = range(fitting - 1, -1, -(fitting // _SAMPLE + 1))
    sums, in_room = [1], (2 << room) - 1
    for place in sample:
        sums.append(sums[-1] | (sums[-1] << ascending[place]) & in_room)
        if sums[-1] >> room:
            break
    total, places = sums[-1].bit_length() - 1, []
    for count in reversed(range(len(sums) - 1)):
        if not sums[count] >> total & 1:
            places.append(sample[count])
            total -= ascending[sample[count]]
    return places


def packer_for(size: int | None, are_conversations: bool) -> Packer:
    if size is None:
        return Packer(0)
    return FittingPacker(size) if are_conversations else DividingPacker(size)
