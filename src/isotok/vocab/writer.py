# cython: infer_types=True
"""Writes `model.vocab` and `model.merges` as the reference lays them out, from packed tables."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Buffer, extend, reserve
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import Slice, string_at
from cython.cimports.isotok.vocab.digits import put_number, put_score
from cython.cimports.isotok.vocab.merges import Merges
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, ids_of
from cython.cimports.libc.stdint import uint8_t
from cython.cimports.libc.string import memcpy

# A table is a field of the model, which is a field of the document.
DEPTH = cython.declare(cython.size_t, 2)


def write_table(table: Vocabulary | Merges, pretty: bool) -> bytes:
    writer = Writer(pretty)
    if isinstance(table, Merges):
        writer.put_merges(table)
    elif table.has_scores:
        writer.put_scores(table)
    else:
        writer.put_ids(table.in_id_order())
    return writer.text.to_bytes()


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


class Writer:
    def __init__(self, pretty: cython.bint) -> None:
        self.text = Buffer()
        self.pretty = pretty

    def put(self, byte: uint8_t) -> cython.int:
        extend(self.text, 1)[0] = byte
        return 0

    def start_line(self, depth: cython.size_t) -> cython.int:
        if self.pretty:  # all the spaces that any depth needs, into the buffer's slack
            memcpy(extend(self.text, 1 + 2 * depth), cython.cast(Bytes, b"\n        "), 9)
        return 0

    def start_item(self, index: cython.size_t, depth: cython.size_t) -> cython.int:
        if index:
            self.put(ord(","))
        return self.start_line(depth + 1)

    def close(self, bracket: uint8_t, count: cython.size_t, depth: cython.size_t) -> cython.int:
        if count:
            self.start_line(depth)
        return self.put(bracket)

    def put_string(self, string: Slice) -> cython.int:
        out = reserve(self.text, 6 * string.size + 2)
        out[0] = ord('"')
        out += 1
        for i in range(string.size):
            byte = string.data[i]
            if byte < 0x20 or byte in b'"\\':
                out = write_escape(out, byte)
            else:
                out[0] = byte
                out += 1
        out[0] = ord('"')
        self.text.size = out + 1 - self.text.data
        return 0

    def put_ids(self, vocabulary: Vocabulary) -> cython.int:
        """`{"token": id, ...}`"""
        self.put(ord("{"))
        for number in range(vocabulary.strings.count):
            self.start_item(number, DEPTH)
            self.put_string(string_at(vocabulary.strings, number))
            self.put(ord(":"))
            if self.pretty:
                self.put(ord(" "))
            put_number(self.text, ids_of(vocabulary)[number])
        return self.close(ord("}"), vocabulary.strings.count, DEPTH)

    def put_scores(self, vocabulary: Vocabulary) -> cython.int:
        """`[["piece", score], ...]`"""
        scores = cython.cast(cython.pointer[cython.double], vocabulary.scores.data)
        self.put(ord("["))
        for number in range(vocabulary.strings.count):
            self.start_item(number, DEPTH)
            self.put(ord("["))
            self.start_item(0, DEPTH + 1)
            self.put_string(string_at(vocabulary.strings, number))
            self.start_item(1, DEPTH + 1)
            put_score(self.text, scores[number])
            self.close(ord("]"), 2, DEPTH + 1)
        return self.close(ord("]"), vocabulary.strings.count, DEPTH)

    def put_merges(self, merges: Merges) -> cython.int:
        """`[["a", "b"], ...]`"""
        self.put(ord("["))
        for rank in range(len(merges)):
            self.start_item(rank, DEPTH)
            self.put(ord("["))
            for side in range(2):
                self.start_item(side, DEPTH + 1)
                self.put_string(string_at(merges.parts, 2 * rank + side))
            self.close(ord("]"), 2, DEPTH + 1)
        return self.close(ord("]"), merges.parts.count, DEPTH)
