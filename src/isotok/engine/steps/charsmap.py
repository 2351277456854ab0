# cython: infer_types=True
"""SentencePiece's table of normalization rules: a double-array trie, then the rules' outputs.

A 32-bit unit holds a label (bits 0-7 and 31), whether a rule ends there (bit 8) and the offset to
XOR for its children (bits 10-31, shifted by 8 more if bit 9 is set). The child at that offset
itself holds where the rule's output starts; a zero byte ends it.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.charsmap import (
    ANY_BYTE,
    GOES_ON,
    HAS_RULE,
    NO_RULE,
    may_start_unit,
)
from cython.cimports.isotok.native.buffers import refuse
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import Slice
from cython.cimports.isotok.native.utf8 import is_continuation, two_bytes, write_char
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t
from cython.cimports.libc.string import memcpy


def offset_of(unit: uint32_t) -> cython.size_t:
    return cython.cast(cython.size_t, unit >> 10) << (unit >> 6 & 8)


def has_label(unit: uint32_t, byte: uint32_t) -> cython.bint:
    return unit & 0xFF == byte and not unit >> 31


class Charsmap:
    def __init__(self, blob: bytes) -> None:
        self.blob = blob
        self.unit_count = min(int.from_bytes(blob[:4], "little") // 4, len(blob))
        start: cython.size_t = 4 + 4 * self.unit_count
        if start > cython.cast(cython.size_t, len(blob)):
            raise ValueError("the map is shorter than its header says")
        blob[start:].decode()  # raises if the outputs are not UTF-8
        self.units = cython.cast(Bytes, cython.cast(cython.p_char, blob)) + 4
        self.outputs = self.units + start - 4
        self.outputs_size = len(blob) - start

    def unit(self, index: cython.size_t) -> int64_t:
        if index >= self.unit_count:
            refuse(b"the Precompiled map is damaged: its trie points outside itself")
        value: uint32_t = 0
        memcpy(cython.address(value), self.units + 4 * index, 4)
        return value

    def find(
        self, data: Bytes, size: cython.size_t, longest: cython.bint, output: cython.pointer[Slice]
    ) -> cython.Py_ssize_t:
        """Finds the rule of the shortest or longest prefix. Returns that prefix's size, or zero."""
        matched: cython.size_t = 0
        start: cython.size_t = 0
        node = offset_of(self.unit(0))
        for at in range(size):
            if not data[at] or (matched and not longest):
                break
            node ^= data[at]
            unit = self.unit(node)
            if not has_label(unit, data[at]):
                break
            node ^= offset_of(unit)
            if unit & 0x100:
                matched, start = at + 1, self.unit(node) & 0x7FFFFFFF
        if not matched:
            return 0
        if start > self.outputs_size or is_continuation(self.outputs[start]):
            refuse(b"the Precompiled map is damaged: a rule points outside its outputs")
        end = start
        while self.outputs[end]:  # a bytes object ends in a zero
            end += 1
        output[0] = Slice(self.outputs + start, end - start)
        return matched

    def mark_starts(self, marks: cython.pointer[uint8_t]) -> cython.int:
        """Fills the table of `may_start_unit` for the places at which `find` may not give zero.

        A second table of the same size follows, for each character of three bytes.
        """
        encoded: uint32_t = 0
        data = cython.cast(cython.pointer[uint8_t], cython.address(encoded))
        for first in range(1, 256):
            data[0] = first
            for second in range(256 * (self.outlook(data, 1) != NO_RULE)):
                data[1] = second
                outlook = self.outlook(data, 2)
                marks[two_bytes(data)] = ANY_BYTE * (outlook == HAS_RULE)
                for third in range(256 * (outlook == GOES_ON)):
                    data[2] = third
                    marks[two_bytes(data)] |= (self.outlook(data, 3) != NO_RULE) << third % 8
        for code in range(0x800, 0x10000):
            write_char(data, code)
            marks[0x10000 + code] = may_start_unit(marks, data) and self.outlook(data, 3) != NO_RULE
        return 0

    def outlook(self, data: Bytes, size: cython.size_t) -> cython.int:
        """What `find` may give for a text that starts with these bytes."""
        node = offset_of(self.unit(0)) if self.unit_count else 0
        for at in range(size):
            node ^= data[at]
            if node >= self.unit_count:  # damage, which `find` reports
                return HAS_RULE
            unit = self.unit(node)
            if not has_label(unit, data[at]):
                return NO_RULE
            if unit & 0x100:
                return HAS_RULE
            node ^= offset_of(unit)
        return GOES_ON

    def ruled_edges(self) -> list[int]:
        """The starts and ends of the ranges for which `find` gives a rule or finds damage."""
        if not self.unit_count:
            return [0, 0x110000]
        edges: list[int] = []
        encoded: uint32_t = 0
        data = cython.cast(cython.pointer[uint8_t], cython.address(encoded))
        code: uint32_t = 1
        while code < 0x110000:
            width = write_char(data, code)
            node = offset_of(self.unit(0))
            is_ruled = False
            unread = width
            while unread and not is_ruled:
                byte = data[width - unread]
                unread -= 1
                node ^= byte
                is_ruled = node >= self.unit_count
                if is_ruled or not has_label(self.unit(node), byte):
                    break
                is_ruled = self.unit(node) & 0x100 != 0
                node ^= offset_of(self.unit(node))
            # The bytes read so far settle it for every character that starts with them.
            end = min((code | (1 << 6 * unread) - 1) + 1, 0x110000)
            if is_ruled != len(edges) % 2:
                edges.append(code)
            code = end
        return edges + [0x110000] * (len(edges) % 2)
