# cython: infer_types=True
"""Steps that change the text, and the reference's rules for where each new byte came from.

A step only reports its edits, from left to right. Nothing is copied before the first one, so a
text that needs none costs a scan. `text.read` is how far the old text has been dealt with.

Most of the reference's normalizers align by position: each new character takes the span of the
next old one (`text.cursor`), unless it is marked as added. So the cursor can fall out of step with
`text.read`, and offsets are exact only if it does so here too.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.step import Step
from cython.cimports.isotok.engine.steps.text import (
    NO_TOKEN,
    Piece,
    Span,
    Text,
    check_size,
    piece_count,
    pieces_of,
    span_at,
)
from cython.cimports.isotok.native.buffers import (
    append,
    extend,
    refuse,
    reserve,
    swap,
    unimplemented,
)
from cython.cimports.isotok.native.simd import Bytes, load64
from cython.cimports.isotok.native.utf8 import (
    HIGH_BITS,
    char_width,
    previous_char,
    read_char,
    write_char,
)
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.libc.string import memcpy

# In place of the last character's change, before there is one.
NOTHING_YET = cython.declare(cython.int, 2)


class Rewriter(Step):
    def __init__(self, *, positional: bool, always_edits: bool = False) -> None:
        """`always_edits`: the reference realigns the piece even when nothing in it changes."""
        self.positional = positional
        self.always_edits = always_edits

    def apply(self, text: Text) -> cython.int:
        text.copying = False
        text.positional = self.positional
        for i in range(piece_count(text)):
            piece = text.piece = pieces_of(text) + i
            text.read = text.cursor = piece.start
            text.new_start = text.new_bytes.size
            text.edited = text.frozen = False
            if piece.token == NO_TOKEN:
                if self.always_edits and is_zero_width(text, piece.start):
                    begin_edits(text)
                self.rewrite(text, piece.start, piece.end)
            if text.edited:
                keep(text, piece.end)
            if text.copying:
                if text.frozen or not text.edited:
                    copy(text, piece.start, piece.end)
                close_piece(text, piece)
        if text.copying:
            swap(text.bytes, text.new_bytes)
            swap(text.spans, text.new_spans)
            swap(text.pieces, text.new_pieces)
            text.data, text.size, text.aligned = text.bytes.data, text.bytes.size, text.tracking
            text.is_writable = True
        return 0

    def rewrite(self, text: Text, start: cython.size_t, end: cython.size_t) -> cython.int:
        """Reports the edits to one piece."""
        return unimplemented()


def is_in_step(text: Text) -> cython.bint:
    """Whether the next new character takes the span of the old one that it is made from."""
    return not text.tracking or (text.cursor == text.read and not text.frozen)


def keep(text: Text, end: cython.size_t) -> cython.int:
    """Takes over the old text up to `end`."""
    if not text.edited:
        begin_edits(text)
    if text.read == end:
        return 0
    if is_in_step(text):
        copy(text, text.read, end)
        text.read = text.cursor = end
        text.last_change = 0
    while text.read < end:
        char = read_char(text.data + text.read)
        emit(text, char.code, 0)
        text.read += char.width
    return 0


def replace(
    text: Text,
    start: cython.size_t,
    end: cython.size_t,
    data: Bytes,
    size: cython.size_t,
    span: Span,
) -> cython.int:
    """Replaces a range by bytes that all have one span."""
    keep(text, start)
    text.read = text.cursor = end
    return write(text, data, size, span)


def substitute(
    text: Text, start: cython.size_t, end: cython.size_t, data: Bytes, size: cython.size_t
) -> cython.int:
    """Replaces one character by any number of them, aligned by position."""
    if overwrite(text, start, end, data, size):
        return 0
    keep(text, start)
    shares_span: cython.bint = is_in_step(text)
    text.read = end
    if not text.tracking:
        return append(text.new_bytes, data, size)
    if shares_span:
        text.cursor = end
        return write(text, data, size, span_at(text, start))
    if not size:
        advance(text, 1)
    at: cython.size_t = 0
    while at < size:
        char = read_char(data + at)
        emit(text, char.code, at > 0)
        at += char.width
    return 0


def may_overwrite(text: Text) -> cython.bint:
    return text.is_writable and not is_zero_width(text, text.piece.start)


def overwrite(
    text: Text, start: cython.size_t, end: cython.size_t, data: Bytes, size: cython.size_t
) -> cython.bint:
    """Puts one character in the place of one of the same width, if it can.

    That is the same as keeping it, so no span moves and nothing is copied.
    """
    if size != end - start or size != char_width(data[0]):
        return False
    if size != char_width(text.data[start]) or not may_overwrite(text):
        return False
    out = cython.cast(cython.pointer[uint8_t], text.data) + start
    for i in range(size):
        out[i] = data[i]
    return True


def emit(text: Text, code: uint32_t, change: cython.int) -> cython.int:
    """Adds a character. `change` is 1 if it is new, 0 if it replaces one old one, -1 for two..."""
    encoded: uint32_t = 0
    data = cython.cast(cython.pointer[uint8_t], cython.address(encoded))
    width = write_char(data, code)
    span = Span(text.piece.origin.start, text.piece.origin.start)
    if text.tracking and change <= 0:
        take_span(text, cython.address(span))
        advance(text, -change)
    elif text.tracking and text.cursor > text.piece.start:
        span = span_at(text, text.cursor - 1)
    text.last_change = change
    return write(text, data, width, span)


def absorb(text: Text, count: cython.size_t) -> cython.int:
    """Lets the last character written stand for `count` more old ones, if there is one."""
    if not text.tracking or text.last_change == NOTHING_YET:
        return 0
    if text.last_change > 0:
        span = cython.declare(Span)
        take_span(text, cython.address(span))
        spans = cython.cast(cython.pointer[Span], text.new_spans.data)
        end = text.new_bytes.size
        for at in range(previous_char(text.new_bytes.data, end), end):
            spans[at] = span
        text.last_change = 0
        count -= 1
    advance(text, count)
    return 0


def is_zero_width(text: Text, at: cython.size_t) -> cython.bint:
    return text.aligned and span_at(text, at).start == span_at(text, at).end


def begin_edits(text: Text) -> cython.int:
    piece = text.piece
    if not text.copying:
        text.copying = True
        text.new_bytes.size = text.new_spans.size = text.new_pieces.size = text.new_start = 0
        reserve(text.new_bytes, text.size)
        for i in range(piece - pieces_of(text)):
            copy(text, pieces_of(text)[i].start, pieces_of(text)[i].end)
            close_piece(text, pieces_of(text) + i)
    text.edited = True
    text.last_change = NOTHING_YET
    if text.positional and is_zero_width(text, piece.start):
        # The reference writes the whole new piece over only the part that has width.
        text.frozen = piece.origin.start == piece.origin.end
        while not text.frozen and text.cursor < piece.end and is_zero_width(text, text.cursor):
            text.cursor += 1
        copy(text, piece.start, text.cursor)
    return 0


def copy(text: Text, start: cython.size_t, end: cython.size_t) -> cython.int:
    append(text.new_bytes, text.data + start, end - start)
    if text.tracking:
        size = (end - start) * cython.sizeof(Span)
        spans = cython.cast(cython.pointer[Span], extend(text.new_spans, size))
        if text.aligned:
            memcpy(spans, cython.cast(cython.pointer[Span], text.spans.data) + start, size)
            return 0
        data = text.data
        for at in range(start, end):  # the compiler makes vector code of this
            spans[at - start] = Span(at, at + 1)
        at = start
        while at < end:
            if not load64(data + at) & HIGH_BITS:
                at += 8
                continue
            width = char_width(data[at])
            for i in range(width):
                spans[at + i - start] = Span(at, at + width)
            at += width
    return 0


def close_piece(text: Text, piece: cython.pointer[cython.const[Piece]]) -> cython.int:
    end = text.new_bytes.size
    check_size(end)
    if end > text.new_start:
        closed = Piece(text.new_start, end, piece.token, piece.chunk, piece.origin)
        append(text.new_pieces, cython.address(closed), cython.sizeof(Piece))
    text.new_start = end
    return 0


def write(text: Text, data: Bytes, size: cython.size_t, span: Span) -> cython.int:
    out = extend(text.new_bytes, size)
    for i in range(size):
        out[i] = data[i]
    if text.new_bytes.size >> 31:
        check_size(text.new_bytes.size)
    if text.tracking:
        spans = cython.cast(
            cython.pointer[Span], extend(text.new_spans, size * cython.sizeof(Span))
        )
        for i in range(size):
            spans[i] = span
    return 0


def take_span(text: Text, span: cython.pointer[Span]) -> cython.int:
    if text.cursor >= text.piece.end:
        refuse(
            b"a step inserted text that has no place in the input (an empty match or an empty "
            b"Prepend), and a later step cannot align it"
        )
    span[0] = span_at(text, text.cursor)
    advance(text, 1)
    return 0


def advance(text: Text, count: cython.size_t) -> None:
    while count and text.cursor < text.piece.end and not text.frozen:
        text.cursor += char_width(text.data[text.cursor])
        count -= 1
