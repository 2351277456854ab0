# cython: infer_types=True
"""From a str's code points to UTF-8, 64 at a time."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.bits import bits_with, without_lowest
from cython.cimports.isotok.native.kernel import Kernel
from cython.cimports.isotok.native.simd import Bytes, load64, lowest_bit, store32
from cython.cimports.isotok.native.transcoding import BlockBytes, BlockWords, EightWords
from cython.cimports.isotok.native.utf8 import is_surrogate, write_char
from cython.cimports.libc.stdint import uint8_t, uint16_t, uint32_t
from cython.cimports.libc.string import memcpy


def unit_at(units: cython.p_const_void, kind: cython.int, index: cython.size_t) -> uint32_t:
    if kind == 1:
        return cython.cast(cython.pointer[uint8_t], units)[index]
    if kind == 2:
        return cython.cast(cython.pointer[uint16_t], units)[index]
    return cython.cast(cython.pointer[uint32_t], units)[index]


def utf8_word(code: uint32_t, may_be_astral: cython.bint) -> uint32_t:
    """A character's UTF-8, with its first byte lowest."""
    low: uint32_t = code & 0x3F
    middle: uint32_t = (code >> 6) & 0x3F
    high: uint32_t = (code >> 12) & 0x3F
    two: uint32_t = 0x80C0 | (code >> 6) | (low << 8)
    three: uint32_t = 0x8080E0 | (code >> 12) | (middle << 8) | (low << 16)
    four: uint32_t = cython.cast(uint32_t, 0x808080F0) | (code >> 18) | (high << 8)
    four |= (middle << 16) | (low << 24)
    word: uint32_t = code if code < 0x80 else two if code < 0x800 else three
    return four if may_be_astral and code >= 0x10000 else word


def transcode_block(
    units: cython.p_const_void, kind: cython.int, out: cython.pointer[uint8_t]
) -> cython.pointer[uint8_t]:
    """Writes 64 code points. Returns the end, or NULL if there is a surrogate."""
    words, widths = cython.declare(BlockWords), cython.declare(BlockBytes)
    surrogates: uint32_t = 0
    for i in range(64):  # the compiler makes vector code of this
        code = unit_at(units, kind, i)
        surrogates |= is_surrogate(code)
        words[i] = utf8_word(code, kind == 4)
        widths[i] = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    eight = cython.declare(EightWords)
    for at in range(0, 64, 8):  # all loads first: they would wait for the stores' addresses
        eight_widths = load64(widths + at)
        for i in range(8):
            eight[i] = words[at + i]
        for i in range(8):
            store32(out, eight[i])
            out += (eight_widths >> (8 * i)) & 0xFF
    return cython.NULL if surrogates else out


def transcode_units(
    units: cython.p_const_void, kind: cython.int, count: cython.size_t, out: cython.pointer[uint8_t]
) -> cython.Py_ssize_t:
    start = out
    at: cython.size_t = 0
    narrowed = cython.declare(BlockBytes)
    while at < count:
        if at + 64 <= count:
            for i in range(64):
                narrowed[i] = min(unit_at(units, kind, at + i), 255)
            memcpy(out, narrowed, 64)
            wide = bits_with(narrowed, 7)
            if not wide:
                at += 64
                out += 64
                continue
            if without_lowest(without_lowest(without_lowest(wide))):  # over three wide characters
                out = transcode_block(cython.cast(Bytes, units) + at * kind, kind, out)
                if not out:
                    return -1
                at += 64
                continue
            at += lowest_bit(wide)  # keeps the ASCII before the first
            out += lowest_bit(wide)
        code = unit_at(units, kind, at)
        at += 1
        if code < 0x80:
            out[0] = code
            out += 1
        elif is_surrogate(code):
            return -1
        else:
            out += write_char(out, code)
    return out - start


def transcode(
    units: cython.p_const_void, kind: cython.int, count: cython.size_t, out: cython.pointer[uint8_t]
) -> cython.Py_ssize_t:
    """Writes code points of `kind` bytes as UTF-8. Returns its size, or -1 at a surrogate."""
    # A constant kind lets the compiler make one vector loop for each.
    if kind == 1:
        return transcode_units(units, 1, count, out)
    if kind == 2:
        return transcode_units(units, 2, count, out)
    return transcode_units(units, 4, count, out)


def add_loops(kernel: Kernel) -> None:
    kernel.transcode = transcode
