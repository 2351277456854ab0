# cython: infer_types=True
"""The main loop: cut a piece into chunks at safe places, and look each chunk up in the memo.

Only a chunk that is not there goes through the remaining steps and the model.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.buffers import Buffer
from cython.cimports.isotok.engine.chars import CharTable, value_of
from cython.cimports.isotok.engine.chunks import BLOCK, Cuts, Probes, room_for_ids
from cython.cimports.isotok.engine.kernel import WINDOW, kernel
from cython.cimports.isotok.engine.memo import (
    INLINE_TOKENS,
    KEY_MASKS,
    LONGEST_KEPT,
    WHOLE_PIECE,
    Key,
    Memo,
    ids_in,
    key_for,
    line_of,
    tag,
)
from cython.cimports.isotok.engine.models.model import Model, Scratch, token_count, tokens_of
from cython.cimports.isotok.engine.native import Bytes, likely_true, prefetch
from cython.cimports.isotok.engine.steps.step import Chain, run_chain
from cython.cimports.isotok.engine.text import Text, origin_of, piece_count, pieces_of
from cython.cimports.isotok.engine.utf8 import is_continuation, previous_char
from cython.cimports.libc.stdint import uint16_t, uint32_t
from cython.cimports.libc.string import memcpy

from isotok.engine.settings import get_memo_bytes


class Worker:
    """All the memory that one thread needs to encode."""

    def __init__(self, memo_bytes: int) -> None:
        self.text, self.chunk = Text(), Text()
        self.scratch = Scratch()
        self.memo = Memo(memo_bytes)
        self.ids, self.char_at = Buffer(), Buffer()

    def shrink(self) -> None:
        self.text.shrink()
        self.chunk.shrink()
        self.scratch.shrink()
        self.ids.shrink()
        self.char_at.shrink()


class ChunkEncoder:
    def __init__(self, steps: Chain, model: Model, rules: CharTable | None) -> None:
        """`rules` gives each character's part in the cut rules; None means no cuts."""
        self.steps, self.model = steps, model
        self.kernel = kernel()
        self.tracks = not model.has_loose_spans
        self.idle_workers: list[Worker] = []
        self.memo_bytes = get_memo_bytes()
        self.has_cuts = rules is not None
        if rules is not None:
            self.rule_table = rules
            self.rules.chars = rules.values
            for byte in range(128):
                change = value_of(rules, byte) ^ (value_of(rules, byte - 16) if byte >= 16 else 0)
                self.rules.before[byte], self.rules.after[byte] = change & 0xFF, change >> 8

    def has_cut(self, before: str, after: str) -> bool:
        return self.has_cuts and bool(self.rule_table[before] & self.rule_table[after] >> 8)

    def borrow(self) -> Worker:
        worker: Worker = self.idle_workers.pop() if self.idle_workers else Worker(self.memo_bytes)
        worker.ids.size = worker.scratch.tokens.size = 0
        return worker

    def give_back(self, worker: Worker) -> cython.int:
        worker.shrink()
        self.idle_workers.append(worker)
        return 0

    def encode(
        self, worker: Worker, start: cython.size_t, end: cython.size_t, with_spans: cython.bint
    ) -> cython.int:
        """Adds a piece of `worker.text` to `worker.ids`, or with spans to the scratch tokens."""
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
                worker.memo.tidy()
                block: cython.size_t = min(count - first, BLOCK)
                if with_spans:
                    for i in range(first, first + block):
                        self.add_tokens(worker, start, window + cuts[i])
                        start = window + cuts[i]
                else:
                    self.add_ids(worker, data + window, start - window, cuts + first, block)
                    start = window + cuts[first + block - 1]
                first += block
            if is_last:
                return 0
            window = previous_char(data, window + size)  # windows share a character

    def add_ids(
        self,
        worker: Worker,
        data: Bytes,
        start: cython.Py_ssize_t,
        ends: cython.pointer[cython.const[uint16_t]],
        count: cython.size_t,
    ) -> cython.int:
        probes = cython.declare(Probes)
        slots, shift = worker.memo.slots, worker.memo.shift
        masks = KEY_MASKS
        at = start
        for i in range(count):
            key = key_for(masks, data + at, ends[i] - at)
            line = slots + line_of(key, shift)
            prefetch(line)
            probes[i].key, probes[i].line = key, line
            at = ends[i]
        out: cython.pointer[uint32_t] = room_for_ids(worker, INLINE_TOKENS * BLOCK)
        for i in range(count):
            key, line = probes[i].key, probes[i].line
            way: cython.size_t = line.key.low ^ key.low | line.key.high ^ key.high != 0
            slot = line + way
            if likely_true(not slot.key.low ^ key.low | slot.key.high ^ key.high):
                memcpy(out, slot.ids, 16)
                out += slot.count
                continue
            at = ends[i - 1] if i else start
            worker.ids.size = cython.cast(Bytes, out) - worker.ids.data
            self.add_ids_slowly(worker, key, data + at, ends[i] - at)
            out = room_for_ids(worker, INLINE_TOKENS * BLOCK)
        worker.ids.size = cython.cast(Bytes, out) - worker.ids.data
        return 0

    def add_ids_slowly(
        self, worker: Worker, key: Key, data: Bytes, size: cython.size_t
    ) -> cython.int:
        slot = worker.memo.find(key, data, size) if size <= LONGEST_KEPT else cython.NULL
        if slot:
            out = room_for_ids(worker, slot.count)
            worker.ids.size += 4 * slot.count
            ids = ids_in(worker.memo, slot)
            memcpy(out, ids, 32 if ids != slot.ids else 16)
            for i in range(8, slot.count, 8):
                memcpy(out + i, ids + i, 32)
            return 0
        worker.scratch.tokens.size = 0
        self.work_out(worker, key, data, size)
        tokens, count = tokens_of(worker.scratch), token_count(worker.scratch)
        out = room_for_ids(worker, count)
        worker.ids.size += 4 * count
        for i in range(count):
            out[i] = tokens[i].id
        return 0

    def add_tokens(self, worker: Worker, start: cython.size_t, end: cython.size_t) -> cython.int:
        data = worker.text.data + start
        first = token_count(worker.scratch)
        self.look_up(worker, key_for(KEY_MASKS, data, end - start), data, end - start)
        tokens = tokens_of(worker.scratch)
        for i in range(first, token_count(worker.scratch)):
            tokens[i].start += start
            tokens[i].end += start
        return 0

    def look_up(self, worker: Worker, key: Key, data: Bytes, size: cython.size_t) -> cython.int:
        slot = worker.memo.find(key, data, size) if size <= LONGEST_KEPT else cython.NULL
        if slot:
            return worker.memo.recall(slot, worker.scratch)
        return self.work_out(worker, key, data, size)

    def work_out(self, worker: Worker, key: Key, data: Bytes, size: cython.size_t) -> cython.int:
        """Adds the tokens of a chunk, or of a piece for the model alone, and remembers them."""
        first = token_count(worker.scratch)
        if key.high & tag(WHOLE_PIECE) or not self.steps.count:
            self.model.split(worker.scratch, data, size)
        else:
            self.run_steps(worker, data, size)
        if size <= LONGEST_KEPT and not self.model.is_random:
            count = token_count(worker.scratch) - first
            worker.memo.store(key, data, size, tokens_of(worker.scratch) + first, count)
        return 0

    def run_steps(self, worker: Worker, data: Bytes, size: cython.size_t) -> cython.int:
        worker.chunk.view(data, size, self.tracks)
        run_chain(self.steps, worker.chunk)
        count = piece_count(worker.chunk)
        for i in range(count):
            piece = pieces_of(worker.chunk)[i]
            data, size = worker.chunk.data + piece.start, piece.end - piece.start
            first = token_count(worker.scratch)
            if count == 1:
                self.model.split(worker.scratch, data, size)
            else:
                key = key_for(KEY_MASKS, data, size)
                key.high |= tag(WHOLE_PIECE)
                self.look_up(worker, key, data, size)
            for j in range(first, token_count(worker.scratch)):
                token = tokens_of(worker.scratch) + j
                span = origin_of(worker.chunk, piece.start + token.start, piece.start + token.end)
                token.start, token.end = span.start, span.end
        return 0
