# cython: infer_types=True
"""Resolves deferred chunks many at a time, and puts their tokens between the known ones.

Most of a lookup's or a merge's time is a wait for memory. Taking all chunks through one stage
before the next lets those waits overlap.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.misses import RECENT_BITS, ByteFlags, Chunk, Sorted
from cython.cimports.isotok.engine.memo.table import (
    LONGEST_INLINE,
    LONGEST_KEPT,
    MOST_TOKENS,
    are_equal,
    fits_inline,
    span_in,
)
from cython.cimports.isotok.engine.memo.worker import Worker, room_for_ids
from cython.cimports.isotok.engine.models.model import Model, flat_ids, tokens_of
from cython.cimports.isotok.engine.steps.step import Chain, run_chain
from cython.cimports.isotok.engine.steps.text import (
    NO_TOKEN,
    Piece,
    Span,
    origin_of,
    piece_count,
    pieces_of,
)
from cython.cimports.isotok.native.buffers import append, extend, reserve
from cython.cimports.isotok.native.utf8 import char_width
from cython.cimports.libc.stdint import uint16_t, uint32_t
from cython.cimports.libc.string import memcpy


def remember(
    worker: Worker, chunks: cython.pointer[Chunk], kinds: cython.pointer[cython.const[Sorted]]
) -> cython.int:
    """Finds all places before it fills any, so that the reads overlap. Of two chunks that get the
    same place, only the later is kept."""
    for i in range(kinds.found_count):
        chunk = chunks + kinds.found[i]
        if fits_inline(chunk.size, chunk.token_count):
            worker.memo.promote(kinds.keys[kinds.found[i]], kinds.hashes[kinds.found[i]])
    count: cython.size_t = 0
    for i in range(kinds.unknown_count):
        chunk, hashed = chunks + kinds.unknown[i], kinds.hashes[kinds.unknown[i]]
        if not chunk.is_wanted:
            worker.memo.note_seen(hashed)
        elif chunk.size <= LONGEST_KEPT and chunk.token_count <= MOST_TOKENS:
            is_spilled: cython.bint = not fits_inline(chunk.size, chunk.token_count)
            chunk.slot = worker.memo.place_for(hashed, is_spilled) - worker.memo.slots + 1
            kinds.unknown[count] = kinds.unknown[i]
            count += 1
    for i in range(count):
        chunk, key = chunks + kinds.unknown[i], kinds.keys[kinds.unknown[i]]
        slot, data = worker.memo.slots + chunk.slot - 1, worker.text.data + chunk.start
        tokens = tokens_of(worker.scratch) + chunk.first_token
        worker.memo.store(slot, key, data, chunk.size, tokens, chunk.token_count)
    return worker.memo.tidy() if count else 0


def copy_words(
    out: cython.pointer[uint32_t],
    words: cython.pointer[cython.const[uint32_t]],
    count: cython.size_t,
) -> None:
    """May read and write up to 16 words too many."""
    memcpy(out, words, 64)
    for at in range(16, count, 16):
        memcpy(out + at, words + at, 64)


def write_ids(worker: Worker, chunks: cython.pointer[Chunk], count: cython.size_t) -> cython.int:
    known_count = worker.known_ids.size // 4
    known = room_for_ids(worker.known_ids, 0) - known_count
    total: cython.size_t = known_count
    for i in range(count):
        twin = chunks + chunks[i].twin
        chunks[i].ids, chunks[i].token_count = twin.ids, twin.token_count
        total += twin.token_count
    out = cython.cast(cython.pointer[uint32_t], extend(worker.ids, 4 * total))
    taken: cython.size_t = 0
    for i in range(count):
        gap, ids, size = chunks[i].known_before - taken, chunks[i].ids, chunks[i].token_count
        copy_words(out, known + taken, gap)
        copy_words(out + gap, ids, size)
        taken += gap
        out += gap + size
    memcpy(out, known + taken, 4 * (known_count - taken))
    return 0


def write_spans(
    worker: Worker, chunks: cython.pointer[cython.const[Chunk]], count: cython.size_t
) -> cython.int:
    """Those of the ids that have just been written."""
    known_count = worker.known_spans.size // 4
    known = room_for_ids(worker.known_spans, 0) - known_count
    room = extend(worker.spans, 2 * worker.ids.size - worker.spans.size)
    out = cython.cast(cython.pointer[uint32_t], room)
    taken: cython.size_t = 0
    for i in range(count):
        gap: cython.size_t = 2 * chunks[i].known_before - taken
        copy_words(out, known + taken, gap)
        taken += gap
        out += gap
        twin, start = chunks + chunks[i].twin, chunks[i].start
        for j in range(twin.token_count):
            if twin.slot:
                span = span_in(worker.memo, worker.memo.slots + twin.slot - 1, j)
            else:
                token = tokens_of(worker.scratch)[twin.first_token + j]
                span = Span(token.start, token.end)
            out[0], out[1] = start + span.start, start + span.end
            out += 2
    memcpy(out, known + taken, 4 * (known_count - taken))
    return 0


class Resolver:
    """Takes a chunk that the memo lacks through the steps, the later steps and the model."""

    def __init__(
        self, steps: Chain, later_steps: Chain, model: Model, dropped: bytes | None
    ) -> None:
        """Plain words skip `steps`. `dropped` is as in `Rules`."""
        self.steps, self.later_steps, self.model = steps, later_steps, model
        self.has_plain_words = dropped is not None
        self.dropped: ByteFlags
        for byte, is_dropped in enumerate(dropped or b""):
            self.dropped[byte] = is_dropped

    def resolve(self, worker: Worker, with_spans: cython.bint) -> cython.int:
        chunks = cython.cast(cython.pointer[Chunk], worker.deferred.data)
        count = worker.deferred.size // cython.sizeof(Chunk)
        kinds = Sorted(cython.NULL, cython.NULL, cython.NULL, cython.NULL, 0, 0)
        if count:
            self.look_up(worker, chunks, count, cython.address(kinds))
        if kinds.unknown_count:
            self.gather_unknown(worker, chunks, cython.address(kinds))
            worker.unknown_chunks.tracking |= with_spans
            self.work_out(worker, chunks)
        write_ids(worker, chunks, count)
        if with_spans:
            write_spans(worker, chunks, count)
        worker.deferred.size = worker.known_ids.size = worker.known_spans.size = 0
        return 0 if self.model.is_random else remember(worker, chunks, cython.address(kinds))

    def look_up(
        self,
        worker: Worker,
        chunks: cython.pointer[Chunk],
        count: cython.size_t,
        kinds: cython.pointer[Sorted],
    ) -> cython.int:
        """Sorts the chunks, and gives the found ones their ids. See `vector.sorting`."""
        return 0

    def gather_unknown(
        self, worker: Worker, chunks: cython.pointer[Chunk], kinds: cython.pointer[Sorted]
    ) -> cython.int:
        """Makes a piece of each unknown chunk that has no twin, and keeps only those listed."""
        if not worker.recent.data:
            worker.recent.allocate(2 << RECENT_BITS)
        recent = cython.cast(cython.pointer[uint16_t], worker.recent.data)
        data, unknown, keys = worker.text.data, kinds.unknown, kinds.keys
        worker.unknown_chunks.view(data, 0, False)
        size = kinds.unknown_count * cython.sizeof(Piece)
        pieces = cython.cast(cython.pointer[Piece], reserve(worker.unknown_chunks.pieces, size))
        worker.plain_words.size = 0
        words = cython.cast(cython.pointer[Piece], reserve(worker.plain_words, size))
        plain: cython.size_t = 0
        needs_spans: cython.bint = False  # for the memo
        count: cython.size_t = 0
        for i in range(kinds.unknown_count):
            number = unknown[i]
            chunk = chunks + number
            needs_spans |= chunk.is_wanted
            chunk.token_count = 0
            # Whatever is left in `recent` from earlier chunks is only a guess, and is checked.
            guess = recent + (kinds.hashes[number] >> 32 - RECENT_BITS)
            twin = unknown[min(guess[0], i)]
            other = chunks + twin
            differs = keys[twin].low ^ keys[number].low | keys[twin].high ^ keys[number].high
            if (
                not differs | (guess[0] >= count)
                and (
                    chunk.size <= LONGEST_INLINE
                    or are_equal(data + other.start, data + chunk.start, chunk.size)
                )
                and not self.model.is_random
            ):
                chunk.twin = twin
                chunks[twin].is_wanted = needs_spans = True
                continue
            span = Span(chunk.start, chunk.start + chunk.size)
            pieces[count - plain] = Piece(span.start, span.end, NO_TOKEN, number, span)
            word: uint32_t = span.start + self.dropped[data[span.start]]
            words[plain] = Piece(word, span.end, NO_TOKEN, number, span)
            has_body: cython.bint = word + char_width(data[word]) < span.end
            plain += self.has_plain_words & has_body & (chunk.doubt <= word - span.start)
            guess[0], unknown[count] = count, number
            chunk.first_token, chunk.ids = 0, chunk.inline_ids
            count += 1
        kinds.unknown_count, worker.unknown_chunks.tracking = count, needs_spans
        worker.unknown_chunks.pieces.size = (count - plain) * cython.sizeof(Piece)
        worker.plain_words.size = plain * cython.sizeof(Piece)
        return 0

    def work_out(self, worker: Worker, chunks: cython.pointer[Chunk]) -> cython.int:
        """Leaves the unknown chunks' tokens in the scratch, with spans from their chunk's start."""
        run_chain(self.steps, worker.unknown_chunks)
        append(worker.unknown_chunks.pieces, worker.plain_words.data, worker.plain_words.size)
        run_chain(self.later_steps, worker.unknown_chunks)
        self.model.split_all(worker.scratch, worker.unknown_chunks)
        tokens = tokens_of(worker.scratch)
        ends = cython.cast(cython.pointer[uint32_t], worker.scratch.piece_ends.data)
        has_spans: cython.bint = worker.unknown_chunks.tracking and not self.model.has_loose_spans
        ids = flat_ids(worker.scratch)
        first: uint32_t = 0
        for i in range(piece_count(worker.unknown_chunks)):
            piece = pieces_of(worker.unknown_chunks)[i]
            chunk = chunks + piece.chunk
            chunk.first_token = first - chunk.token_count  # a chunk's pieces follow each other
            chunk.ids = ids + chunk.first_token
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
