# cython: infer_types=True
"""Python lists from flat arrays."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.results.ints import add_reference, fill_with_ints, shared_int
from cython.cimports.isotok.results.lists import list_items, new_list, set_size, track, untrack
from cython.cimports.isotok.results.packed import room_for
from cython.cimports.libc.stdint import uint32_t


def list_to_fill(count: cython.Py_ssize_t) -> list[Any]:
    """It may have some room to spare, as one that grew by `append` has."""
    result = cython.cast(list, new_list(room_for(count)))
    set_size(result, count)
    return result


def id_list(ids: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t) -> list[int]:
    result = list_to_fill(count)
    fill_with_ints(list_items(result), ids, count)
    return result


def span_list(
    edges: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t
) -> list[tuple[int, int]]:
    """Makes `count` (start, end) tuples from twice as many edges."""
    result = list_to_fill(count)
    # The tuples set off collections, each of which could walk the whole list again.
    untrack(cython.cast(cython.pointer[PyObject], result))
    items = list_items(result)
    end: object = None
    for i in range(count):
        # Neighbours that meet share an int, or in a long text ints would be half of the memory.
        meets: cython.bint = i > 0 and edges[2 * i] == edges[2 * i - 1]
        start = end if meets else shared_int(edges[2 * i])
        end = shared_int(edges[2 * i + 1])
        pair = (start, end)
        items[i] = cython.cast(cython.pointer[PyObject], pair)
        add_reference(items[i])
        untrack(items[i])  # as the collector would, since two ints cannot be part of a cycle
    track(cython.cast(cython.pointer[PyObject], result))
    return result


def unpack_ids(ids: bytes) -> list[int]:
    """Turns packed native uint32 values into a list."""
    data = cython.cast(cython.p_char, ids)
    return id_list(cython.cast(cython.pointer[uint32_t], data), len(ids) // 4)


def unpack_spans(spans: bytes) -> list[tuple[int, int]]:
    data = cython.cast(cython.p_char, spans)
    return span_list(cython.cast(cython.pointer[uint32_t], data), len(spans) // 8)
