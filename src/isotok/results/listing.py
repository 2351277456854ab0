# cython: infer_types=True
"""The loops over the items of a list of shared ints. The compiler makes vector code of them."""

from __future__ import annotations

import cython
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.native.transcoding import Transcoder
from cython.cimports.isotok.results.ints import INT_SIZE, Rows, shared_int
from cython.cimports.libc.stdint import uint32_t, uint64_t


class Lister(Transcoder):
    def point_at_ints(
        self,
        rows: Rows,
        values: cython.pointer[cython.const[uint32_t]],
        count: cython.size_t,
        items: cython.pointer[cython.pointer[PyObject]],
    ) -> cython.bint:
        is_missing: uint32_t = 0
        for i in range(count):
            items[i] = shared_int(rows, values[i])
            is_missing |= values[i] >= rows.count
        return not is_missing

    def are_shared_ints(
        self, rows: Rows, items: cython.pointer[cython.pointer[PyObject]], count: cython.size_t
    ) -> cython.bint:
        addresses = cython.cast(cython.pointer[cython.size_t], items)
        last_ours: uint64_t = rows.count * INT_SIZE - 1
        last_small: uint64_t = rows.small_count * INT_SIZE - 1
        outside: uint64_t = 0  # its top bit is set by an address outside both rows
        for i in range(count):
            ours: uint64_t = addresses[i] - rows.ours
            small: uint64_t = addresses[i] - rows.small
            outside |= (ours | last_ours - ours) & (small | last_small - small)
        return not outside >> 63
