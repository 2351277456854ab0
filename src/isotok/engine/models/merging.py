# cython: infer_types=True
"""BPE's loop: merge the pair of lowest rank, the leftmost of equals, until there is none.

Runs of symbols between cuts have nothing to do with each other, so many are merged in lockstep,
one merge each a round. The lookups of a round then overlap, and no branch depends on the text.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.kernel import Run, kernel
from cython.cimports.isotok.engine.models.merging import (
    CUT,
    GROUP,
    LONGEST_RUN,
    PLACE_BITS,
    TO_LOOK_UP,
    Group,
    start_lookup,
)
from cython.cimports.isotok.engine.models.model import Scratch, Token, token_count, tokens_of
from cython.cimports.isotok.engine.models.pairs import NO_MERGE, PairTable, rank_in, rank_of
from cython.cimports.isotok.engine.models.queue import QueueMerger
from cython.cimports.isotok.engine.native import prefetch
from cython.cimports.isotok.engine.text import NO_TOKEN
from cython.cimports.libc.stdint import uint32_t


def drop_merged(scratch: Scratch) -> None:
    symbols, count = tokens_of(scratch), token_count(scratch)
    kept_before = cython.cast(cython.pointer[uint32_t], scratch.links.data)
    kept: uint32_t = 0
    for i in range(count):
        symbol = symbols[i]
        symbols[kept] = symbol
        kept_before[i] = kept
        kept += symbol.id != NO_TOKEN
    kept_before[count] = kept
    scratch.tokens.size = kept * cython.sizeof(Token)
    ends = cython.cast(cython.pointer[uint32_t], scratch.piece_ends.data)
    for i in range(scratch.piece_ends.size // 4):
        ends[i] = kept_before[ends[i]]


class Merger:
    def __init__(self, table: PairTable, queue: QueueMerger, needs_queue: bool) -> None:
        self.table, self.queue, self.needs_queue = table, queue, needs_queue
        self.kernel = kernel()

    def merge(self, scratch: Scratch) -> cython.int:
        """Merges all of the scratch's tokens, which are symbols with links, starting with a cut."""
        symbols, count = tokens_of(scratch), token_count(scratch)
        if not count:
            return 0
        if not scratch.group.data:
            scratch.group.allocate(cython.sizeof(Group))
        group = cython.cast(cython.pointer[Group], scratch.group.data)
        links = cython.cast(cython.pointer[uint32_t], scratch.links.data)
        links[count] = CUT
        start: cython.size_t = 0
        while start < count:
            end = start + 1
            while links[end] != CUT:
                end += 1
            if end - start > LONGEST_RUN or self.needs_queue:
                self.queue.merge(scratch, symbols + start, end - start)
            else:
                end = min(start + GROUP - 1, count)
                while links[end] != CUT:
                    end -= 1
                self.merge_group(group, symbols + start, links + start, end - start)
            start = end
        drop_merged(scratch)
        return 0

    def merge_group(
        self,
        group: cython.pointer[Group],
        symbols: cython.pointer[Token],
        links: cython.pointer[cython.const[uint32_t]],
        count: cython.size_t,
    ) -> None:
        """A symbol that is merged into the one before it gets the id NO_TOKEN."""
        runs: cython.pointer[Run] = group.runs
        results = self.table.results
        active: cython.size_t = 0
        for at in range(count + 1):
            link = links[at]
            if link == TO_LOOK_UP:
                link = rank_of(self.table, symbols[at - 1].id, symbols[at].id)
            is_cut: uint32_t = link == CUT
            group.keys[at] = link << PLACE_BITS | at | -is_cut
            group.walls[at] = -is_cut
            group.previous[at], group.following[at] = at - (at > 0), at + 1
            runs[active].start = at
            active += is_cut
        active -= 1
        for i in range(active):
            runs[i].count = runs[i + 1].start - runs[i].start
        while True:
            active = self.kernel.pick_runs(group.keys, runs, active, NO_MERGE << PLACE_BITS)
            if not active:
                return
            for i in range(active):
                prefetch(results + (runs[i].lowest >> PLACE_BITS))
            for i in range(active):
                gone: uint32_t = runs[i].lowest & GROUP - 1
                kept: uint32_t = group.previous[gone]
                after: uint32_t = group.following[gone]
                merged = results[runs[i].lowest >> PLACE_BITS]
                symbols[kept].id, symbols[kept].end = merged, symbols[gone].end
                symbols[gone].id = group.keys[gone] = NO_TOKEN
                group.following[kept], group.previous[after] = after, kept
                left, right = symbols[group.previous[kept]].id, symbols[after].id
                group.lookups[2 * i] = start_lookup(
                    self.table, left, merged, kept, group.walls[kept]
                )
                group.lookups[2 * i + 1] = start_lookup(
                    self.table, merged, right, after, group.walls[after]
                )
            for i in range(2 * active):
                lookup = group.lookups[i]
                rank = rank_in(lookup.bucket, lookup.key)
                group.keys[lookup.place] = rank << PLACE_BITS | lookup.place | lookup.mask
