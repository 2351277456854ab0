# cython: infer_types=True
"""A batch's fields as int64 arrays, written without making lists first."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.bytearray import PyByteArray_FromStringAndSize
from cython.cimports.isotok.api.plan import Slot
from cython.cimports.isotok.encoding.encoding import Encoding
from cython.cimports.libc.stdint import int64_t, uint32_t


def matrix(rows: list[Encoding], field: str) -> Any:
    """Takes Encodings fresh from the encoder. Returns None for ragged rows and rarer fields."""
    row: Encoding = rows[0]
    width = row.length
    is_ids, is_mask = field == "ids", field == "attention_mask"
    for row in rows:
        if row.length != width:
            return None
    if not (is_ids or is_mask or field == "type_ids") or not 0 < width < 1 << 30:
        return None
    array = np.empty((len(rows), width), np.int64)
    address: cython.size_t = array.__array_interface__["data"][0]
    target = cython.cast(cython.pointer[int64_t], address)
    scratch: bytearray = PyByteArray_FromStringAndSize(cython.NULL, 4 * width)
    ids = cython.cast(cython.pointer[uint32_t], cython.cast(cython.p_char, scratch))
    for row in rows:
        pads = width - row.unpadded
        tokens = target + pads if row.plan.pads_left else target
        padding = target if row.plan.pads_left else target + row.unpadded
        if is_ids:
            row.write_ids(ids)
            for i in range(width):
                target[i] = ids[i]
        elif is_mask:
            fill(tokens, row.unpadded, 1)
            fill(padding, pads, 0)
        else:
            write_type_ids(row, tokens)
            if row.plan.padding is not None:
                fill(padding, pads, row.plan.padding.pad_type_id)
        target += width
    return array


def fill(target: cython.pointer[int64_t], count: cython.Py_ssize_t, value: int64_t) -> None:
    for i in range(count):
        target[i] = value


def write_type_ids(row: Encoding, target: cython.pointer[int64_t]) -> cython.int:
    slot: Slot
    for slot in row.frame.slots:
        count = len(slot.ids) // 4 if slot.sequence < 0 else row.sides[slot.sequence].kept
        fill(target, count, slot.type_id)
        target += count
    return 0
