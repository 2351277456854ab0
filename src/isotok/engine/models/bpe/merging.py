# cython: infer_types=True
"""BPE's loop: merge the pair of lowest rank, the leftmost of equals, until there is none.

Runs of symbols between cuts have nothing to do with each other, so they are merged in groups.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.models.bpe.merging import (
    FIRST_WINDOW,
    GROUP,
    LONGEST_RUN,
    Finished,
    Four,
    Group,
    SymbolRun,
    WindowIds,
)
from cython.cimports.isotok.engine.models.bpe.pair_index import CUT
from cython.cimports.isotok.engine.models.bpe.pairs import PairTable
from cython.cimports.isotok.engine.models.bpe.queue import GONE, QueueMerger
from cython.cimports.isotok.engine.models.bpe.scratch import BpeScratch
from cython.cimports.isotok.engine.models.model import (
    Token,
    flat_ids,
    token_count,
    tokens_of,
)
from cython.cimports.isotok.native.buffers import reserve
from cython.cimports.isotok.native.kernel import kernel
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy

from isotok.native.kernel import build_of

if TYPE_CHECKING:
    from collections.abc import Callable


class Merger:
    if TYPE_CHECKING:
        merge_group: Callable[..., None]

    def __init__(self, table: PairTable, queue: QueueMerger, needs_queue: bool) -> None:
        self.table, self.queue, self.needs_queue = table, queue, needs_queue
        self.kernel = kernel()
        build_of("isotok.engine.models.bpe.lockstep").add_loops(self)

    def merge(self, scratch: BpeScratch) -> cython.int:
        """Merges the scratch's tokens. An id has the bit CUT if no merge can cross its start."""
        count = token_count(scratch)
        if not count:
            return 0
        if not scratch.group.data:
            scratch.group.allocate(cython.sizeof(Group))
        group = cython.cast(cython.pointer[Group], scratch.group.data)
        ids = flat_ids(scratch)
        starts = cython.cast(cython.pointer[uint32_t], reserve(scratch.places, 4 * count))
        ids[count] = CUT
        run_count = self.kernel.places_below(ids, count, 0, starts)  # CUT is the sign bit
        starts[run_count] = count
        longest: cython.size_t = 0 if self.needs_queue else LONGEST_RUN
        first: cython.size_t = 0
        while first < run_count:
            start, end = starts[first], first  # a group takes as many whole runs as fit
            while end < run_count and starts[end + 1] - start < GROUP:
                size = starts[end + 1] - starts[end]
                if size > longest or self.queue.may_tie(ids + starts[end], size):
                    break
                group.runs[end - first] = SymbolRun(starts[end] - start, size)
                end += 1
            if end > first:
                self.merge_group(self, group, ids + start, starts[end] - start, end - first)
            else:
                end += 1
                self.merge_long(scratch, ids + start, starts[end] - start)
            first = end
        self.drop_merged(scratch, ids, starts)
        return 0

    def merge_long(
        self, scratch: BpeScratch, run: cython.pointer[uint32_t], count: cython.size_t
    ) -> cython.int:
        run[0] ^= CUT
        needs_queue: cython.bint = self.needs_queue or self.queue.may_tie(run, count)
        if needs_queue or not self.merge_in_windows(scratch, run, count):
            self.queue.merge(scratch, run, count)
        return 0

    def merge_in_windows(
        self, scratch: BpeScratch, run: cython.pointer[uint32_t], count: cython.size_t
    ) -> cython.bint:
        """Merges a long run in linear time. Returns False, with the run as it was, if it cannot.

        Tokens are the merges' result if each two neighbours are the result for their own symbols:
        the first merge across a boundary would also happen in that pair alone. So a window that
        starts at a finished token, and gives that token again, continues the result. If it gives
        another, the token was not finished, and the window starts further back.
        """
        group = cython.cast(cython.pointer[Group], scratch.group.data)
        room = cython.declare(WindowIds)
        window = room + 1
        done = cython.cast(
            cython.pointer[Finished], reserve(scratch.work, count * cython.sizeof(Finished))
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
            memcpy(window, run + start, 4 * size)
            window[0] |= CUT
            window[size] = CUT
            group.runs[0] = SymbolRun(0, size)
            self.merge_group(self, group, window, size, 1)
            if start and window[0] != (done[kept - back].id | CUT):
                back *= 2
                continue
            kept -= back
            for i in range(size):
                done[kept] = Finished(start + i, window[i] & GONE)
                kept += window[i] != GONE
            reached, back = start + size, 2
        for i in range(count):
            run[i] = GONE
        for i in range(kept):
            run[done[i].start] = done[i].id
        return True

    def drop_merged(
        self, scratch: BpeScratch, ids: cython.pointer[uint32_t], places: cython.pointer[uint32_t]
    ) -> None:
        """Closes the holes that merges have left, and moves the ends of the pieces with them."""
        symbols, count = tokens_of(scratch), token_count(scratch)
        kept = self.kernel.places_below(ids, count, GONE, places)
        for i in range(4):
            places[kept + i] = count
        for i in range(kept):
            at = places[i]
            symbols[i] = Token(ids[at] & GONE, symbols[at].start, symbols[places[i + 1] - 1].end)
        scratch.tokens.size = kept * cython.sizeof(Token)
        kept_before = ids  # of no more use as ids. A piece ends where a kept symbol starts.
        four = cython.declare(Four)
        for i in range(0, kept, 4):  # all loads first: they would wait for the stores' addresses
            for j in range(4):
                four[j] = places[i + j]
            for j in range(4):
                kept_before[four[j]] = i + j
        kept_before[count] = kept
        ends = cython.cast(cython.pointer[uint32_t], scratch.piece_ends.data)
        for i in range(scratch.piece_ends.size // 4):
            ends[i] = kept_before[ends[i]]
