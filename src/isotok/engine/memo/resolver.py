# cython: infer_types=True
"""Takes the chunks that the memo lacks through the remaining steps and the model.

Most of a model's time is a wait for memory. The chunks go through as the pieces of one text, which
lets those waits overlap.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.keys import MASKS, same_text
from cython.cimports.isotok.engine.memo.misses import RECENT_BITS, Misses
from cython.cimports.isotok.engine.memo.resolver import ByteFlags
from cython.cimports.isotok.engine.memo.worker import Worker
from cython.cimports.isotok.engine.models.model import Model, Token, flat_ids, tokens_of
from cython.cimports.isotok.engine.steps.step import Chain, run_chain
from cython.cimports.isotok.engine.steps.text import (
    STARTS_WORD,
    Piece,
    Span,
    Text,
    origin_of,
    piece_count,
    pieces_of,
)
from cython.cimports.isotok.native.buffers import append, reserve
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes, load64
from cython.cimports.isotok.native.utf8 import HIGH_BITS, char_width
from cython.cimports.libc.stdint import uint32_t, uint64_t


def drop_twins(data: Bytes, misses: cython.pointer[Misses]) -> cython.bint:
    """Drops most new misses that repeat an earlier one. Returns whether any is wanted."""
    items, hashes = misses.items + 0, misses.hashes + 0
    count: cython.size_t = 0
    is_any_wanted: cython.bint = False
    for i in range(misses.new_count):
        number = misses.new_ones[i]
        miss, recent = items + number, misses.recent + (hashes[number] >> (32 - RECENT_BITS))
        guess = recent[0]
        earlier = items + guess
        may_repeat: cython.bint = (guess < number) & (hashes[guess] == hashes[number])
        if (
            may_repeat
            and earlier.twin == guess
            and earlier.size == miss.size
            and same_text(MASKS, data + earlier.start, data + miss.start, miss.size)
        ):
            miss.twin, earlier.is_wanted, is_any_wanted = guess, True, True
        else:
            recent[0] = misses.new_ones[count] = number
            count += 1
            is_any_wanted |= miss.is_wanted
    misses.new_count = count
    return is_any_wanted


def has_no_marks(marks: Bytes, start: cython.size_t, end: cython.size_t) -> cython.bint:
    """Whether no place in a range has the top bit, with which the scan rules out a plain word."""
    seen: uint64_t = 0
    while start + 16 < end:
        seen |= load64(marks + start) | load64(marks + start + 8)
        start += 16
    mask = MASKS[end - start]
    seen |= (load64(marks + start) & mask.low) | (load64(marks + start + 8) & mask.high)
    return (seen & HIGH_BITS) == 0


def place_in_chunk(
    text: Text,
    piece: cython.pointer[cython.const[Piece]],
    chunk_start: uint32_t,
    tokens: cython.pointer[Token],
    count: cython.size_t,
) -> cython.bint:
    """Turns spans in a piece into spans in its chunk. Returns False if one of them is empty."""
    have_width: cython.bint = True
    if text.aligned or piece.start != chunk_start:
        for i in range(count):
            span = origin_of(text, piece.start + tokens[i].start, piece.start + tokens[i].end)
            tokens[i].start, tokens[i].end = span.start - chunk_start, span.end - chunk_start
            have_width &= span.start < span.end
    return have_width


class Resolver:
    def __init__(
        self, steps: Chain, later_steps: Chain, model: Model, dropped: bytes | None
    ) -> None:
        """Plain words skip `steps`. `dropped` is as in `Rules`."""
        self.steps, self.later_steps, self.model = steps, later_steps, model
        self.has_plain_words = dropped is not None
        self.dropped: ByteFlags
        for byte, is_dropped in enumerate(dropped or b""):
            self.dropped[byte] = is_dropped

    def tokenize_new(self, worker: Worker, with_spans: cython.bint) -> cython.int:
        """Gives each new miss its ids, and leaves its tokens in the scratch."""
        is_any_wanted: cython.bint = False
        if not self.model.is_random:
            is_any_wanted = drop_twins(worker.text.data, worker.misses)
        worker.new_chunks.view(worker.text.data, 0, with_spans or is_any_wanted)
        self.make_pieces(worker)
        run_chain(self.steps, worker.new_chunks)
        append(worker.new_chunks.pieces, worker.plain_words.data, worker.plain_words.size)
        run_chain(self.later_steps, worker.new_chunks)
        self.model.split_all(worker.scratch, worker.new_chunks)
        return self.assign_tokens(worker)

    def make_pieces(self, worker: Worker) -> cython.int:
        """Makes a piece of each new miss: among the plain words, or among the others."""
        data, misses = worker.text.data, worker.misses
        size = misses.new_count * cython.sizeof(Piece)
        worker.plain_words.size = 0
        others = cython.cast(cython.pointer[Piece], reserve(worker.new_chunks.pieces, size))
        words = cython.cast(cython.pointer[Piece], reserve(worker.plain_words, size))
        word_count: cython.size_t = 0
        for i in range(misses.new_count):  # the list that it does not belong in is overwritten
            number = misses.new_ones[i]
            miss = misses.items + number
            miss.first_token = miss.token_count = 0
            miss.ids = misses.hashes  # something that can be read, if it gets no piece
            span = Span(miss.start, miss.start + miss.size)
            others[i - word_count] = Piece(span.start, span.end, NO_TOKEN, number, span)
            if self.has_plain_words:
                head: uint32_t = span.start + self.dropped[data[span.start]]
                words[word_count] = Piece(head, span.end, NO_TOKEN, number, span)
                has_body: cython.bint = head + char_width(data[head]) < span.end
                inside = min(head + 1, span.end)
                word_count += has_body & has_no_marks(worker.marks.data, inside, span.end)
        worker.new_chunks.pieces.size = (misses.new_count - word_count) * cython.sizeof(Piece)
        worker.plain_words.size = word_count * cython.sizeof(Piece)
        return 0

    def assign_tokens(self, worker: Worker) -> cython.int:
        """An entry can tell neither of an empty span nor of a word without tokens, so a chunk that
        has one is not kept."""
        tokens, ids = tokens_of(worker.scratch), flat_ids(worker.scratch)
        ends = cython.cast(cython.pointer[uint32_t], worker.scratch.piece_ends.data)
        has_spans: cython.bint = worker.new_chunks.tracking and not self.model.has_loose_spans
        first: uint32_t = 0
        for i in range(piece_count(worker.new_chunks)):
            piece = pieces_of(worker.new_chunks) + i
            miss, count = worker.misses.items + piece.chunk, ends[i] - first
            miss.first_token = first - miss.token_count  # a chunk's pieces follow each other
            miss.ids = ids + miss.first_token
            miss.token_count += count
            if not count:
                miss.is_wanted, worker.has_empty_word = False, True
            elif has_spans:
                own = tokens + first
                miss.is_wanted &= place_in_chunk(worker.new_chunks, piece, miss.start, own, count)
                own.start |= STARTS_WORD
            first = ends[i]
        return 0
