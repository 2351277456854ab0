# cython: infer_types=True
"""Makes keys of chunks and compares them, with tables in place of branches on their size."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.memo.entries import LONGEST_INLINE
from cython.cimports.isotok.engine.memo.keys import MASKS, PADDINGS
from cython.cimports.libc.string import memset


def fill_tables() -> None:
    memset(PADDINGS, 0xFF, cython.sizeof(PADDINGS))
    for size in range(LONGEST_INLINE + 1):
        memset(PADDINGS + size, 0, size)
    for size in range(LONGEST_INLINE + 2):
        memset(MASKS + size, 0xFF, size)


fill_tables()
