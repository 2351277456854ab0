# cython: infer_types=True
"""The main loop: cut each piece into chunks at safe places, and look each chunk up in the memo.

The loop has no branch that depends on the text. A chunk that it does not find at once is deferred.

Each pass over a block is a tight loop of its own, for two reasons. A prefetch holds up what follows
until its address is translated, so only prefetches close together overlap. And where speculative
store bypass is off, as on many virtual machines, a load waits for the addresses of all earlier
stores.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.buffers import append
from cython.cimports.isotok.engine.chunks import (
    BLOCK,
    Cuts,
    FourCounts,
    FourValues,
    Places,
    Probes,
    SpanTable,
    TwoProbes,
    Value,
)
from cython.cimports.isotok.engine.deferred import Chunk, Resolver, is_due, room_for_chunks
from cython.cimports.isotok.engine.kernel import WINDOW, CutRules, kernel
from cython.cimports.isotok.engine.memo import PADDINGS, Key, Memo, Slot, inline_key, line_of
from cython.cimports.isotok.engine.native import Bytes, choose, lowest_bit, prefetch, store64
from cython.cimports.isotok.engine.text import NO_TOKEN, piece_count, pieces_of
from cython.cimports.isotok.engine.utf8 import is_continuation, previous_char
from cython.cimports.isotok.engine.worker import Worker, room_for_ids
from cython.cimports.libc.stdint import uint16_t, uint32_t, uint64_t

from isotok.engine.settings import get_memo_bytes

if TYPE_CHECKING:
    from isotok.engine.cuts import Rules


NO_SLOT = cython.declare(Slot)
# An inline span as two 32-bit offsets.
SPANS = cython.declare(SpanTable)


def fill_spans() -> None:
    for packed in range(256):
        SPANS[packed] = packed >> 4 | cython.cast(uint64_t, packed & 15) << 32


fill_spans()


def ask(probes: cython.pointer[Probes], memo: Memo, data: Bytes) -> None:
    slots, shift = memo.slots, memo.shift
    paddings: cython.pointer[Key] = PADDINGS
    at, ends, count = probes.start, probes.ends, probes.count
    for i in range(count):
        key = probes.keys[i] = inline_key(paddings, data + at, ends[i] - at)
        probes.slots[i] = slots + line_of(key, shift)
        at = ends[i]
    for i in range(count):
        prefetch(probes.slots[i])


def compare(probes: cython.pointer[Probes]) -> uint64_t:
    """Leaves each chunk's slot, or an empty one. Returns a bit for each chunk that has none."""
    missed: uint64_t = 0
    i = probes.count
    for j in range(3):
        probes.slots[i + j] = cython.address(NO_SLOT)
    while i:
        i -= 1
        key, slot = probes.keys[i], probes.slots[i]
        slot = slot + cython.cast(
            cython.size_t, slot.key.low ^ key.low | slot.key.high ^ key.high != 0
        )
        is_miss: uint64_t = slot.key.low ^ key.low | slot.key.high ^ key.high != 0
        probes.slots[i] = cython.cast(
            cython.pointer[Slot], choose(is_miss, cython.address(NO_SLOT), slot)
        )
        missed += missed + is_miss
    return missed


def copy_ids(
    probes: cython.pointer[cython.const[Probes]],
    out: cython.pointer[uint32_t],
    places: cython.pointer[uint16_t],
) -> cython.size_t:
    values = cython.declare(FourValues)
    counts = cython.declare(FourCounts)
    written: cython.size_t = 0
    for i in range(0, probes.count, 4):
        for j in range(4):
            values[j] = cython.cast(cython.pointer[Value], probes.slots[i + j].ids)[0]
            counts[j] = probes.slots[i + j].count
        for j in range(4):
            cython.cast(cython.pointer[Value], out + written)[0] = values[j]
            places[i + j] = written
            written += counts[j]
    return written


def copy_spans(
    probes: cython.pointer[cython.const[Probes]],
    window: cython.size_t,
    out: cython.pointer[uint32_t],
    places: cython.pointer[uint16_t],
) -> cython.size_t:
    written: cython.size_t = 0
    start: uint64_t = window + probes.start
    for i in range(probes.count):
        slot, base = probes.slots[i], start << 32 | start
        first, second, third = SPANS[slot.spans[0]], SPANS[slot.spans[1]], SPANS[slot.spans[2]]
        count, start = slot.count, window + probes.ends[i]
        store64(out + written, base + first)
        store64(out + written + 2, base + second)
        store64(out + written + 4, base + third)
        places[i] = written
        written += 2 * count
    return written


def answer(
    probes: cython.pointer[Probes], worker: Worker, window: cython.size_t, as_spans: cython.bint
) -> cython.int:
    places = cython.declare(Places)
    out = room_for_ids(worker.known_ids, 6 * BLOCK)
    known = worker.known_ids.size // 4
    missed = compare(probes)
    written = copy_spans(probes, window, out, places) if as_spans else copy_ids(probes, out, places)
    worker.known_ids.size += 4 * written
    chunk = first = room_for_chunks(worker, BLOCK)
    while missed:
        i = lowest_bit(missed)
        missed &= missed - 1
        start = probes.ends[i - 1] if i else probes.start
        chunk.start, chunk.size = window + start, probes.ends[i] - start
        chunk.known_before = known + places[i]
        chunk += 1
    worker.deferred.size += (chunk - first) * cython.sizeof(Chunk)
    return 0


class ChunkEncoder:
    def __init__(self, resolver: Resolver, rules: Rules | None) -> None:
        self.rules: CutRules
        self.resolver = resolver
        self.kernel = kernel()
        self.idle_worker: Worker | None = None  # the last one to come back
        self.idle_workers: list[Worker] = []
        self.memo_bytes = get_memo_bytes()
        self.has_cuts = rules is not None
        if rules is None:
            return
        self.rule_table, self.rules.for_pairs, in_ascii = rules
        self.rules.chars = self.rule_table.values
        values = sorted({0, *in_ascii})
        kind: cython.int
        for kind, value in enumerate(values):
            self.rules.before[kind], self.rules.after[kind] = value & 0xFF, value >> 8 & 0xFF
            self.rules.third[kind] = value >> 16
        for byte in range(128):
            kind = self.rules.classes[byte] = values.index(in_ascii[byte])
            self.rules.class_rows[byte] = kind ^ (
                self.rules.classes[byte - 16] if byte >= 16 else 0
            )

    def has_cut(self, before: str, after: str) -> bool:
        """Whether there is a cut between two characters, whatever follows."""
        table = self.rule_table
        return self.has_cuts and bool(table[before] & table[after] >> 8 & self.rules.for_pairs)

    def borrow(self) -> Worker:
        worker: Worker = cython.cast(Worker, self.idle_worker)
        self.idle_worker = None
        if worker is None:
            worker = self.idle_workers.pop() if self.idle_workers else Worker(self.memo_bytes)
        worker.reset()
        return worker

    def give_back(self, worker: Worker) -> cython.int:
        worker.shrink()
        if self.idle_worker is not None:
            self.idle_workers.append(self.idle_worker)
        self.idle_worker = worker
        return 0

    def encode(self, worker: Worker, as_spans: cython.bint) -> cython.int:
        """Adds to `worker.ids` the ids of `worker.text`, or their spans in it."""
        worker.handled += worker.text.size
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
        probes = cython.declare(TwoProbes)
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
            for number in range((count + BLOCK - 1) // BLOCK + 1):  # asks one block ahead
                first: cython.size_t = number * BLOCK
                if first < count:
                    block = probes + number % 2
                    block.ends = cuts + first
                    block.count = min(count - first, BLOCK)
                    block.start, start = start - window, window + block.ends[block.count - 1]
                    ask(block, worker.memo, data + window)
                if number:
                    answer(probes + (number - 1) % 2, worker, window, as_spans)
            if is_due(worker):
                self.resolver.resolve(worker, as_spans)
            if is_last:
                return 0
            window = previous_char(data, window + size)  # windows share a character
