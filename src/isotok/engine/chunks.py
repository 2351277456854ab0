# cython: infer_types=True
"""The main loop: cut each piece into chunks at safe places, and look each chunk up in the memo.

The loop has no branch that depends on the text. A chunk that it does not find at once is deferred.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.buffers import append
from cython.cimports.isotok.engine.chars import value_of
from cython.cimports.isotok.engine.chunks import (
    LEAD,
    PLACE_MASK,
    BLOCK,
    Cuts,
    FourValues,
    Places,
    Probes,
    Value,
    Values,
    end_probe,
    start_probe,
)
from cython.cimports.isotok.engine.deferred import Resolver, defer, is_due
from cython.cimports.isotok.engine.kernel import WINDOW, kernel
from cython.cimports.isotok.engine.memo import KEY_MASKS
from cython.cimports.isotok.engine.native import load64, lowest_bit, store64
from cython.cimports.isotok.engine.text import NO_TOKEN, piece_count, pieces_of
from cython.cimports.isotok.engine.utf8 import is_continuation, previous_char
from cython.cimports.isotok.engine.worker import Worker, room_for_ids
from cython.cimports.libc.stdint import uint16_t, uint64_t

from isotok.engine.settings import get_memo_bytes

if TYPE_CHECKING:
    from isotok.engine.cuts import Rules


def add_known(
    worker: Worker,
    start: cython.size_t,
    window: cython.size_t,
    ends: cython.pointer[cython.const[uint16_t]],
    count: cython.size_t,
) -> cython.int:
    """Looks up the chunks from `start` on, whose ends count from `window`."""
    probes, found, places = cython.declare(Probes), cython.declare(Values), cython.declare(Places)
    data = worker.text.data + window
    slots, shift = worker.memo.slots, worker.memo.shift
    masks = KEY_MASKS
    at: cython.Py_ssize_t = start - window
    written: cython.size_t = 0
    lead: cython.size_t = min(count, LEAD)
    for i in range(lead):
        probes[i], at = start_probe(slots, shift, masks, data + at, ends[i] - at), ends[i]
    for i in range(lead, count):
        probes[i], at = start_probe(slots, shift, masks, data + at, ends[i] - at), ends[i]
        written = end_probe(probes + i - LEAD, found + i - LEAD, places + i - LEAD, written)
    for i in range(count - lead, count):
        written = end_probe(probes + i, found + i, places + i, written)

    # Scattering is kept apart, and loads come before stores: where speculative store bypass is
    # off, every load waits for the addresses of all earlier stores.
    out = room_for_ids(worker.known_ids, written)
    known = worker.known_ids.size // 4
    worker.known_ids.size += 4 * written
    store64(places + count, written * cython.cast(uint64_t, 0x0001000100010001))
    four = cython.declare(FourValues)
    for block in range(0, count, 64):
        missed: uint64_t = 0
        for i in range(block, min(block + 64, count), 4):
            packed = load64(places + i)
            for j in range(4):
                four[j] = found[i + j]
            for j in range(4):
                cython.cast(cython.pointer[Value], out + (packed >> 16 * j & PLACE_MASK))[0] = four[
                    j
                ]
            flags: uint64_t = packed >> 15 & cython.cast(uint64_t, 0x0001000100010001)
            missed |= flags * cython.cast(uint64_t, 0x1000200040008000) >> 60 << i - block
        while missed:
            i = block + lowest_bit(missed)
            missed &= missed - 1
            first = window + ends[i - 1] if i else start
            defer(worker, first, window + ends[i], known + (places[i] & PLACE_MASK))
    return 0


class ChunkEncoder:
    def __init__(self, resolver: Resolver, rules: Rules | None) -> None:
        self.resolver = resolver
        self.kernel = kernel()
        self.idle_workers: list[Worker] = []
        self.memo_bytes = get_memo_bytes()
        self.has_cuts = rules is not None
        if rules is None:
            return
        self.rule_table, self.rules.for_pairs, followers = rules
        self.rules.chars = self.rule_table.values
        for byte in range(128):
            change = value_of(self.rule_table, byte)
            self.rules.followers[byte] = self.rules.third[byte] = followers[byte]
            if byte >= 16:
                change ^= value_of(self.rule_table, byte - 16)
                self.rules.third[byte] ^= self.rules.followers[byte - 16]
            self.rules.before[byte], self.rules.after[byte] = change & 0xFF, change >> 8

    def has_cut(self, before: str, after: str) -> bool:
        """Whether there is a cut between two characters, whatever follows."""
        table = self.rule_table
        return self.has_cuts and bool(table[before] & table[after] >> 8 & self.rules.for_pairs)

    def borrow(self) -> Worker:
        worker: Worker = self.idle_workers.pop() if self.idle_workers else Worker(self.memo_bytes)
        worker.reset()
        return worker

    def give_back(self, worker: Worker) -> cython.int:
        worker.shrink()
        self.idle_workers.append(worker)
        return 0

    def encode(self, worker: Worker, as_spans: cython.bint) -> cython.int:
        """Adds to `worker.ids` the ids of `worker.text`, or their spans in it."""
        for i in range(piece_count(worker.text)):
            piece = pieces_of(worker.text) + i
            if piece.token == NO_TOKEN:
                self.add_piece(worker, piece.start, piece.end, as_spans)
            elif as_spans:
                append(worker.known_ids, cython.address(piece.start), 8)
            else:
                append(worker.known_ids, cython.address(piece.token), 4)
        return self.resolver.resolve(worker, as_spans)

    def add_piece(
        self, worker: Worker, start: cython.size_t, end: cython.size_t, as_spans: cython.bint
    ) -> cython.int:
        data = worker.text.data
        cuts = cython.declare(Cuts)
        window = start
        while True:
            size: cython.size_t = min(end - window, WINDOW)
            while window + size < end and is_continuation(data[window + size]):
                size -= 1
            count: cython.size_t = 0
            if self.has_cuts:
                count = self.kernel.find_cuts(cython.address(self.rules), data + window, size, cuts)
            is_last: cython.bint = window + size == end
            cuts[count] = size
            count += is_last
            first: cython.size_t = 0
            while first < count:
                block: cython.size_t = min(count - first, BLOCK)
                if as_spans:
                    for i in range(first, first + block):
                        defer(worker, start, window + cuts[i], worker.known_ids.size // 4)
                        start = window + cuts[i]
                else:
                    add_known(worker, start, window, cuts + first, block)
                first += block
                start = window + cuts[first - 1]
                if is_due(worker):
                    self.resolver.resolve(worker, as_spans)
            if is_last:
                return 0
            window = previous_char(data, window + size)  # windows share a character
