# cython: infer_types=True
"""Resolves deferred chunks many at a time, and puts their tokens between the known ones.

Most of a lookup's or a merge's time is a wait for memory. Taking all chunks through one stage
before the next lets those waits overlap.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.buffers import extend
from cython.cimports.isotok.engine.deferred import RECENT_BITS, Chunk
from cython.cimports.isotok.engine.memo import (
    INLINE_TOKENS,
    LONGEST_INLINE,
    LONGEST_KEPT,
    PADDINGS,
    are_equal,
    hash_of,
    holds_text,
    ids_in,
    is_doubtful,
    key_for,
    line_of,
    slot_for,
    span_in,
    was_seen,
)
from cython.cimports.isotok.engine.models.model import Model, tokens_of
from cython.cimports.isotok.engine.native import prefetch
from cython.cimports.isotok.engine.steps.step import Chain, run_chain
from cython.cimports.isotok.engine.text import (
    NO_TOKEN,
    Piece,
    Span,
    origin_of,
    piece_count,
    pieces_of,
)
from cython.cimports.isotok.engine.worker import Worker, room_for_ids
from cython.cimports.libc.stdint import uint16_t, uint32_t
from cython.cimports.libc.string import memcpy


def copy_words(
    out: cython.pointer[uint32_t],
    words: cython.pointer[cython.const[uint32_t]],
    count: cython.size_t,
) -> cython.pointer[uint32_t]:
    """May read and write up to 16 words too many. Returns the end."""
    memcpy(out, words, 64)
    for at in range(16, count, 16):
        memcpy(out + at, words + at, 64)
    return out + count


def write_out(
    worker: Worker,
    chunks: cython.pointer[cython.const[Chunk]],
    count: cython.size_t,
    as_spans: cython.bint,
) -> cython.int:
    known = room_for_ids(worker.known_ids, 0) - worker.known_ids.size // 4
    total: cython.size_t = 0
    for i in range(count):
        total += chunks[chunks[i].twin].token_count
    total = (total << as_spans) + worker.known_ids.size // 4
    out = room_for_ids(worker.ids, total)
    worker.ids.size += 4 * total
    taken: cython.size_t = 0
    for i in range(count):
        out = copy_words(out, known + taken, chunks[i].known_before - taken)
        taken, start = chunks[i].known_before, chunks[i].start
        chunk = chunks + chunks[i].twin
        if chunk.slot and not as_spans:
            out = copy_words(out, ids_in(worker.memo, chunk.slot), chunk.token_count)
            continue
        tokens = tokens_of(worker.scratch) + (0 if chunk.slot else chunk.first_token)
        if not as_spans:
            for j in range(chunk.token_count):
                out[j] = tokens[j].id
            out = out + chunk.token_count
            continue
        for j in range(chunk.token_count):
            span = (
                span_in(worker.memo, chunk.slot, j)
                if chunk.slot
                else Span(tokens[j].start, tokens[j].end)
            )
            out[0], out[1] = start + span.start, start + span.end
            out = out + 2
    copy_words(out, known + taken, worker.known_ids.size // 4 - taken)
    return 0


class Resolver:
    """`steps` and `model` are what a chunk goes through if the memo does not have it."""

    def __init__(self, steps: Chain, model: Model) -> None:
        self.steps, self.model = steps, model

    def resolve(self, worker: Worker, as_spans: cython.bint) -> cython.int:
        chunks = cython.cast(cython.pointer[Chunk], worker.deferred.data)
        count = worker.deferred.size // cython.sizeof(Chunk)
        has_unknown: cython.bint = count and self.look_up(worker, chunks, count)
        if has_unknown:
            self.work_out(worker, chunks)
        write_out(worker, chunks, count, as_spans)
        worker.deferred.size = worker.known_ids.size = 0
        if self.model.is_random:
            return 0
        for i in range(count):
            chunk = chunks + i
            if chunk.slot:
                if chunk.size <= LONGEST_INLINE and chunk.token_count <= INLINE_TOKENS:
                    worker.memo.promote(chunk.key, chunk.line)
            elif chunk.twin == i and chunk.size <= LONGEST_KEPT:
                tokens = tokens_of(worker.scratch) + chunk.first_token
                data = worker.text.data + chunk.start
                worker.memo.store(chunk.key, data, chunk.size, tokens, chunk.token_count)
        return worker.memo.tidy() if has_unknown else 0

    def look_up(
        self, worker: Worker, chunks: cython.pointer[Chunk], count: cython.size_t
    ) -> cython.int:
        """Finds slots, and makes a piece of each chunk that has neither a slot nor a twin."""
        data = worker.text.data
        for i in range(count):
            chunks[i].key = key_for(PADDINGS, data + chunks[i].start, chunks[i].size)
            chunks[i].line = line_of(chunks[i].key, worker.memo.shift)
        for i in range(count):  # most doubtful chunks are new: spare them the wait for their slots
            if is_doubtful(data + chunks[i].start, chunks[i].size):
                chunks[i].line *= was_seen(worker.memo, chunks[i].key)
        slots = worker.memo.slots
        for i in range(count):
            prefetch(slots + chunks[i].line)
            prefetch(slots + (chunks[i].line ^ 2))
        for i in range(count):
            chunks[i].slot = slot_for(slots, chunks[i].line, chunks[i].key)
        for i in range(count):
            if chunks[i].slot:
                prefetch(ids_in(worker.memo, chunks[i].slot))
        if not worker.recent.data:
            worker.recent.allocate(2 << RECENT_BITS)
        recent = cython.cast(cython.pointer[uint16_t], worker.recent.data)
        worker.unknown_chunks.view(data, 0, True)
        for i in range(count):
            chunk = chunks + i
            text, size = data + chunk.start, chunk.size
            chunk.twin = i
            if chunk.slot and holds_text(worker.memo, chunk.slot, text, size):
                chunk.token_count = chunk.slot.count
                continue
            chunk.slot, chunk.first_token, chunk.token_count = cython.NULL, 0, 0
            # Whatever is left in `recent` from earlier chunks is only a guess, and is checked.
            guess = recent + (hash_of(chunk.key) >> 64 - RECENT_BITS)
            other = chunks + guess[0]
            if (
                guess[0] < i
                and other.key.low == chunk.key.low
                and other.key.high == chunk.key.high
                and (size <= LONGEST_INLINE or are_equal(data + other.start, text, size))
                and not self.model.is_random
            ):
                chunk.twin = other.twin
            else:
                guess[0] = i
                span = Span(chunk.start, chunk.start + size)
                piece = extend(worker.unknown_chunks.pieces, cython.sizeof(Piece))
                cython.cast(cython.pointer[Piece], piece)[0] = Piece(
                    span.start, span.end, NO_TOKEN, i, span
                )
        return piece_count(worker.unknown_chunks) > 0

    def work_out(self, worker: Worker, chunks: cython.pointer[Chunk]) -> cython.int:
        """Leaves the unknown chunks' tokens in the scratch, with spans from their chunk's start."""
        run_chain(self.steps, worker.unknown_chunks)
        self.model.split_all(worker.scratch, worker.unknown_chunks)
        tokens = tokens_of(worker.scratch)
        ends = cython.cast(cython.pointer[uint32_t], worker.scratch.piece_ends.data)
        has_spans: cython.bint = not self.model.has_loose_spans
        first: uint32_t = 0
        for i in range(piece_count(worker.unknown_chunks)):
            piece = pieces_of(worker.unknown_chunks)[i]
            chunk = chunks + piece.chunk
            if not chunk.token_count:
                chunk.first_token = first
            chunk.token_count += ends[i] - first
            if has_spans and (worker.unknown_chunks.aligned or piece.start != chunk.start):
                for j in range(first, ends[i]):
                    start, end = piece.start + tokens[j].start, piece.start + tokens[j].end
                    span = origin_of(worker.unknown_chunks, start, end)
                    tokens[j].start, tokens[j].end = (
                        span.start - chunk.start,
                        span.end - chunk.start,
                    )
            first = ends[i]
        return 0
