# cython: infer_types=True
"""Runs every step on the whole text, with no cuts and no memo, for what those cannot tell.

Both functions take a worker whose text has just been loaded.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.worker import Worker
from cython.cimports.isotok.engine.models.model import Model, Token, tokens_of
from cython.cimports.isotok.engine.steps.inspection import in_chars, index_chars, text_of
from cython.cimports.isotok.engine.steps.step import Chain, run_chain
from cython.cimports.isotok.engine.steps.text import (
    Piece,
    Span,
    Text,
    piece_count,
    pieces_of,
    span_at,
)
from cython.cimports.isotok.native.buffers import append, extend
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import store32
from cython.cimports.libc.stdint import uint32_t


def span_of(text: Text, piece: cython.pointer[cython.const[Piece]], token: Token) -> Span:
    """In bytes of the input."""
    if token.end > piece.end - piece.start:  # the reference leaves it so if it is out of range
        return Span(token.start, token.end)
    first, last = piece.start + token.start, piece.start + token.end - 1
    return Span(span_at(text, first).start, span_at(text, last).end)


def add_traced(steps: Chain, model: Model, worker: Worker, with_words: cython.bint) -> cython.int:
    """Adds each token's id and offsets to the result, and perhaps its word."""
    index_chars(worker.text, worker.char_at)
    run_chain(steps, worker.text)
    model.split_all(worker.scratch, worker.text)
    ends = cython.cast(cython.pointer[uint32_t], worker.scratch.piece_ends.data)
    for word in range(piece_count(worker.text)):
        piece = pieces_of(worker.text) + word
        added = Token(piece.token, 0, piece.end - piece.start)
        tokens, count = cython.address(added), 1
        if piece.token == NO_TOKEN:
            first = ends[word - 1] if word else 0
            tokens, count = tokens_of(worker.scratch) + first, ends[word] - first
        for i in range(count):
            span = in_chars(worker.char_at, span_of(worker.text, piece, tokens[i]))
            store32(extend(worker.result.ids, 4), tokens[i].id)
            append(worker.result.spans, cython.address(span), cython.sizeof(Span))
            if with_words:
                store32(extend(worker.result.words, 4), word)
    return 0


def spellings_in(steps: Chain, model: Model, worker: Worker) -> dict[int, str]:
    """By their index, the strings of added tokens, and of those whose id does not tell it."""
    text = worker.text
    with cython.nogil:
        run_chain(steps, text)
        model.split_all(worker.scratch, text)
    ends = cython.cast(cython.pointer[uint32_t], worker.scratch.piece_ends.data)
    spellings = {}
    added_count: cython.size_t = 0
    for word in range(piece_count(text)):
        piece, first = pieces_of(text)[word], ends[word - 1] if word else 0
        if piece.token != NO_TOKEN:
            spellings[first + added_count] = text_of(text, piece.start, piece.end)
            added_count += 1
        for i in range(first, ends[word]):
            spelling = model.own_spelling(tokens_of(worker.scratch)[i], text.data + piece.start)
            if spelling is not None:
                spellings[i + added_count] = spelling
    return spellings
