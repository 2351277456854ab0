# cython: infer_types=True
"""Steps that change the text, and the reference's rules for where each new byte came from.

A step only reports its edits, from left to right. Nothing is copied before the first one, so a
text that needs none costs a scan. `edit.read` is how far the old text has been dealt with.

Most of the reference's normalizers align by position: each new character takes the span of the
next old one (`edit.cursor`), unless it is marked as added. So the cursor can fall out of step with
`edit.read`, and offsets are exact only if it does so here too.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.rewriter import Edit, EditState
from cython.cimports.isotok.engine.steps.step import Step
from cython.cimports.isotok.engine.steps.text import (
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
from cython.cimports.isotok.native.ids import NO_TOKEN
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
        state = EditState(self.positional, False, False, False, 0, 0, 0, 0)
        edit = cython.address(state)
        for i in range(piece_count(text)):
            piece = text.piece = pieces_of(text) + i
            edit.read = edit.cursor = piece.start
            edit.new_start = text.new_bytes.size
            edit.edited = edit.frozen = False
            if piece.token == NO_TOKEN:
                if self.always_edits and is_zero_width(text, piece.start):
                    begin_edits(text, edit)
                self.rewrite(text, edit, piece.start, piece.end)
            if edit.edited:
                keep(text, edit, piece.end)
            if edit.copying:
                if edit.frozen or not edit.edited:
                    copy(text, piece.start, piece.end)
                close_piece(text, edit, piece)
        if edit.copying:
            swap(text.bytes, text.new_bytes)
            swap(text.spans, text.new_spans)
            swap(text.pieces, text.new_pieces)
            text.data, text.size, text.aligned = text.bytes.data, text.bytes.size, text.tracking
            text.is_writable = True
        return 0

    def rewrite(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        """Reports the edits to one piece."""
        return unimplemented()


def is_in_step(text: Text, edit: Edit) -> cython.bint:
    """Whether the next new character takes the span of the old one that it is made from."""
    return not text.tracking or (edit.cursor == edit.read and not edit.frozen)


def keep(text: Text, edit: Edit, end: cython.size_t) -> cython.int:
    """Takes over the old text up to `end`."""
    if not edit.edited:
        begin_edits(text, edit)
    if edit.read == end:
        return 0
    if is_in_step(text, edit):
        copy(text, edit.read, end)
        edit.read = edit.cursor = end
        edit.last_change = 0
    while edit.read < end:
        char = read_char(text.data + edit.read)
        emit(text, edit, char.code, 0)
        edit.read += char.width
    return 0


def replace(
    text: Text,
    edit: Edit,
    start: cython.size_t,
    end: cython.size_t,
    data: Bytes,
    size: cython.size_t,
    span: Span,
) -> cython.int:
    """Replaces a range by bytes that all have one span."""
    keep(text, edit, start)
    edit.read = edit.cursor = end
    return write(text, data, size, span)


def substitute(
    text: Text,
    edit: Edit,
    start: cython.size_t,
    end: cython.size_t,
    data: Bytes,
    size: cython.size_t,
) -> cython.int:
    """Replaces one character by any number of them, aligned by position."""
    if overwrite(text, start, end, data, size):
        return 0
    keep(text, edit, start)
    shares_span: cython.bint = is_in_step(text, edit)
    edit.read = end
    if not text.tracking:
        return append(text.new_bytes, data, size)
    if shares_span:
        edit.cursor = end
        return write(text, data, size, span_at(text, start))
    if not size:
        advance(text, edit, 1)
    at: cython.size_t = 0
    while at < size:
        char = read_char(data + at)
        emit(text, edit, char.code, at > 0)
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


def emit(text: Text, edit: Edit, code: uint32_t, change: cython.int) -> cython.int:
    """Adds a character. `change` is 1 if it is new, 0 if it replaces one old one, -1 for two..."""
    encoded: uint32_t = 0
    data = cython.cast(cython.pointer[uint8_t], cython.address(encoded))
    width = write_char(data, code)
    span = Span(text.piece.origin.start, text.piece.origin.start)
    if text.tracking and change <= 0:
        take_span(text, edit, cython.address(span))
        advance(text, edit, -change)
    elif text.tracking and edit.cursor > text.piece.start:
        span = span_at(text, edit.cursor - 1)
    edit.last_change = change
    return write(text, data, width, span)


def absorb(text: Text, edit: Edit, count: cython.size_t) -> cython.int:
    """Lets the last character written stand for `count` more old ones, if there is one."""
    if not text.tracking or edit.last_change == NOTHING_YET:
        return 0
    if edit.last_change > 0:
        span = cython.declare(Span)
        take_span(text, edit, cython.address(span))
        spans = cython.cast(cython.pointer[Span], text.new_spans.data)
        end = text.new_bytes.size
        for at in range(previous_char(text.new_bytes.data, end), end):
            spans[at] = span
        edit.last_change = 0
        count -= 1
    advance(text, edit, count)
    return 0


def is_zero_width(text: Text, at: cython.size_t) -> cython.bint:
    return text.aligned and span_at(text, at).start == span_at(text, at).end


def begin_edits(text: Text, edit: Edit) -> cython.int:
    piece = text.piece
    if not edit.copying:
        edit.copying = True
        text.new_bytes.size = text.new_spans.size = text.new_pieces.size = edit.new_start = 0
        reserve(text.new_bytes, text.size)
        for i in range(piece - pieces_of(text)):
            copy(text, pieces_of(text)[i].start, pieces_of(text)[i].end)
            close_piece(text, edit, pieces_of(text) + i)
    edit.edited = True
    edit.last_change = NOTHING_YET
    if edit.positional and is_zero_width(text, piece.start):
        # The reference writes the whole new piece over only the part that has width.
        edit.frozen = piece.origin.start == piece.origin.end
        while not edit.frozen and edit.cursor < piece.end and is_zero_width(text, edit.cursor):
            edit.cursor += 1
        copy(text, piece.start, edit.cursor)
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


def close_piece(text: Text, edit: Edit, piece: cython.pointer[cython.const[Piece]]) -> cython.int:
    end = text.new_bytes.size
    check_size(end)
    if end > edit.new_start:
        closed = Piece(edit.new_start, end, piece.token, piece.chunk, piece.origin)
        append(text.new_pieces, cython.address(closed), cython.sizeof(Piece))
    edit.new_start = end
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


def take_span(text: Text, edit: Edit, span: cython.pointer[Span]) -> cython.int:
    if edit.cursor >= text.piece.end:
        refuse(
            b"a step inserted text that has no place in the input (an empty match or an empty "
            b"Prepend), and a later step cannot align it"
        )
    span[0] = span_at(text, edit.cursor)
    advance(text, edit, 1)
    return 0


def advance(text: Text, edit: Edit, count: cython.size_t) -> None:
    while count and edit.cursor < text.piece.end and not edit.frozen:
        edit.cursor += char_width(text.data[edit.cursor])
        count -= 1
