# cython: infer_types=True
"""BPE's loop with a priority queue: n log n, for long runs, dropout and odd tables."""

from __future__ import annotations

from collections.abc import Sequence

import cython
from cython.cimports.isotok.engine.models.bpe.pair_index import CUT, NO_MERGE, rank_of
from cython.cimports.isotok.engine.models.bpe.pairs import PairTable, rank_at, result_of
from cython.cimports.isotok.engine.models.bpe.queue import GONE, Candidate, Chained
from cython.cimports.isotok.engine.models.bpe.scratch import BpeScratch
from cython.cimports.isotok.native.buffers import Buffer, Table, append, extend, reserve
from cython.cimports.isotok.native.hashing import combine
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.utf8 import char_width, previous_char
from cython.cimports.isotok.vocab.merges import Merges
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, id_of
from cython.cimports.libc.stdint import uint32_t, uint64_t


def push(queue: Buffer, candidate: Candidate) -> cython.int:
    """The queue is a heap in which each item has four children."""
    at = queue.size // cython.sizeof(Candidate)
    extend(queue, cython.sizeof(Candidate))
    heap = cython.cast(cython.pointer[Candidate], queue.data)
    while at and candidate.order < heap[(at - 1) // 4].order:
        heap[at] = heap[(at - 1) // 4]
        at = (at - 1) // 4
    heap[at] = candidate
    return 0


def pop(queue: Buffer) -> Candidate:
    queue.size -= cython.sizeof(Candidate)
    count = queue.size // cython.sizeof(Candidate)
    heap = cython.cast(cython.pointer[Candidate], queue.data)
    top, last = heap[0], heap[count]
    at: cython.size_t = 0
    while 4 * at + 1 < count:
        child = 4 * at + 1
        for other in range(4 * at + 2, min(4 * at + 5, count)):
            child = other if heap[other].order < heap[child].order else child
        if last.order <= heap[child].order:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = last
    return top


def draw(scratch: BpeScratch) -> cython.float:
    """A random number from 0 up to 1."""
    scratch.random += cython.cast(uint64_t, 0x2545F4914F6CDD1D)
    bits = combine(combine(combine(scratch.random, 0), 0), 0) >> 40
    return cython.cast(cython.float, bits) / (1 << 24)


class QueueMerger:
    def __init__(self, table: PairTable, dropout: float, ties: Sequence[tuple[int, int]]) -> None:
        """Each range of merges in `ties` has one priority."""
        self.table = table
        self.dropout = dropout
        self.priorities = Buffer()
        if ties and table.count:
            rank_count = rank_at(table, table.count - 1) + 1
            priorities = cython.cast(
                cython.pointer[uint32_t], extend(self.priorities, 4 * rank_count)
            )
            for number in range(table.count):
                priorities[rank_at(table, number)] = number
            for start, end in ties:
                for number in range(min(start, table.count), min(end, table.count)):
                    priorities[rank_at(table, number)] = start

    def mark_ties(
        self, merges: Merges, vocabulary: Vocabulary, ties: Sequence[tuple[int, int]]
    ) -> cython.int:
        """Marks the characters on both sides of where a merge with a shared priority joins."""
        self.at_tied_joins = Table()
        self.at_tied_joins.allocate(vocabulary.id_limit)
        number: cython.size_t
        for start, end in ties:
            for number in range(2 * min(start, self.table.count), 2 * min(end, self.table.count)):
                part = merges.part(number)
                at = 0 if number % 2 else previous_char(part.data, part.size)
                char_id = id_of(vocabulary, part.data + at, char_width(part.data[at]))
                if char_id != NO_TOKEN:
                    self.at_tied_joins.data[char_id] = True
        return 0

    def may_tie(
        self, run: cython.pointer[cython.const[uint32_t]], count: cython.size_t
    ) -> cython.bint:
        """If not, no such merge is ever on offer in the run, and ranks alone give the same."""
        found: cython.bint = False
        if self.at_tied_joins is not None:
            marks = self.at_tied_joins.data
            for at in range(1, count):
                found |= marks[run[at - 1] & ~CUT] & marks[run[at]]
        return found

    def merge(
        self, scratch: BpeScratch, run: cython.pointer[uint32_t], count: cython.size_t
    ) -> cython.int:
        """Treats stale and dropped candidates just as the reference does."""
        index = cython.address(self.table.index)
        scratch.queue.size = scratch.dropped.size = 0
        room = reserve(scratch.work, count * cython.sizeof(Chained))
        links = cython.cast(cython.pointer[Chained], room)
        for at in range(count):  # at first, every pair that has a merge is a candidate
            links[at] = Chained(at - 1, at + 1)
            if at:
                self.offer(scratch.queue, rank_of(index, run[at - 1], run[at]), at - 1)
        while scratch.queue.size:
            top = pop(scratch.queue)
            # A dropped candidate is set aside until one is not dropped, and then has another turn.
            if self.dropout and draw(scratch) < self.dropout:
                append(scratch.dropped, cython.address(top), cython.sizeof(Candidate))
                continue
            while scratch.dropped.size:
                scratch.dropped.size -= cython.sizeof(Candidate)
                again = scratch.dropped.data + scratch.dropped.size
                push(scratch.queue, cython.cast(cython.pointer[Candidate], again)[0])
            at = cython.cast(uint32_t, top.order)
            gone = links[at].next
            if gone >= count:  # the symbol is the last, or has itself been merged away
                continue
            rank = rank_of(index, run[at], run[gone])
            # The pair may have changed since. It still counts if it gives the same token.
            if rank == NO_MERGE or result_of(self.table.results, rank) != top.result:
                continue
            before, after = links[at].previous, links[gone].next
            run[at] = top.result
            links[at].next, links[gone].next = after, NO_TOKEN
            run[gone] = GONE
            if at:  # the new symbol makes a new pair with each neighbour
                self.offer(scratch.queue, rank_of(index, run[before], top.result), before)
            if after < count:
                links[after].previous = at
                self.offer(scratch.queue, rank_of(index, top.result, run[after]), at)
        return 0

    def offer(self, queue: Buffer, rank: uint32_t, place: uint32_t) -> cython.int:
        if rank == NO_MERGE:
            return 0
        priority: uint64_t = rank
        if self.priorities.size:
            priority = cython.cast(cython.pointer[uint32_t], self.priorities.data)[rank]
        return push(queue, Candidate((priority << 32) | place, result_of(self.table.results, rank)))
