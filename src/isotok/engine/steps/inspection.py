# cython: infer_types=True
"""What steps make of a text, as Python strings and character offsets."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.step import Chain, run_chain
from cython.cimports.isotok.engine.steps.text import Span, Text, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import Buffer, extend
from cython.cimports.isotok.native.simd import load64
from cython.cimports.isotok.native.strings import to_str
from cython.cimports.isotok.native.utf8 import HIGH_BITS, is_continuation
from cython.cimports.libc.stdint import uint32_t


def index_chars(text: Text, char_at: Buffer) -> cython.int:
    """Notes for each byte of a text just loaded which character it is in."""
    char_at.size = 0
    indexes = cython.cast(cython.pointer[uint32_t], extend(char_at, 4 * text.size))
    data = text.data
    count: uint32_t = 0
    at: cython.size_t
    for at in range(0, text.size, 16):  # may run into the buffers' slack
        if not (load64(data + at) | load64(data + at + 8)) & HIGH_BITS:
            for i in range(16):
                indexes[at + i] = count + i
            count += 16
            continue
        for i in range(16):
            count += not is_continuation(data[at + i])
            indexes[at + i] = count - 1
    return 0


def in_chars(char_at: Buffer, span: Span) -> Span:
    """Byte offsets as character offsets, by the reference's rules for those out of range."""
    indexes = cython.cast(cython.pointer[uint32_t], char_at.data)
    size = char_at.size // 4
    if span.start >= size:
        return span
    start = indexes[span.start]
    if span.end < size:
        return Span(start, indexes[span.end])
    return Span(start, indexes[size - 1] + 1 if span.end == size else start + 2)


def text_of(text: Text, start: cython.size_t, end: cython.size_t) -> str:
    return to_str(text.data + start, end - start)


def text_after(chain: Chain, source: object, tracking: cython.bint) -> str:
    text = Text()
    text.load_str(source, tracking)
    run_chain(chain, text)
    return text_of(text, 0, text.size)


def pieces_after(chain: Chain, source: object) -> list[tuple[str, tuple[int, int]]]:
    text, char_at = Text(), Buffer()
    text.load_str(source, True)
    index_chars(text, char_at)
    run_chain(chain, text)
    result = []
    for i in range(piece_count(text)):
        piece = pieces_of(text)[i]
        span = in_chars(char_at, piece.origin)
        result.append((text_of(text, piece.start, piece.end), (span.start, span.end)))
    return result
