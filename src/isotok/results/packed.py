# cython: infer_types=True
"""Bytes from flat arrays, which is how an Encoding keeps its tokens."""

from __future__ import annotations

import cython
from cython.cimports.isotok.native.buffers import Buffer
from cython.cimports.isotok.results.packed import new_bytes, room_for, set_size
from cython.cimports.libc.string import memcpy


def packed(column: Buffer) -> bytes:
    """For a column of uint32."""
    if not column.size:
        return b""
    result = new_bytes(cython.NULL, 4 * room_for(column.size // 4))
    data = cython.cast(cython.p_char, result)
    memcpy(data, column.data, column.size)
    data[column.size] = 0
    set_size(result, column.size)
    return result
