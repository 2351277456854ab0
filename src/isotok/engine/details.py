# cython: infer_types=True
"""Turns the spans that the memo gives into the reference's offsets and word ids.

Each function works on the tokens of the worker's text, which are those of its result from `first`.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.worker import Worker, id_count
from cython.cimports.isotok.engine.steps.text import (
    STARTS_WORD,
    Span,
    origin_of,
    piece_count,
    pieces_of,
)
from cython.cimports.isotok.native.buffers import extend
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.libc.stdint import uint32_t


def number_words_by_marks(worker: Worker, first: cython.size_t) -> cython.int:
    """For a text in which every cut ends a word, and every word has a token."""
    spans = cython.cast(cython.pointer[Span], worker.result.spans.data) + first
    count = id_count(worker.result) - first
    words = cython.cast(cython.pointer[uint32_t], extend(worker.result.words, 4 * count))
    started: uint32_t = 0
    for i in range(count):
        started += spans[i].start // STARTS_WORD
        words[i] = started - 1
    return 0


def number_words_by_pieces(worker: Worker, first: cython.size_t) -> cython.int:
    """For a text whose pieces no later step divides."""
    spans = cython.cast(cython.pointer[Span], worker.result.spans.data) + first
    count = id_count(worker.result) - first
    words = cython.cast(cython.pointer[uint32_t], extend(worker.result.words, 4 * count))
    at: cython.size_t = 0
    for word in range(piece_count(worker.text)):
        piece = pieces_of(worker.text)[word]
        stop = count if piece.token == NO_TOKEN else at + 1
        while at < stop and spans[at].start % STARTS_WORD < piece.end:
            words[at] = word
            at += 1
    return 0


def to_input_chars(worker: Worker, first: cython.size_t, is_ascii: cython.bint) -> cython.int:
    """Turns spans in bytes of the worker's text into characters of the input."""
    spans = cython.cast(cython.pointer[Span], worker.result.spans.data) + first
    count = id_count(worker.result) - first
    for i in range(count):
        spans[i].start %= STARTS_WORD
    if worker.text.aligned:
        for i in range(count):
            spans[i] = origin_of(worker.text, spans[i].start, spans[i].end)
    if not is_ascii:
        char_at = cython.cast(cython.pointer[uint32_t], worker.char_at.data)
        for i in range(count):  # a token with part of a character gets all of it
            span = spans[i]
            start = char_at[span.start]
            spans[i] = Span(start, char_at[span.end - 1] + 1 if span.end > span.start else start)
    return 0
