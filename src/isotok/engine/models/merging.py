# cython: infer_types=True
"""BPE's loop: merge the pair of lowest rank, the leftmost of equals, until there is none.

Runs of symbols between cuts have nothing to do with each other, so many are merged in lockstep,
one merge each a round. The lookups of a round then overlap, and no branch depends on the text.

Gathering and scattering are separate loops. Where speculative store bypass is off, as on many
virtual machines, every load waits for the addresses of all earlier stores.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.buffers import reserve
from cython.cimports.isotok.engine.kernel import Run, kernel
from cython.cimports.isotok.engine.models.merging import (
    CUT,
    FIRST_WINDOW,
    GROUP,
    LONGEST_RUN,
    PLACE_BITS,
    Finished,
    Group,
    Merge,
    fetch,
    key_from,
    start_lookup,
)
from cython.cimports.isotok.engine.models.model import Scratch, Token, token_count, tokens_of
from cython.cimports.isotok.engine.models.pairs import NO_MERGE, PairTable
from cython.cimports.isotok.engine.models.queue import GONE, QueueMerger
from cython.cimports.isotok.engine.native import prefetch
from cython.cimports.isotok.engine.text import NO_TOKEN
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy


def drop_merged(scratch: Scratch) -> cython.int:
    symbols, count = tokens_of(scratch), token_count(scratch)
    kept_before = cython.cast(cython.pointer[uint32_t], reserve(scratch.work, 4 * count))
    kept: uint32_t = 0
    for i in range(count):
        symbol = symbols[i]
        symbols[kept] = Token(symbol.id & GONE, symbol.start, symbol.end)
        kept_before[i] = kept
        kept += symbol.id != GONE
    kept_before[count] = kept
    scratch.tokens.size = kept * cython.sizeof(Token)
    ends = cython.cast(cython.pointer[uint32_t], scratch.piece_ends.data)
    for i in range(scratch.piece_ends.size // 4):
        ends[i] = kept_before[ends[i]]
    return 0


class Merger:
    def __init__(self, table: PairTable, queue: QueueMerger, needs_queue: bool) -> None:
        self.table, self.queue, self.needs_queue = table, queue, needs_queue
        self.kernel = kernel()

    def merge(self, scratch: Scratch) -> cython.int:
        """Merges the scratch's tokens. An id has the bit CUT if no merge can cross its start."""
        symbols, count = tokens_of(scratch), token_count(scratch)
        if not count:
            return 0
        if not scratch.group.data:
            scratch.group.allocate(cython.sizeof(Group))
        symbols[count].id = CUT
        start: cython.size_t = 0
        while start < count:
            end = start + 1
            while not symbols[end].id & CUT:
                end += 1
            if end - start > LONGEST_RUN or self.needs_queue:
                symbols[start].id ^= CUT
                if self.needs_queue or not self.merge_in_windows(
                    scratch, symbols + start, end - start
                ):
                    self.queue.merge(scratch, symbols + start, end - start)
            else:
                end = min(start + GROUP - 1, count)
                while not symbols[end].id & CUT:
                    end -= 1
                group = cython.cast(cython.pointer[Group], scratch.group.data)
                self.merge_group(group, symbols + start, end - start)
            start = end
        return drop_merged(scratch)

    def merge_in_windows(
        self, scratch: Scratch, run: cython.pointer[Token], count: cython.size_t
    ) -> cython.bint:
        """Merges a long run in linear time. Returns False, with the run as it was, if it cannot.

        Tokens are the merges' result if each two neighbours are the result for their own symbols:
        the first merge across a boundary would also happen in that pair alone. So a window that
        starts at a finished token, and gives that token again, continues the result. If it gives
        another, the token was not finished, and the window starts further back.
        """
        group = cython.cast(cython.pointer[Group], scratch.group.data)
        scratch.dropped.size = 0
        window = cython.cast(
            cython.pointer[Token], reserve(scratch.work, GROUP * cython.sizeof(Token))
        )
        done = cython.cast(
            cython.pointer[Finished], reserve(scratch.dropped, count * cython.sizeof(Finished))
        )
        kept: cython.size_t = 0
        reached: cython.size_t = 0
        back: cython.size_t = 2
        while reached < count:
            back = min(back, kept)
            start: cython.size_t = done[kept - back].start if back else 0
            size: cython.size_t = min(reached + FIRST_WINDOW, count) - start
            if size >= GROUP:
                return False
            memcpy(window, run + start, size * cython.sizeof(Token))
            window[0].id |= CUT
            window[size].id = CUT
            self.merge_group(group, window, size)
            if start and window[0].id != done[kept - back].id | CUT:
                back *= 2
                continue
            kept -= back
            for i in range(size):
                done[kept] = Finished(start + i, window[i].id & GONE)
                kept += window[i].id != GONE
            reached, back = start + size, 2
        for i in range(kept):
            first, end = done[i].start, done[i + 1].start if i + 1 < kept else count
            run[first].id, run[first].end = done[i].id, run[end - 1].end
            for gone in range(first + 1, end):
                run[gone].id = GONE
        return True

    def merge_group(
        self, group: cython.pointer[Group], symbols: cython.pointer[Token], count: cython.size_t
    ) -> None:
        active = self.begin_group(group, symbols, count)
        while active:
            active = self.merge_once(group, symbols, active)

    def begin_group(
        self, group: cython.pointer[Group], symbols: cython.pointer[Token], count: cython.size_t
    ) -> cython.size_t:
        """Looks up every pair, and returns the number of runs."""
        index = self.table.index
        left: uint32_t = 0
        for at in range(count + 1):
            group.lookups[at] = start_lookup(cython.address(index), left, symbols[at].id)
            left = symbols[at].id
        fetch(group.lookups, count)
        for at in range(count + 1):
            group.keys[at] = key_from(group.lookups[at], at)
        for at in range(count + 1):
            group.previous[at], group.following[at] = at - 1, at + 1
        group.previous[0] = 0
        runs: cython.pointer[Run] = group.runs
        active: cython.size_t = 0
        for at in range(count + 1):
            runs[active].start = at
            active += symbols[at].id >> 31
        for i in range(active - 1):
            runs[i].count = runs[i + 1].start - runs[i].start
        return active - 1

    def merge_once(
        self, group: cython.pointer[Group], symbols: cython.pointer[Token], count: cython.size_t
    ) -> cython.size_t:
        """Does the best merge of each run that has one, and returns how many had."""
        index = self.table.index
        results = self.table.results
        runs: cython.pointer[Run] = group.runs
        self.kernel.find_lowest(group.keys, runs, count)
        active: cython.size_t = 0
        for i in range(count):
            run = runs[active] = runs[i]
            prefetch(results + (run.lowest >> PLACE_BITS))
            active += run.lowest >> PLACE_BITS != NO_MERGE
        for i in range(active):
            gone: uint32_t = runs[i].lowest & GROUP - 1
            kept: uint32_t = group.previous[gone]
            merged: uint32_t = results[runs[i].lowest >> PLACE_BITS] | symbols[kept].id & CUT
            left, right = symbols[group.previous[kept]].id, symbols[group.following[gone]].id
            group.merges[i] = Merge(merged, gone, kept, group.following[gone])
            group.lookups[2 * i] = start_lookup(cython.address(index), left, merged)
            group.lookups[2 * i + 1] = start_lookup(cython.address(index), merged, right)
        fetch(group.lookups, 2 * active)
        for i in range(active):
            merge = group.merges[i]
            before_key = key_from(group.lookups[2 * i], merge.kept)
            after_key = key_from(group.lookups[2 * i + 1], merge.after)
            symbols[merge.kept].id, symbols[merge.kept].end = merge.id, symbols[merge.gone].end
            symbols[merge.gone].id, group.keys[merge.gone] = GONE, NO_TOKEN
            group.following[merge.kept], group.previous[merge.after] = merge.after, merge.kept
            group.keys[merge.kept], group.keys[merge.after] = before_key, after_key
        return active
