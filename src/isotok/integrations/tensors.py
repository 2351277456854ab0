# cython: infer_types=True
"""A batch's fields as int64 arrays, written without making lists first."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython.cimports.isotok.encoding.encoding import Encoding
from cython.cimports.isotok.encoding.runs import ATTENTION_MASK, SPECIAL_TOKENS_MASK, TYPE_IDS
from cython.cimports.isotok.encoding.source import new_numbers, numbers
from cython.cimports.libc.stdint import int64_t

VALUES = {
    "type_ids": TYPE_IDS,
    "special_tokens_mask": SPECIAL_TOKENS_MASK,
    "attention_mask": ATTENTION_MASK,
}


def matrix(rows: list[Encoding], field: str) -> Any:
    """Takes Encodings that no other thread has yet. Returns None for ragged or empty rows."""
    row: Encoding = rows[0]
    width = row.current().length
    for row in rows:
        if row.current().length != width:
            return None
    if not 0 < width < 1 << 30:
        return None
    array = np.empty([len(rows), width, 2] if field == "offsets" else [len(rows), width], np.int64)
    address: cython.size_t = array.__array_interface__["data"][0]
    target = cython.cast(cython.pointer[int64_t], address)
    if field in VALUES:
        for row in rows:
            row.current().write_values(VALUES[field], target)
            target += width
        return array
    is_ids: cython.bint = field == "ids"
    size = width if is_ids else 2 * width
    scratch = new_numbers(size)
    narrow = numbers(scratch)
    for row in rows:
        row.current().write_ids(narrow) if is_ids else row.current().write_spans(narrow)
        for i in range(size):
            target[i] = narrow[i]
        target += size
    return array
