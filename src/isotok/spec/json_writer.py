# cython: infer_types=True
"""Writes JSON as the reference lays it out, with a model's tables straight from their buffers.

The text goes out in parts that end at round places, which a file system stores fastest.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.native.buffers import Buffer, append, extend, reserve
from cython.cimports.isotok.native.simd import Bytes, load64, store64
from cython.cimports.isotok.native.strings import Slice, string_at, utf8_buffer
from cython.cimports.isotok.spec.json_writer import ENTRY_ROOM, PART_SIZE
from cython.cimports.isotok.vocab.digits import write_number, write_score
from cython.cimports.isotok.vocab.merges import Merges
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, ids_of
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memcpy, memmove, memset

if TYPE_CHECKING:
    from collections.abc import Callable

ONES = cython.declare(uint64_t, 0x0101010101010101)


def write_json(tree: Any, pretty: bool, write: Callable[[bytes], object]) -> None:
    """`tree` is as for `json`. It may also hold Vocabulary and Merges, at most two levels down."""
    writer: JsonWriter = JsonWriter(pretty, write)
    writer.put_value(tree, 0)
    writer.flush(writer.text.size)


def to_json(tree: Any, pretty: bool = False) -> str:
    parts: list[bytes] = []
    write_json(tree, pretty, parts.append)
    return b"".join(parts).decode()


def write_escape(out: cython.pointer[uint8_t], byte: uint8_t) -> cython.pointer[uint8_t]:
    out[0] = ord("\\")
    for i in range(7):
        if byte == cython.cast(Bytes, b'"\\\b\f\n\r\t')[i]:
            out[1] = cython.cast(Bytes, b'"\\bfnrt')[i]
            return out + 2
    memcpy(out + 1, cython.cast(Bytes, b"u00"), 3)
    out[4] = ord("0") + (byte >> 4)
    out[5] = cython.cast(Bytes, b"0123456789abcdef")[byte & 15]
    return out + 6


def may_need_escape(eight: uint64_t) -> cython.bint:
    """Whether any of eight bytes is below a space, a quote or a backslash.

    Taking n from an ASCII byte sets its high bit if the byte is less than n.
    """
    quotes, backslashes = eight ^ (ONES * ord('"')), eight ^ (ONES * ord("\\"))
    borrows = (eight - ONES * 0x20) | (quotes - ONES) | (backslashes - ONES)
    return (borrows & ~eight & (ONES * 0x80)) != 0


def write_string(out: cython.pointer[uint8_t], string: Slice) -> cython.pointer[uint8_t]:
    """Reads and writes up to seven bytes too many, which buffers allow."""
    out[0] = ord('"')
    out += 1
    for at in range(0, string.size, 8):
        eight, count = load64(string.data + at), min(string.size - at, 8)
        if not may_need_escape(eight):
            store64(out, eight)
            out += count
            continue
        for i in range(at, at + count):
            if string.data[i] < 0x20 or string.data[i] in b'"\\':
                out = write_escape(out, string.data[i])
            else:
                out[0] = string.data[i]
                out += 1
    out[0] = ord('"')
    return out + 1


class JsonWriter:
    """A `put_` method adds to the text. A table's entries are written through a pointer instead,
    between `room_for` and `end_at`."""

    def __init__(self, pretty: cython.bint, write: Callable[[bytes], object]) -> None:
        self.text = Buffer()
        self.pretty = pretty
        self.write = write
        self.written = 0

    def flush(self, size: cython.size_t) -> cython.int:
        if size:
            self.write(self.text.data[:size])
            self.written += size
            self.text.size -= size
            memmove(self.text.data, self.text.data + size, self.text.size)
        return 0

    def room_for(self, string_bytes: cython.size_t) -> cython.pointer[uint8_t]:
        if self.text.size >= PART_SIZE:
            self.flush(self.text.size - (self.written + self.text.size) % PART_SIZE)
        return reserve(self.text, 6 * string_bytes + ENTRY_ROOM)

    def end_at(self, out: cython.pointer[uint8_t]) -> None:
        self.text.size = out - self.text.data

    def after_margin(
        self, out: cython.pointer[uint8_t], depth: cython.size_t
    ) -> cython.pointer[uint8_t]:
        if not self.pretty:
            return out
        memcpy(out, cython.cast(Bytes, b"\n               "), 16)
        return out + 1 + 2 * depth

    def after_opening(
        self, out: cython.pointer[uint8_t], index: cython.size_t, depth: cython.size_t
    ) -> cython.pointer[uint8_t]:
        """The start of an item: a bracket for the first, or else a comma, and the margin."""
        out[0] = ord(",") if index else ord("[")
        return self.after_margin(out + 1, depth + 1)

    def put(self, text: bytes) -> cython.int:
        return append(self.text, cython.cast(cython.p_char, text), len(text))

    def put_line(self, before: bytes, depth: cython.size_t, after: bytes) -> cython.int:
        self.put(before)
        if self.pretty:
            margin = extend(self.text, 1 + 2 * depth)
            margin[0] = ord("\n")
            memset(margin + 1, ord(" "), 2 * depth)
        return self.put(after)

    def put_string(self, text: str) -> cython.int:
        utf8 = utf8_buffer(text)
        self.end_at(write_string(self.room_for(utf8.size), Slice(utf8.data, utf8.size)))
        return 0

    def put_value(self, value: Any, depth: cython.size_t) -> cython.int:
        if isinstance(value, str):
            return self.put_string(value)
        if value is None or value is True or value is False:
            return self.put(b"null" if value is None else b"true" if value else b"false")
        if isinstance(value, (int, float)):
            return self.put(repr(value).encode())
        is_vocabulary = isinstance(value, Vocabulary)
        is_object = isinstance(value, dict) or (is_vocabulary and not value.has_scores)
        if not len(value):
            return self.put(b"{}" if is_object else b"[]")
        if isinstance(value, Merges):
            self.put_merges(value, depth)
        elif is_vocabulary:
            self.put_vocabulary(value, depth)
        else:
            before: bytes = b"{" if is_object else b"["
            for item in value:
                self.put_line(before, depth + 1, b"")
                if is_object:
                    self.put_string(item)
                    self.put(b": " if self.pretty else b":")
                self.put_value(value[item] if is_object else item, depth + 1)
                before = b","
        return self.put_line(b"", depth, b"}" if is_object else b"]")

    def put_vocabulary(self, vocabulary: Vocabulary, depth: cython.size_t) -> cython.int:
        """Keeps its text: it never changes, and a training run saves it with each checkpoint."""
        self.flush(self.text.size)
        with cython.critical_section(vocabulary):
            layout, parts = vocabulary.last_json
        if layout != (self.pretty, depth):
            parts = []
            writer: JsonWriter = JsonWriter(self.pretty, parts.append)
            writer.written = self.written
            if vocabulary.has_scores:
                writer.put_scores(vocabulary, depth)
            else:
                writer.put_ids(vocabulary.in_id_order(), depth)
            writer.flush(writer.text.size)
            with cython.critical_section(vocabulary):
                vocabulary.last_json = (self.pretty, depth), parts
        for part in parts:
            self.write(part)
            self.written += len(part)
        return 0

    def put_ids(self, vocabulary: Vocabulary, depth: cython.size_t) -> cython.int:
        """`{"token": id, ...`"""
        for number in range(vocabulary.strings.count):
            token = string_at(vocabulary.strings, number)
            out = self.room_for(token.size)
            out[0] = ord(",") if number else ord("{")
            out = write_string(self.after_margin(out + 1, depth + 1), token)
            out[0], out[1] = ord(":"), ord(" ")
            self.end_at(write_number(out + 1 + self.pretty, ids_of(vocabulary)[number]))
        return 0

    def put_scores(self, vocabulary: Vocabulary, depth: cython.size_t) -> cython.int:
        """`[["piece", score], ...`"""
        scores = cython.cast(cython.pointer[cython.double], vocabulary.scores.data)
        for number in range(vocabulary.strings.count):
            piece = string_at(vocabulary.strings, number)
            out = self.after_opening(self.room_for(piece.size), number, depth)
            out = write_string(self.after_opening(out, 0, depth + 1), piece)
            out = write_score(self.after_opening(out, 1, depth + 1), scores[number])
            out = self.after_margin(out, depth + 1)
            out[0] = ord("]")
            self.end_at(out + 1)
        return 0

    def put_merges(self, merges: Merges, depth: cython.size_t) -> cython.int:
        """`[["a", "b"], ...`"""
        parts = merges.all_parts()
        for rank in range(parts.count // 2):
            left, right = string_at(parts, 2 * rank), string_at(parts, 2 * rank + 1)
            out = self.after_opening(self.room_for(left.size + right.size), rank, depth)
            out = write_string(self.after_opening(out, 0, depth + 1), left)
            out = write_string(self.after_opening(out, 1, depth + 1), right)
            out = self.after_margin(out, depth + 1)
            out[0] = ord("]")
            self.end_at(out + 1)
        return 0
