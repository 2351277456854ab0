# cython: infer_types=True
"""Runs every step on the whole text, with no cuts and no memo, to see each token's word."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.model import (
    Model,
    Scratch,
    Token,
    tokens_of,
)
from cython.cimports.isotok.engine.steps.inspection import in_chars, index_chars, text_of
from cython.cimports.isotok.engine.steps.step import Chain, run_chain
from cython.cimports.isotok.engine.steps.text import (
    NO_TOKEN,
    Span,
    Text,
    piece_count,
    pieces_of,
    span_at,
)
from cython.cimports.isotok.native.buffers import Buffer, extend
from cython.cimports.isotok.native.simd import store32
from cython.cimports.isotok.results.lists import id_list, span_list
from cython.cimports.libc.stdint import uint32_t, uint64_t


def split_pieces(text: Text, model: Model, scratch: Scratch, words: Buffer) -> cython.int:
    """Gives each token, added ones too, the number of its piece."""
    model.split_all(scratch, text)
    first: uint32_t = 0
    for word in range(piece_count(text)):
        end = cython.cast(cython.pointer[uint32_t], scratch.piece_ends.data)[word]
        count: uint32_t = end - first if pieces_of(text)[word].token == NO_TOKEN else 1
        for _ in range(count):
            store32(extend(words, 4), word)
        first = end
    return 0


def trace(
    steps: Chain, model: Model, source: object, matching: cython.int, seed: uint64_t
) -> tuple[list[tuple[int, int]], list[int], dict[int, str]]:
    text, scratch, words, char_at, spans = Text(), Scratch(), Buffer(), Buffer(), Buffer()
    text.load_str(source, True)
    text.matching, scratch.random = matching, seed
    with cython.nogil:
        index_chars(text, char_at)
        run_chain(steps, text)
        split_pieces(text, model, scratch, words)
    count = words.size // 4
    modelled = tokens_of(scratch)
    word_of = cython.cast(cython.pointer[uint32_t], words.data)
    span_of = cython.cast(cython.pointer[Span], extend(spans, count * cython.sizeof(Span)))
    spellings = {}
    for i in range(count):
        piece = pieces_of(text)[word_of[i]]
        token = Token(piece.token, 0, piece.end - piece.start)
        if piece.token == NO_TOKEN:
            token = modelled[0]
            modelled += 1
        span = Span(token.start, token.end)  # the reference leaves it so if it is out of range
        if token.end <= piece.end - piece.start:
            span.start = span_at(text, piece.start + token.start).start
            span.end = span_at(text, piece.start + token.end - 1).end
        span_of[i] = in_chars(char_at, span)
        if piece.token != NO_TOKEN:
            spellings[i] = text_of(text, piece.start, piece.end)
        elif (spelling := model.own_spelling(token, text.data + piece.start)) is not None:
            spellings[i] = spelling
    edges = cython.cast(cython.pointer[uint32_t], span_of)
    return span_list(edges, count), id_list(word_of, count), spellings
