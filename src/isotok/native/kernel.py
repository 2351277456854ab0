# cython: infer_types=True
"""The interface of the vector loops, and the choice of the build that this processor runs."""

from __future__ import annotations

import os
from typing import Any

import cython
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.native.kernel import AsciiTable, ByteSet, CharValues, CutRules
from cython.cimports.isotok.native.simd import Bytes, has_avx2, has_avx512
from cython.cimports.isotok.results.ints import Rows
from cython.cimports.libc.stdint import int32_t, uint8_t, uint16_t, uint32_t, uint64_t


class Kernel:
    """Implemented in `vector`. Each loop may read and write a buffer's slack."""

    def transcode(
        self,
        units: cython.p_const_void,
        kind: cython.int,
        count: cython.size_t,
        out: cython.pointer[uint8_t],
    ) -> cython.Py_ssize_t:
        """Writes code points of `kind` bytes as UTF-8. Returns its size, or -1 at a surrogate."""
        return -1

    def point_at_ints(
        self,
        rows: Rows,
        values: cython.pointer[cython.const[uint32_t]],
        count: cython.size_t,
        items: cython.pointer[cython.pointer[PyObject]],
    ) -> cython.bint:
        """Writes the values' shared ints. If one has none, returns False: the items are invalid."""
        return False

    def are_shared_ints(
        self, rows: Rows, items: cython.pointer[cython.pointer[PyObject]], count: cython.size_t
    ) -> cython.bint:
        return False

    def find(
        self,
        first: cython.pointer[cython.const[ByteSet]],
        second: cython.pointer[cython.const[ByteSet]],
        data: Bytes,
        at: cython.size_t,
        end: cython.size_t,
    ) -> cython.size_t:
        """The first place with a byte of `first`, then one of `second` if given; or `end`."""
        return end

    def find_char(
        self,
        table: cython.pointer[cython.const[CharValues]],
        leads: cython.pointer[cython.const[ByteSet]],
        data: Bytes,
        at: cython.size_t,
        end: cython.size_t,
    ) -> cython.size_t:
        """The first character that has a value, or `end`. `leads` has the first bytes of those."""
        return end

    def flip(
        self,
        bits: cython.pointer[cython.const[AsciiTable]],
        data: cython.pointer[uint8_t],
        size: cython.size_t,
    ) -> None:
        """XORs each byte with its value if there are vectors, and otherwise does nothing."""

    def find_cuts(
        self,
        rules: cython.pointer[cython.const[CutRules]],
        data: Bytes,
        size: cython.size_t,
        cuts: cython.pointer[uint16_t],
        doubts: cython.pointer[uint64_t],
    ) -> cython.size_t:
        """Lists the cuts strictly inside a window of whole characters, and counts them.

        `doubts` gets a bit for each place, set if either character there has the last rule's bit.
        """
        return 0

    def places_below(
        self,
        values: cython.pointer[cython.const[uint32_t]],
        count: cython.size_t,
        limit: int32_t,
        places: cython.pointer[uint32_t],
    ) -> cython.size_t:
        """Lists the values that are below the limit as signed numbers, and counts them."""
        return 0


def available_kernels() -> list[str]:
    """The builds that this processor can run, slowest first."""
    return ["portable"] + ["avx2"] * bool(has_avx2()) + ["avx512"] * bool(has_avx512())


def kernel_name() -> str:
    available = available_kernels()
    name = os.environ.get("ISOTOK_KERNEL") or available.pop()
    if name not in available_kernels():
        raise ValueError(f"ISOTOK_KERNEL is {name!r}, but this processor runs only {available}")
    return name


def build_of(module: str) -> Any:
    """A module that is built once for each instruction set, as built for this processor."""
    return __import__(f"{module}_{kernel_name()}", fromlist=["*"])


chosen = cython.declare(Kernel, None)


def kernel() -> Kernel:
    global chosen
    if chosen is None:
        chosen = build_of("isotok.native.scanning").VectorKernel()
    return chosen


def add_byte(members: cython.pointer[ByteSet], byte: uint8_t) -> None:
    members.members[byte] = 1
    members.rows[(byte >> 7) * 16 + (byte & 15)] |= 1 << (byte >> 4 & 7)


def set_ascii(table: cython.pointer[AsciiTable], byte: uint8_t, value: uint8_t) -> None:
    """Call this for every character, in order."""
    table.values[byte] = value
    table.rows[byte] = value ^ (table.values[byte - 16] if byte >= 16 else 0)
