# cython: infer_types=True
"""Finds the most frequent pair and merges it, again and again, as the reference does.

A pair lists its places, so a merge costs only its matches, however long the words are. A merge of
`a b` into `c` makes `x a b y` into `x c y`: the pairs `x a` and `b y` lose what `x c` and `c y`
gain. Those changes are summed for each neighbour before any pair is looked up.

As long as `c` is new, a pair gets all its places in one merge, and its count can only fall after
that. So a count in the queue is an upper bound, which is corrected when it comes first. And a pair
below some floor need not be kept, since it cannot win while any pair is at the floor or above it.
When none is left, the pairs are counted again with a lower floor.

With affixes, `c` may be in use: `##` + `##a` is `##a`. The reference then queues a pair once more,
for the words in which it is new, and merges it throughout those words. So does this.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Buffer, extend, reserve
from cython.cimports.isotok.native.simd import store32
from cython.cimports.isotok.training.bpe.merger import (
    AHEAD,
    LEFT,
    RIGHT,
    Neighbour,
    NewPlace,
    is_admitted,
)
from cython.cimports.isotok.training.bpe.queue import CountedPair, Queue, first_of
from cython.cimports.isotok.training.bpe.symbols import (
    BREAK,
    EqualCounts,
    Symbols,
    after,
    before,
    prefetch_around,
    put_token,
)
from cython.cimports.isotok.training.tally import (
    Tally,
    add_entry,
    find_entry,
    left_of,
    pair_key,
    prefetch_entry,
    right_of,
)
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset


class MergeLearner:
    """Pairs of `length_limit` characters or more are not counted, unless they have just two."""

    def __init__(
        self, symbols: Symbols, token_count: int, length_limit: int, min_count: int, floor: int
    ) -> None:
        """Any `floor` gives the same merges, but it must be 1 if a token can be made twice."""
        self.symbols, self.length_limit = symbols, max(length_limit, 3)
        self.floor, self.min_count = floor, min_count
        self.neighbours, self.listed = Buffer(), Buffer()
        self.new_places, self.reused = Buffer(), Buffer()
        self.left = self.right = self.merged = 0
        self.add_tokens(token_count)
        self.index()

    def add_tokens(self, count: cython.size_t) -> cython.int:
        size = 2 * count * cython.sizeof(Neighbour)
        memset(extend(self.neighbours, size), 0, size)
        memset(extend(self.reused, count), 0, count)
        return 0

    def index(self) -> cython.int:
        """Counts all pairs, and queues those that reach the floor."""
        self.counts, self.queue = Tally(), Queue()
        next_places = Buffer()
        with cython.nogil:
            self.visit_pairs(cython.NULL)
            room = reserve(next_places, (self.counts.used + 1) * cython.sizeof(cython.p_void))
            lists = cython.cast(cython.pointer[cython.pointer[uint32_t]], room)
            for i in range(self.counts.capacity):
                entry = self.counts.entries + i
                if entry.count >= self.floor:
                    entry.number = self.queue.size + 1
                    lists[entry.number] = self.queue.push(entry.count, entry.key, entry.size)
            self.visit_pairs(lists)
        return 0

    def visit_pairs(self, next_places: cython.pointer[cython.pointer[uint32_t]]) -> cython.int:
        """Counts the pairs or, given where the numbered ones' lists go on, fills those."""
        slots = self.symbols.slots
        run: cython.pointer[EqualCounts] = cython.cast(
            cython.pointer[EqualCounts], self.symbols.runs.data
        )
        at: cython.size_t = 1
        while at < self.symbols.size:
            second = after(slots, at)
            run += at >= run.end
            if (
                slots[at] != BREAK
                and slots[second] != BREAK
                and is_admitted(self, at, after(slots, second))
            ):
                entry = add_entry(self.counts, pair_key(slots[at], slots[second]))
                if not next_places:
                    entry.count += run.count
                    entry.size += 1
                elif entry.number:
                    next_places[entry.number][0] = at
                    next_places[entry.number] += 1
            at = second
        return 0

    def best_pair(self) -> tuple[int, int] | None:
        """The pair that `merge` takes, or None if none is frequent enough."""
        while self.queue.size or self.floor > max(self.min_count, 1):
            if not self.queue.size:
                self.floor = max(self.floor // 8, self.min_count, 1)
                self.index()
                continue
            first = first_of(self.queue)
            count = find_entry(self.counts, first.pair).count
            if count == first.count:
                pair = left_of(first.pair), right_of(first.pair)
                return pair if count >= self.min_count else None
            if count < self.floor:
                self.queue.pop()
            else:
                self.queue.recount_first(count)
        return None

    def merge(self, merged: uint32_t, may_be_in_use: cython.bint) -> None:
        """Makes the best pair this token: the next id, or one that there is."""
        if merged == self.reused.size:
            self.add_tokens(1)
        first = first_of(self.queue)
        self.left, self.right, self.merged = left_of(first.pair), right_of(first.pair), merged
        if self.reused.data[self.left] or self.reused.data[self.right]:
            self.merge_words(first)
        else:
            self.merge_places(first)
        self.reused.data[merged] |= may_be_in_use
        self.queue.pop()
        self.update_pairs()

    def merge_places(self, candidate: cython.pointer[cython.const[CountedPair]]) -> cython.int:
        slots, places, count = self.symbols.slots, candidate.places, candidate.place_count
        for i in range(min(count, AHEAD)):
            prefetch_around(slots + places[i])
        run = self.symbols.run_at(places[0])
        for i in range(count):
            prefetch_around(slots + places[min(i + AHEAD, count - 1)])
            at: cython.size_t = places[i]
            if slots[at] == self.left and slots[after(slots, at)] == self.right:
                if at >= run.end:
                    run = self.symbols.run_at(at)
                merge_at(self, at, run.count)
        return 0

    def merge_words(self, candidate: cython.pointer[cython.const[CountedPair]]) -> cython.int:
        """Merges the pair wherever it is in the words that have a listed place."""
        slots = self.symbols.slots
        at: cython.size_t = 0
        for i in range(candidate.place_count):
            if candidate.places[i] < at:
                continue
            at = candidate.places[i]
            while slots[at - 1] != BREAK:
                at -= 1
            count = self.symbols.run_at(at).count
            while slots[at] != BREAK:
                if slots[at] == self.left and slots[after(slots, at)] == self.right:
                    merge_at(self, at, count)
                at = after(slots, at)
        return 0

    def update_pairs(self) -> cython.int:
        """Applies what the neighbours have summed up, and queues the new pairs."""
        neighbours = cython.cast(cython.pointer[Neighbour], self.neighbours.data)
        listed, count = (
            cython.cast(cython.pointer[uint32_t], self.listed.data),
            self.listed.size // 4,
        )
        for i in range(count):
            prefetch_entry(self.counts, old_pair(self, listed[i]))
            if neighbours[listed[i]].gained >= self.floor:
                prefetch_entry(self.counts, new_pair(self, listed[i]))
        # Gains come first, since in `a b a b` the pair `c a` is made and then lost.
        for i in range(count):
            gained = neighbours[listed[i]].gained
            if gained >= self.floor:
                add_entry(self.counts, new_pair(self, listed[i])).count += gained
        for i in range(count):
            entry = find_entry(self.counts, old_pair(self, listed[i]))
            entry.count -= neighbours[listed[i]].lost if entry.key else 0
        for i in range(count):
            neighbour, pair = neighbours + listed[i], new_pair(self, listed[i])
            if neighbour.gained >= self.floor:
                total = find_entry(self.counts, pair).count
                if total >= self.floor:
                    neighbour.next_place = self.queue.push(total, pair, neighbour.place_count)
        places = cython.cast(cython.pointer[NewPlace], self.new_places.data)
        for i in range(self.new_places.size // cython.sizeof(NewPlace)):
            neighbour = neighbours + places[i].neighbour
            if neighbour.next_place:
                neighbour.next_place[0] = places[i].at
                neighbour.next_place += 1
        for i in range(count):
            neighbours[listed[i]] = Neighbour(0, 0, cython.NULL, 0, False)
        self.listed.size = self.new_places.size = 0
        return 0


def merge_at(merger: MergeLearner, start: cython.size_t, count: uint64_t) -> cython.int:
    """Merges the pair that starts here, in a word with this count."""
    slots = merger.symbols.slots
    middle = after(slots, start)
    end = after(slots, middle)
    previous = before(slots, start)
    if slots[previous] != BREAK:
        number: uint32_t = 2 * slots[previous] + LEFT
        listed_neighbour(merger, number).lost += count * is_admitted(merger, previous, middle)
        if is_admitted(merger, previous, end):
            gain(merger, number, previous, count)
    if slots[end] != BREAK:
        number, next_end = 2 * slots[end] + RIGHT, after(slots, end)
        listed_neighbour(merger, number).lost += count * is_admitted(merger, middle, next_end)
        if is_admitted(merger, start, next_end):
            if slots[end] == merger.merged:  # `c c` is one pair from both sides, with one list
                number = 2 * merger.merged + LEFT
                listed_neighbour(merger, number)
            gain(merger, number, start, count)
    put_token(slots, start, end, merger.merged)
    slots[middle] = slots[end - 1]  # or a place that is listed for the right token would match
    return 0


def listed_neighbour(merger: MergeLearner, number: uint32_t) -> cython.pointer[Neighbour]:
    neighbour = cython.cast(cython.pointer[Neighbour], merger.neighbours.data) + number
    store32(reserve(merger.listed, 4), number)
    merger.listed.size += 4 * (not neighbour.is_listed)  # without a branch, which is hard to guess
    neighbour.is_listed = True
    return neighbour


def gain(merger: MergeLearner, number: uint32_t, at: cython.size_t, count: uint64_t) -> cython.int:
    neighbour = cython.cast(cython.pointer[Neighbour], merger.neighbours.data) + number
    neighbour.gained += count
    neighbour.place_count += 1
    room = extend(merger.new_places, cython.sizeof(NewPlace))
    cython.cast(cython.pointer[NewPlace], room)[0] = NewPlace(number, at)
    return 0


def old_pair(merger: MergeLearner, number: uint32_t) -> uint64_t:
    if number % 2 == LEFT:
        return pair_key(number // 2, merger.left)
    return pair_key(merger.right, number // 2)


def new_pair(merger: MergeLearner, number: uint32_t) -> uint64_t:
    if number % 2 == LEFT:
        return pair_key(number // 2, merger.merged)
    return pair_key(merger.merged, number // 2)
