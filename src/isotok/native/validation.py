# cython: infer_types=True
"""Checks UTF-8 that comes from outside a str, without the GIL and without reading past its end."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.simd import Bytes, load64
from cython.cimports.isotok.native.utf8 import HIGH_BITS
from cython.cimports.isotok.native.validation import INVALID_UTF8, Edge
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset


def faults_in(data: Bytes, size: cython.size_t) -> uint8_t:
    """Checks each byte from the fourth on against the three before it, in a vectorizable loop."""
    faults: uint8_t = 0
    for at in range(3, size):
        byte: uint8_t = data[at]
        last: uint8_t = data[at - 1]
        is_due: uint8_t = (last >= 0xC0) | (data[at - 2] >= 0xE0) | (data[at - 3] >= 0xF0)
        faults |= is_due ^ (byte & 0xC0 == 0x80) | (byte & 0xFE == 0xC0) | (byte > 0xF4)
        faults |= (last == 0xE0) & (byte < 0xA0) | (last == 0xED) & (byte >= 0xA0)
        faults |= (last == 0xF0) & (byte < 0x90) | (last == 0xF4) & (byte >= 0x90)
    return faults


def is_utf8(data: Bytes, size: cython.size_t) -> cython.bint:
    ends: cython.size_t = min(size, 3)
    if not size:
        return True
    edge = cython.declare(Edge)  # each end, between zeros
    memset(edge, 0, cython.sizeof(Edge))
    memcpy(edge + 3, data, ends)
    faults = faults_in(edge, 3 + ends)
    memset(edge, 0, cython.sizeof(Edge))
    memcpy(edge + 3 - ends, data + size - ends, ends)
    faults |= faults_in(edge, 4)
    for start in range(0, size, 128):
        count: cython.size_t = min(size - start, 128 + 3)
        if count == 128 + 3:
            bits: uint64_t = load64(data + start + count - 8)
            for i in range(16):
                bits |= load64(data + start + 8 * i)
            if not bits & HIGH_BITS:
                continue
        faults |= faults_in(data + start, count)
    return not faults


def next_utf8_state(state: uint32_t, byte: uint8_t) -> uint32_t:
    """The same check, a byte at a time, for a text that has no end yet.

    The state is 0 between characters, and INVALID_UTF8 for good after a fault. Inside a character
    its three bytes are: bytes to come, and the next one's least and greatest value.
    """
    if state:
        if state == INVALID_UTF8 or not (state >> 8) & 0xFF <= byte <= state & 0xFF:
            return INVALID_UTF8
        return 0 if state >> 16 == 1 else ((state >> 16) - 1) << 16 | 0x80BF
    if byte < 0x80:
        return 0
    if byte < 0xC2 or byte > 0xF4:
        return INVALID_UTF8
    if byte < 0xE0:
        return 0x180BF
    if byte < 0xF0:
        return 0x2A0BF if byte == 0xE0 else 0x2809F if byte == 0xED else 0x280BF
    return 0x390BF if byte == 0xF0 else 0x3808F if byte == 0xF4 else 0x380BF
