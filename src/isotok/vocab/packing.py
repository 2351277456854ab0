# cython: infer_types=True
"""Many strings as two buffers: their UTF-8 back to back, and their edges in it as uint32."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Buffer, append, reserve
from cython.cimports.isotok.native.strings import Strings
from cython.cimports.isotok.native.utf8 import is_continuation
from cython.cimports.isotok.native.validation import is_utf8
from cython.cimports.libc.stdint import uint32_t


def string_buffers(strings: Strings) -> tuple[bytes, bytes]:
    return strings.bytes.to_bytes(), strings.ends.to_bytes()


def buffer_from(data: bytes) -> Buffer:
    buffer = Buffer()
    reserve(buffer, len(data))
    append(buffer, cython.cast(cython.p_char, data), len(data))
    return buffer


def strings_from(text: bytes, ends: bytes) -> Strings:
    """Checks all that the engine takes for granted, since the buffers come from outside."""
    if text is None or not ends or len(ends) % 4 or len(text) >> 31:
        raise ValueError("the table of where the tokens end has a wrong size")
    strings = Strings()
    strings.bytes, strings.ends = buffer_from(text), buffer_from(ends)
    strings.count = len(ends) // 4 - 1
    edges = cython.cast(cython.pointer[uint32_t], strings.ends.data)
    is_sorted: cython.bint = True
    for i in range(strings.count):
        is_sorted &= edges[i] <= edges[i + 1]
    if edges[0] or not is_sorted or edges[strings.count] != strings.bytes.size:
        raise ValueError("the tokens do not start and end within their text")
    if not are_utf8(strings):
        raise ValueError("a token is not UTF-8")
    return strings


def are_utf8(strings: Strings) -> cython.bint:
    """Each is, if all are together and none starts inside a character."""
    data, size = strings.bytes.data, strings.bytes.size
    edges = cython.cast(cython.pointer[uint32_t], strings.ends.data)
    for i in range(strings.count):
        if edges[i] < size and is_continuation(data[edges[i]]):
            return False
    return is_utf8(data, size)
