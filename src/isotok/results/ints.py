# cython: infer_types=True
"""Immortal ints in a row, laid out as CPython's own small ones are.

Making and freeing an int costs more than finding its token, and even a table of them is a wait for
memory. In a row, an int's address follows from its value, and a list takes it without touching it.
"""

from __future__ import annotations

import cython
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.native.buffers import Buffer
from cython.cimports.isotok.results.ints import (
    INT_SIZE,
    MOST_SHARED,
    Rows,
    copy_int,
    make_immortal,
    new_int,
    shared_int,
)
from cython.cimports.libc.stdint import uint32_t

MEMORY = cython.declare(Buffer, Buffer())  # a Table would take a huge page for a few ints
MODEL = cython.declare(cython.pointer[PyObject], new_int(MOST_SHARED))
ROWS = cython.declare(Rows)


def find_rows() -> cython.int:
    """Small values stay CPython's objects, for programs that compare them with `is`."""
    make_immortal(MODEL)
    MEMORY.grow(MOST_SHARED * INT_SIZE)
    ROWS.ours = ROWS.small = cython.cast(cython.size_t, new_int(0))
    while new_int(ROWS.count) == shared_int(ROWS, ROWS.count):
        make_immortal(shared_int(ROWS, ROWS.count))
        ROWS.count += 1
    ROWS.ours, ROWS.small_count = cython.cast(cython.size_t, MEMORY.data), ROWS.count
    return 0


find_rows()


def ints_below(limit: cython.size_t) -> Rows:
    """Makes those that are missing, up to MOST_SHARED."""
    for value in range(ROWS.count, min(limit, MOST_SHARED)):
        copy_int(shared_int(ROWS, value), MODEL, value)
        ROWS.count = value + 1
    return ROWS


def any_int(value: uint32_t) -> cython.pointer[PyObject]:
    """Returns a reference for the caller to own."""
    return shared_int(ints_below(value + 1), value) if value < MOST_SHARED else new_int(value)
