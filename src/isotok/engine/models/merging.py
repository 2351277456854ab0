# cython: infer_types=True
"""BPE's loop: merge the pair of lowest rank, the leftmost of equals, until there is none."""

from __future__ import annotations

from collections.abc import Sequence

import cython
from cython.cimports.isotok.engine.buffers import Buffer, append, extend
from cython.cimports.isotok.engine.hashing import combine
from cython.cimports.isotok.engine.models.merging import (
    CUT,
    SHORT_RUN,
    Candidate,
    Link,
    RunBytes,
    RunWords,
)
from cython.cimports.isotok.engine.models.model import Scratch, Token, token_count, tokens_of
from cython.cimports.isotok.engine.models.pairs import NO_ID, NO_MERGE, PairTable, rank_of
from cython.cimports.isotok.engine.text import NO_TOKEN
from cython.cimports.libc.stdint import uint32_t, uint64_t


def push(queue: Buffer, candidate: Candidate) -> cython.int:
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


def draw(scratch: Scratch) -> cython.float:
    """A random number from 0 up to 1."""
    scratch.random += cython.cast(uint64_t, 0x2545F4914F6CDD1D)
    bits = combine(combine(combine(scratch.random, 0), 0), 0) >> 40
    return cython.cast(cython.float, bits) / (1 << 24)


class Merger:
    def __init__(
        self,
        table: PairTable,
        dropout: float,
        ties: Sequence[tuple[int, int]],
        has_odd_merges: bool,
    ) -> None:
        """Each range of `ties` has one priority. An odd merge may not lengthen its token."""
        self.table = table
        self.dropout = dropout
        self.priorities = Buffer()
        self.needs_queue = has_odd_merges or dropout > 0 or len(ties) > 0
        if ties:
            priorities = cython.cast(
                cython.pointer[uint32_t], extend(self.priorities, 4 * table.count)
            )
            for rank in range(table.count):
                priorities[rank] = rank
            for start, end in ties:
                for rank in range(min(start, table.count), min(end, table.count)):
                    priorities[rank] = start

    def merge(self, scratch: Scratch, first: cython.size_t) -> cython.int:
        """Merges the tokens from `first` on, which are those of one piece.

        They come with, in place of `start`, the rank of their pair with the token before, NO_MERGE
        or CUT.
        """
        tokens = tokens_of(scratch) + first
        count = token_count(scratch) - first
        out = tokens
        start: cython.size_t = 0
        while start < count:
            end = start + 1
            while end < count and tokens[end].start != CUT:
                end += 1
            if end == start + 1:
                out[0] = tokens[start]
                out += 1
            elif end - start <= SHORT_RUN and not self.needs_queue:
                out += self.merge_by_scanning(tokens + start, end - start, out)
            else:
                out += self.merge_by_queue(scratch, tokens + start, end - start, out)
            start = end
        scratch.tokens.size = (out - tokens_of(scratch)) * cython.sizeof(Token)
        previous_end: uint32_t = 0
        while tokens < out:
            tokens.start, previous_end = previous_end, tokens.end
            tokens += 1
        return 0

    def merge_by_scanning(
        self,
        run: cython.pointer[cython.const[Token]],
        count: cython.size_t,
        out: cython.pointer[Token],
    ) -> cython.size_t:
        # Places count from 1, between two that merge with nothing. A key is the rank of a place's
        # pair with the next, above the place.
        ids, keys = cython.declare(RunWords), cython.declare(RunWords)
        previous, following = cython.declare(RunBytes), cython.declare(RunBytes)
        ids[0] = ids[count + 1] = NO_ID
        best: uint32_t = NO_TOKEN
        for at in range(1, count + 1):
            ids[at] = run[at - 1].id
            previous[at], following[at] = at - 1, at + 1
            keys[at] = (run[at].start if at < count else NO_MERGE) << 8 | at
            best = min(best, keys[at])
        while best >> 8 < NO_MERGE:
            at = best & 0xFF
            gone, before = following[at], previous[at]
            after = following[gone]
            ids[at] = merged = self.table.results[best >> 8]
            following[at], previous[after] = after, at
            left: uint32_t = rank_of(self.table, ids[before], merged) << 8 | before
            right: uint32_t = rank_of(self.table, merged, ids[after]) << 8 | at
            best = keys[gone] = keys[before] = keys[at] = NO_TOKEN
            for i in range(1, count):  # runs while the two lookups are on their way
                best = min(best, keys[i])
            keys[before], keys[at] = left, right
            best = min(best, min(left, right))
        written: cython.size_t = 0
        at = 1
        while at <= count:
            token_id, at = ids[at], following[at]
            out[written].id, out[written].end = token_id, run[at - 2].end
            written += 1
        return written

    def merge_by_queue(
        self,
        scratch: Scratch,
        run: cython.pointer[Token],
        count: cython.size_t,
        out: cython.pointer[Token],
    ) -> cython.Py_ssize_t:
        """Takes n log n, and treats stale and dropped candidates just as the reference does."""
        scratch.work.size = scratch.queue.size = 0
        links = cython.cast(cython.pointer[Link], extend(scratch.work, count * cython.sizeof(Link)))
        scratch.dropped.size = 0
        for at in range(count):
            links[at] = Link(at - 1, at + 1)
            if at:
                self.offer(scratch.queue, run[at].start, at - 1)
        while scratch.queue.size:
            top = pop(scratch.queue)
            if self.dropout and draw(scratch) < self.dropout:
                append(scratch.dropped, cython.address(top), cython.sizeof(Candidate))
                continue
            while scratch.dropped.size:
                scratch.dropped.size -= cython.sizeof(Candidate)
                again = scratch.dropped.data + scratch.dropped.size
                push(scratch.queue, cython.cast(cython.pointer[Candidate], again)[0])
            at = cython.cast(uint32_t, top.order)
            gone = links[at].next
            if gone >= count:
                continue
            rank = rank_of(self.table, run[at].id, run[gone].id)
            if rank == NO_MERGE or self.table.results[rank] != top.result:
                continue
            before, after = links[at].previous, links[gone].next
            run[at].id, run[at].end = top.result, run[gone].end
            links[at].next, links[gone].next = after, NO_TOKEN
            if at:
                self.offer(scratch.queue, rank_of(self.table, run[before].id, top.result), before)
            if after < count:
                links[after].previous = at
                self.offer(scratch.queue, rank_of(self.table, top.result, run[after].id), at)
        scratch.work.size = 0
        written: cython.size_t = 0
        at = 0
        while at < count:
            out[written] = run[at]
            written += 1
            at = links[at].next
        return written

    def offer(self, queue: Buffer, rank: uint32_t, place: uint32_t) -> cython.int:
        if rank == NO_MERGE:
            return 0
        priority: uint64_t = rank
        if self.priorities.size:
            priority = cython.cast(cython.pointer[uint32_t], self.priorities.data)[rank]
        return push(queue, Candidate(priority << 32 | place, self.table.results[rank]))
