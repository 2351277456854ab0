# cython: infer_types=True
"""Python lists from flat arrays, filled with shared objects.

Making and freeing an int or a tuple costs more than finding its token. So each int is made once,
when first needed, and is immortal: a list takes it without touching it. A tuple is used again once
nothing else refers to it, as `zip` does with its own.
"""

from __future__ import annotations

import cython
from cython.cimports.cpython.list import PyList_New
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.engine.buffers import common_size, set_size
from cython.cimports.isotok.engine.lists import KEPT_PAIRS, SHARED_INTS, add_reference, forget_hash, list_items, make_immortal, new_int, new_pair, pause_collector, reference_count, release, resume_collector, tuple_items
from cython.cimports.isotok.engine.native import prefetch
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.stdlib import calloc


def new_table(count: cython.size_t) -> cython.pointer[cython.pointer[PyObject]]:
    table = calloc(count, cython.sizeof(cython.p_void))
    if not table:
        raise MemoryError
    return cython.cast(cython.pointer[cython.pointer[PyObject]], table)


# The last int stays NULL, and stands for all that are not shared.
INTS = cython.declare(cython.pointer[cython.pointer[PyObject]], new_table(SHARED_INTS + 1))
# A ring of tuples of two shared ints.
PAIRS = cython.declare(cython.pointer[cython.pointer[PyObject]], new_table(KEPT_PAIRS))
next_pair = cython.declare(cython.size_t, 0)


def shared_int(value: uint32_t) -> cython.pointer[PyObject]:
    """Returns a reference for the caller to own."""
    if value >= SHARED_INTS:
        return new_int(value)
    if not INTS[value]:
        INTS[value] = new_int(value)
        make_immortal(INTS[value])
    return INTS[value]


def make_pair(
    item: cython.pointer[cython.pointer[PyObject]], start: uint32_t, end: uint32_t
) -> cython.int:
    item[0] = new_pair()
    ints = tuple_items(item[0])
    ints[0] = ints[1] = cython.NULL
    ints[0] = shared_int(start)
    ints[1] = shared_int(end)
    return 0


def is_free(pair: cython.pointer[PyObject]) -> cython.bint:
    return pair != cython.NULL and reference_count(pair) == 1


def new_list(count: cython.Py_ssize_t) -> list[object]:
    result: list[object] = PyList_New(common_size(8 * count) // 8)
    set_size(result, count)
    return result


def id_list(ids: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t) -> list[int]:
    result = new_list(count)
    items, table = list_items(result), INTS
    i: cython.Py_ssize_t
    start: cython.Py_ssize_t
    for start in range(0, count, 1024):
        end: cython.Py_ssize_t = min(start + 1024, count)
        for i in range(start, end):
            prefetch(table + ids[i])
        for i in range(start, end):
            item = table[min(ids[i], SHARED_INTS)]
            items[i] = item if item else shared_int(ids[i])
    return result


def span_list(
    edges: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t
) -> list[tuple[int, int]]:
    """Makes `count` (start, end) tuples from twice as many edges."""
    global next_pair
    result = new_list(count)
    items, table, pairs = list_items(result), INTS, PAIRS
    first: cython.size_t = 0 if is_free(pairs[0]) else next_pair  # the fewer, the more are cached
    next_pair = (first + count) % KEPT_PAIRS
    i: cython.Py_ssize_t
    was_collecting = pause_collector()  # it would go through the list again and again
    try:
        for i in range(count):
            start = table[min(edges[2 * i], SHARED_INTS)]
            end = table[min(edges[2 * i + 1], SHARED_INTS)]
            kept = pairs + (first + i) % KEPT_PAIRS
            pair = kept[0]
            if start and end and is_free(pair):
                ints = tuple_items(pair)
                ints[0], ints[1], items[i] = start, end, pair
                forget_hash(pair)
                add_reference(pair)
                continue
            make_pair(items + i, edges[2 * i], edges[2 * i + 1])
            if max(edges[2 * i], edges[2 * i + 1]) < SHARED_INTS and i < KEPT_PAIRS:
                release(pair)
                kept[0] = items[i]
                add_reference(items[i])
    finally:
        if was_collecting:
            resume_collector()
    return result


def unpack_ids(ids: bytes) -> list[int]:
    """Turns packed native uint32 values into a list."""
    data = cython.cast(cython.p_char, ids)
    return id_list(cython.cast(cython.pointer[uint32_t], data), len(ids) // 4)
