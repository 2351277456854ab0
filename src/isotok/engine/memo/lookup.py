# cython: infer_types=True
"""The main loop: cut each piece into chunks at safe places, and look each chunk up in the memo.

The loop has no branch that depends on the text. A chunk that it does not find at once is deferred.
Each block of chunks is asked for before the one before it is answered, across pieces too.

Each pass over a block is a tight loop of its own, for two reasons. A prefetch holds up what follows
until its address is translated, so only prefetches close together overlap. And where speculative
store bypass is off, as on many virtual machines, a load waits for the addresses of all earlier
stores.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.lookup import (
    BLOCK,
    FourCounts,
    FourValues,
    Offsets,
    Outcomes,
    Places,
    Probes,
    Relay,
    Scan,
    SpanTable,
)
from cython.cimports.isotok.engine.memo.misses import Chunk, is_due, room_for_chunks
from cython.cimports.isotok.engine.memo.pool import ChunkEncoder
from cython.cimports.isotok.engine.memo.table import (
    LONGEST_INLINE,
    PADDINGS,
    Key,
    Memo,
    Slot,
    hash_keys,
)
from cython.cimports.isotok.engine.memo.worker import Worker, room_for_ids
from cython.cimports.isotok.engine.steps.text import NO_TOKEN, Piece, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import append, extend
from cython.cimports.isotok.native.kernel import WINDOW
from cython.cimports.isotok.native.simd import (
    Bytes,
    load64,
    load_16,
    lowest_bit,
    matching_halves,
    or_16,
    prefetch,
    store_16,
)
from cython.cimports.isotok.native.utf8 import is_continuation, previous_char
from cython.cimports.libc.stdint import int16_t, uint16_t, uint32_t, uint64_t

NO_SLOT = cython.declare(Slot)
OUTCOMES = cython.declare(Outcomes)
# An inline span as two 32-bit offsets.
SPANS = cython.declare(SpanTable)


def fill_tables() -> None:
    for packed in range(256):
        SPANS[packed] = packed >> 4 | cython.cast(uint64_t, packed & 15) << 32
    for halves in range(16):
        if halves & 3 == 3 or halves >> 2 == 3:
            OUTCOMES.mask[halves] = ~OUTCOMES.mask[halves]
            OUTCOMES.offset[halves] = 0 if halves & 3 == 3 else cython.sizeof(Slot)
        else:
            OUTCOMES.offset[halves] = cython.cast(cython.size_t, cython.address(NO_SLOT))
            OUTCOMES.is_miss[halves] = 1


fill_tables()


def ask(probes: cython.pointer[Probes], memo: Memo, data: Bytes) -> None:
    slots, shift = cython.cast(Bytes, memo.slots), memo.shift
    paddings = cython.cast(Bytes, PADDINGS)
    ends, count = probes.ends, probes.count
    offsets = cython.declare(Offsets)
    for i in range(BLOCK):  # the compiler makes vector code of this
        size: uint16_t = ends[i] - (ends - 1)[i]
        offsets[i] = min(size, cython.cast(uint16_t, LONGEST_INLINE + 1)) * cython.sizeof(Key)
    keys: cython.pointer[uint32_t] = probes.keys
    lanes: cython.size_t = (count + 7) // 8 * 8
    for i in range(count):
        or_16(keys + 4 * i, data + (ends - 1)[i], paddings + offsets[i])
    hash_keys(keys, count, probes.lines)
    for i in range(lanes):
        probes.lines[i] = (probes.lines[i] >> shift) * (2 * cython.sizeof(Slot))
    for i in range(count):
        prefetch(slots + probes.lines[i])


def compare(probes: cython.pointer[Probes], memo: Memo) -> uint64_t:
    """Leaves each chunk's slot, or an empty one. Returns a bit for each chunk that has none."""
    missed: uint64_t = 0
    i, slots = probes.count, cython.cast(Bytes, memo.slots)
    for j in range(3):
        probes.slots[i + j] = cython.address(NO_SLOT)
    while i:
        i -= 1
        line = slots + probes.lines[i]
        halves = matching_halves(probes.keys + 4 * i, line, line + cython.sizeof(Slot), 0)
        slot = (cython.cast(cython.size_t, line) & OUTCOMES.mask[halves]) + OUTCOMES.offset[halves]
        probes.slots[i] = cython.cast(cython.pointer[Slot], slot)
        missed += missed + OUTCOMES.is_miss[halves]
    return missed


def copy_ids(
    probes: cython.pointer[cython.const[Probes]],
    out: cython.pointer[uint32_t],
    places: cython.pointer[cython.size_t],
) -> cython.size_t:
    values = cython.declare(FourValues)
    counts = cython.declare(FourCounts)
    written: cython.size_t = 0
    count = probes.count
    for i in range(0, count, 4):
        for j in range(4):
            values[j] = load_16(probes.slots[i + j].ids)
            counts[j] = probes.slots[i + j].count
        for j in range(4):
            store_16(out + written, values[j])
            places[i + j] = written
            written += counts[j]
    return written


def copy_spans(
    probes: cython.pointer[cython.const[Probes]],
    window: cython.size_t,
    out: cython.pointer[uint64_t],
) -> None:
    start: uint64_t = window + probes.start
    for i in range(probes.count):
        slot, base = probes.slots[i], start << 32 | start
        first, second, third = SPANS[slot.spans[0]], SPANS[slot.spans[1]], SPANS[slot.spans[2]]
        count, start = slot.count, window + probes.ends[i]
        out[0], out[1], out[2] = base + first, base + second, base + third
        out += count


def first_places(doubts: Bytes, at: cython.size_t, count: cython.size_t) -> uint64_t:
    """The bits of up to 56 places."""
    return load64(doubts + (at >> 3)) >> (at & 7) & (cython.cast(uint64_t, 1) << count) - 1


def doubt_about(doubts: Bytes, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> uint32_t:
    """See `Chunk.doubt`. The places before the window are no longer known."""
    if start < 0:
        return 2
    at: cython.size_t = start + 1
    left: cython.size_t = end - at
    bits = first_places(doubts, at, min(left, 56))
    while left > 56:
        at, left = at + 56, left - 56
        bits |= first_places(doubts, at, min(left, 56)) << 1
    return min(bits, 2)


def answer(probes: cython.pointer[Probes], worker: Worker, with_spans: cython.bint) -> cython.int:
    add_tokens(worker, probes.tokens, probes.piece, with_spans)
    window = probes.window
    places = cython.declare(Places)
    out = room_for_ids(worker.known_ids, 3 * BLOCK)
    known = worker.known_ids.size // 4
    missed = compare(probes, worker.memo)
    written = copy_ids(probes, out, places)
    worker.known_ids.size += 4 * written
    if with_spans:
        spans = extend(worker.known_spans, 8 * written)
        copy_spans(probes, window, cython.cast(cython.pointer[uint64_t], spans))
    chunk = first = room_for_chunks(worker, BLOCK)
    slots, ends, doubts = cython.cast(Bytes, worker.memo.slots), probes.ends, probes.doubts
    while missed:
        i = lowest_bit(missed)
        missed &= missed - 1
        prefetch(slots + (probes.lines[i] ^ 2 * cython.sizeof(Slot)))
        start = ends[i - 1] if i else probes.start
        size, before = ends[i] - start, known + places[i]
        chunk.doubt = doubt_about(doubts, start, ends[i])
        chunk.start, chunk.size, chunk.known_before = window + start, size, before
        chunk += 1
    worker.deferred.size += (chunk - first) * cython.sizeof(Chunk)
    return 0


def add_tokens(
    worker: Worker,
    piece: cython.pointer[cython.const[Piece]],
    end: cython.pointer[cython.const[Piece]],
    with_spans: cython.bint,
) -> cython.int:
    """For pieces that are all added tokens."""
    while piece < end:
        append(worker.known_ids, cython.address(piece.token), 4)
        if with_spans:
            append(worker.known_spans, cython.address(piece.start), 8)
        piece += 1
    return 0


class Prober(ChunkEncoder):
    def encode(self, worker: Worker, with_spans: cython.bint) -> cython.int:
        worker.handled += worker.text.size
        relay = cython.declare(Relay)
        pieces = pieces_of(worker.text)
        relay.asked, relay.turn, relay.tokens = cython.NULL, 0, pieces
        for i in range(piece_count(worker.text)):
            if pieces[i].token == NO_TOKEN:
                self.add_piece(worker, cython.address(relay), pieces + i, with_spans)
        if relay.asked:
            answer(relay.asked, worker, with_spans)
        add_tokens(worker, relay.tokens, pieces + piece_count(worker.text), with_spans)
        return self.resolver.resolve(worker, with_spans)

    def add_piece(
        self,
        worker: Worker,
        relay: cython.pointer[Relay],
        piece: cython.pointer[cython.const[Piece]],
        with_spans: cython.bint,
    ) -> cython.int:
        """Leaves the last block unanswered. If the memo grows meanwhile, that only misses."""
        data, rules = worker.text.data, cython.address(self.rules)
        start: cython.size_t = piece.start
        end: cython.size_t = piece.end
        window = start
        while True:
            size: cython.size_t = min(end - window, WINDOW)
            while window + size < end and is_continuation(data[window + size]):
                size -= 1
            scan: cython.pointer[Scan] = relay.scans + relay.turn
            cuts: cython.pointer[int16_t] = scan.edges + 1
            count: cython.size_t = 0
            if self.has_cuts:
                out = cython.cast(cython.pointer[uint16_t], cuts)
                count = self.kernel.find_cuts(rules, data + window, size, out, scan.doubts)
            is_last: cython.bint = window + size == end
            scan.edges[0] = max(cython.cast(cython.Py_ssize_t, start - window), -16)
            cuts[count] = size
            count += is_last
            relay.turn ^= count > 0
            for number in range((count + BLOCK - 1) // BLOCK):
                first: cython.size_t = number * BLOCK
                block: cython.pointer[Probes] = relay.blocks + (relay.asked == relay.blocks)
                block.ends, block.count = cuts + first, min(count - first, BLOCK)
                block.window, block.doubts = window, cython.cast(Bytes, scan.doubts)
                block.start, start = start - window, window + block.ends[block.count - 1]
                block.tokens, block.piece, relay.tokens = relay.tokens, piece, piece + 1
                ask(block, worker.memo, data + window)
                if relay.asked:
                    answer(relay.asked, worker, with_spans)
                relay.asked = block
            if is_due(worker):
                self.resolver.resolve(worker, with_spans)
            if is_last:
                return 0
            window = previous_char(data, window + size)  # windows share a character
