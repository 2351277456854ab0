# cython: infer_types=True
"""Copies one string field out of each line of JSON, in one pass and without the GIL.

It takes a line only if that is valid JSON with the field exactly once, so its text is the one
that `json` finds. Every other line is left to `json`, whatever its neighbours are.

Each `after_` function returns where its piece of syntax ends, or NULL to give the line up. None
of them passes a newline.
"""

from __future__ import annotations

import string
from collections.abc import Callable

import cython
from cython.cimports.cpython.bytearray import PyByteArray_FromStringAndSize
from cython.cimports.isotok.corpus.readers.line_scanner import DEEPEST, OVERRUN, ByteTable
from cython.cimports.isotok.native.bits import bits_with
from cython.cimports.isotok.native.buffers import Buffer, extend, reserve
from cython.cimports.isotok.native.scanning import list_bits
from cython.cimports.isotok.native.simd import Bytes, store64
from cython.cimports.isotok.native.utf8 import NO_CHAR, write_char
from cython.cimports.isotok.native.validation import is_utf8
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.libc.string import memchr, memcmp, memcpy

PADDING = bytes(OVERRUN)

# What each byte stands for after a backslash, or zero, and as a hexadecimal digit, or 255.
UNESCAPED = cython.declare(ByteTable)
DIGITS = cython.declare(ByteTable)


def _fill_tables() -> None:
    escapes = dict(zip(b'"\\/bfnrt', b'"\\/\b\f\n\r\t', strict=True))
    for byte in range(256):
        UNESCAPED[byte] = escapes.get(byte, 0)
        DIGITS[byte] = int(chr(byte), 16) if chr(byte) in string.hexdigits else 255


_fill_tables()


def scan_lines(
    data: bytes, field: bytes, read_line: Callable[[int, bytes], bytes | None]
) -> tuple[bytearray, bytes, bytes, int]:
    """The texts, their int64 offsets and line numbers, and the count of lines.

    `data` ends in a newline and PADDING. `read_line` gets the number and the bytes of each line
    that is given up, and returns its text if it has one, which is never longer than the line.
    """
    size: cython.size_t = len(data) - OVERRUN
    if size >> 32:
        raise ValueError("a line of JSON that is held whole can have at most 4 GiB")
    texts = PyByteArray_FromStringAndSize(cython.NULL, size + OVERRUN)
    scanner = LineScanner(data, field, texts)
    at = cython.cast(Bytes, data)
    end = at + size
    with cython.nogil:
        scanner.is_all_utf8 = is_utf8(at, size)
        list_stops(at, size, scanner.stops)
        scanner.next_stop = cython.cast(cython.pointer[uint32_t], scanner.stops.data)
        at = scanner.take_lines(at, end)
    while at < end:
        newline = cython.cast(Bytes, memchr(at, ord("\n"), end - at))
        text = read_line(scanner.line, at[: newline - at])
        if text is not None:
            memcpy(scanner.out, cython.cast(cython.p_char, text), len(text))
            scanner.out += len(text)
            scanner.end_text()
        with cython.nogil:
            at = scanner.take_lines(newline + 1, end)
    return texts, scanner.offsets.to_bytes(), scanner.lines.to_bytes(), scanner.line


def is_text(data: bytes) -> bool:
    """Whether it is valid UTF-8."""
    return bool(is_utf8(cython.cast(Bytes, data), len(data)))


class LineScanner:
    """Every string is unescaped at `out`, which then moves on only if that was the text."""

    def __init__(self, data: bytes, field: bytes, texts: bytearray) -> None:
        """The caller keeps all three alive."""
        self.data: Bytes = cython.cast(Bytes, data)
        self.field: Bytes = cython.cast(Bytes, field)
        self.field_end: Bytes = self.field + len(field)
        self.start = cython.cast(cython.pointer[uint8_t], cython.cast(cython.p_char, texts))
        self.out: cython.pointer[uint8_t] = self.start
        self.is_all_utf8: cython.bint = False
        self.stops, self.offsets, self.lines = Buffer(), Buffer(), Buffer()
        store64(extend(self.offsets, 8), 0)
        self.next_stop: cython.pointer[uint32_t] = cython.NULL
        self.line = 0

    def take_lines(self, at: Bytes, end: Bytes) -> Bytes:
        """Returns the start of the first line that it gives up, or the end."""
        while at < end:
            self.line += 1
            text_start, self.is_found = self.out, False
            stop = after_blanks(at)
            if stop[0] == ord("\n"):
                at = stop + 1
                continue
            stop = self.after_object(stop, self.field, 0) if stop[0] == ord("{") else cython.NULL
            if stop:
                stop = after_blanks(stop)
            is_whole: cython.bint = stop != cython.NULL and stop[0] == ord("\n") and self.is_found
            if not is_whole or not (self.is_all_utf8 or is_utf8(at, stop - at)):
                self.out = text_start
                break
            self.end_text()
            at = stop + 1
        return at

    def end_text(self) -> cython.int:
        store64(extend(self.offsets, 8), self.out - self.start)
        store64(extend(self.lines, 8), self.line)
        return 0

    def after_object(self, at: Bytes, path: Bytes, depth: cython.int) -> Bytes:
        """`path` is what is left of the field's name, or NULL if the field is not in here."""
        is_followed: cython.bint = False
        at = after_blanks(at + 1)
        if at[0] == ord("}"):
            return at + 1
        while at[0] == ord('"'):
            at = self.after_string(at)
            if not at or after_blanks(at)[0] != ord(":"):
                break
            at = after_blanks(after_blanks(at) + 1)
            size = self.string_size
            leads_on: cython.bint = (
                path != cython.NULL
                and size <= cython.cast(cython.size_t, self.field_end - path)
                and memcmp(path, self.out, size) == 0
                and (path + size == self.field_end or path[size] == ord("."))
            )
            if not leads_on:
                at = self.after_value(at, depth)
            elif is_followed:  # which of two counts is for `json` to say
                break
            elif path + size == self.field_end and at[0] == ord('"'):
                at = self.after_string(at)
                self.out += self.string_size if at else 0
                self.is_found = True
            elif path + size < self.field_end and at[0] == ord("{") and depth < DEEPEST:
                at = self.after_object(at, path + size + 1, depth + 1)
            else:
                break
            is_followed |= leads_on
            if not at:
                break
            at = after_blanks(at)
            if at[0] != ord(","):
                return at + 1 if at[0] == ord("}") else cython.NULL
            at = after_blanks(at + 1)
        return cython.NULL

    def after_array(self, at: Bytes, depth: cython.int) -> Bytes:
        at = after_blanks(at + 1)
        if at[0] == ord("]"):
            return at + 1
        while True:
            at = self.after_value(at, depth)
            if not at:
                return cython.NULL
            at = after_blanks(at)
            if at[0] != ord(","):
                return at + 1 if at[0] == ord("]") else cython.NULL
            at = after_blanks(at + 1)

    def after_value(self, at: Bytes, depth: cython.int) -> Bytes:
        if at[0] == ord('"'):
            return self.after_string(at)
        if at[0] == ord("{") and depth < DEEPEST:
            return self.after_object(at, cython.NULL, depth + 1)
        if at[0] == ord("[") and depth < DEEPEST:
            return self.after_array(at, depth + 1)
        if at[0] == ord("t"):
            return after_word(at, b"true", 4)
        if at[0] == ord("f"):
            return after_word(at, b"false", 5)
        if at[0] == ord("n"):
            return after_word(at, b"null", 4)
        if at[0] == ord("N"):  # as Python writes it
            return after_word(at, b"NaN", 3)
        return after_number(at)

    def after_string(self, at: Bytes) -> Bytes:
        """Copies from stop to stop, and mostly too much, which spares a branch."""
        out, data = self.out, self.data
        next_stop: cython.pointer[uint32_t] = self.next_stop
        at += 1
        while True:
            while data + next_stop[0] < at:
                next_stop += 1
            stop = data + next_stop[0]
            size: cython.size_t = stop - at
            memcpy(out, at, OVERRUN)
            if size > OVERRUN:
                memcpy(out, at, size)
            out += size
            if stop[0] != ord("\\"):
                self.string_size, self.next_stop = out - self.out, next_stop
                return stop + 1 if stop[0] == ord('"') else cython.NULL
            out[0], at = UNESCAPED[stop[1]], stop
            if out[0]:
                out += 1
                at += 2
                next_stop += 1 + (next_stop[1] == next_stop[0] + 1)  # what is escaped is no stop
                continue
            while at[0] == ord("\\") and not UNESCAPED[at[1]]:
                code = hex_value(at + 2) if at[1] == ord("u") else NO_CHAR
                if 0xD800 <= code < 0xE000:
                    code = pair_value(code, at + 6)
                    at += 6
                if code == NO_CHAR:
                    return cython.NULL
                at += 6
                out += write_char(out, code)


def list_stops(data: Bytes, size: cython.size_t, stops: Buffer) -> cython.int:
    """The places of the bytes that a string cannot hold as they are. The last newline is one."""
    flags = cython.declare(ByteTable)
    for start in range(0, size, 64):
        for i in range(64):  # the compiler makes vector code of this
            byte: uint8_t = data[start + i]
            flags[i] = (byte < ord(" ")) | (byte == ord('"')) | (byte == ord("\\"))
        room = cython.cast(cython.pointer[uint32_t], reserve(stops, 4 * 64))
        stops.size += 4 * list_bits(room, bits_with(flags, 0), 64, start)
    return 0


def pair_value(high: uint32_t, escape: Bytes) -> uint32_t:
    """NO_CHAR unless a surrogate and the escape after it make a pair."""
    low = hex_value(escape + 2) if escape[0] == ord("\\") and escape[1] == ord("u") else NO_CHAR
    if high < 0xDC00 and 0xDC00 <= low < 0xE000:
        return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00)
    return NO_CHAR


def hex_value(four: Bytes) -> uint32_t:
    """NO_CHAR unless all four are digits."""
    first, second, third, fourth = (
        DIGITS[four[0]],
        DIGITS[four[1]],
        DIGITS[four[2]],
        DIGITS[four[3]],
    )
    if first | second | third | fourth > 15:
        return NO_CHAR
    return first << 12 | second << 8 | third << 4 | fourth


def after_blanks(at: Bytes) -> Bytes:
    while at[0] == ord(" ") or at[0] == ord("\t") or at[0] == ord("\r"):
        at += 1
    return at


def after_digits(at: Bytes) -> Bytes:
    if DIGITS[at[0]] > 9:
        return cython.NULL
    while DIGITS[at[0]] <= 9:
        at += 1
    return at


def after_number(at: Bytes) -> Bytes:
    at += at[0] == ord("-")
    at = at + 1 if at[0] == ord("0") else after_digits(at)
    if at and at[0] == ord("."):
        at = after_digits(at + 1)
    if at and (at[0] == ord("e") or at[0] == ord("E")):
        at = after_digits(at + 1 + (at[1] == ord("+") or at[1] == ord("-")))
    return at


def after_word(at: Bytes, word: cython.p_const_char, size: cython.size_t) -> Bytes:
    return at + size if memcmp(at, cython.cast(Bytes, word), size) == 0 else cython.NULL
