# cython: infer_types=True
"""Python lists from flat arrays, filled with shared int objects.

Making and freeing an int costs more than finding its token. Each int is made once, when first
needed, which also leaves the frequent ids side by side in memory.
"""

from __future__ import annotations

import cython
from cython.cimports.cpython.list import PyList_New
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.engine.lists import (
    SHARED_INTS,
    Four,
    add_reference,
    list_items,
    new_int,
    new_pair,
    pause_collector,
    resume_collector,
    set_tuple_item,
)
from cython.cimports.isotok.engine.native import prefetch
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.stdlib import calloc


def new_int_table() -> cython.pointer[cython.pointer[PyObject]]:
    table = calloc(SHARED_INTS + 1, cython.sizeof(cython.p_void))
    if not table:
        raise MemoryError
    return cython.cast(cython.pointer[cython.pointer[PyObject]], table)


ID_INTS = cython.declare(cython.pointer[cython.pointer[PyObject]], new_int_table())
OFFSET_INTS = cython.declare(cython.pointer[cython.pointer[PyObject]], new_int_table())


def shared_int(
    table: cython.pointer[cython.pointer[PyObject]], value: uint32_t
) -> cython.pointer[PyObject]:
    """Returns a new reference."""
    if value >= SHARED_INTS:
        return new_int(value)
    if not table[value]:
        table[value] = new_int(value)
    add_reference(table[value])
    return table[value]


def id_list(ids: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t) -> list[int]:
    result: list[int] = PyList_New(count)
    items = list_items(result)
    table = ID_INTS
    four = cython.declare(Four)
    start: cython.Py_ssize_t
    at: cython.Py_ssize_t
    i: cython.Py_ssize_t
    # Gathering is kept apart from counting references: where speculative store bypass is off,
    # every load waits for the addresses of all earlier stores.
    for start in range(0, count, 256):
        end: cython.Py_ssize_t = min(start + 256, count)
        for i in range(start, end):
            items[i] = table[min(ids[i], SHARED_INTS)]
            prefetch(items[i])
        at = start
        while at + 4 <= end:
            for i in range(4):
                four[i] = items[at + i]
            if four[0] and four[1] and four[2] and four[3]:
                for i in range(4):
                    add_reference(four[i])
            else:
                adopt(items, ids, at, at + 4, count)
            at += 4
        adopt(items, ids, at, end, count)
    return result


def adopt(
    items: cython.pointer[cython.pointer[PyObject]],
    ids: cython.pointer[cython.const[uint32_t]],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
) -> cython.int:
    """Gives some items their references, making the ints that are missing."""
    at: cython.Py_ssize_t
    for at in range(start, end):
        if items[at]:
            add_reference(items[at])
            continue
        try:
            items[at] = shared_int(ID_INTS, ids[at])
        except MemoryError:
            for i in range(at, count):  # the list must not release what it does not own
                items[i] = cython.NULL
            raise
    return 0


def span_list(
    edges: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t
) -> list[tuple[int, int]]:
    """Makes `count` (start, end) tuples from twice as many edges."""
    i: cython.Py_ssize_t
    result: list[tuple[int, int]] = PyList_New(count)
    items = list_items(result)
    was_collecting = pause_collector()  # it would go through the list again and again
    try:
        for i in range(count):
            pair = items[i] = new_pair()
            set_tuple_item(pair, 0, cython.NULL)
            set_tuple_item(pair, 1, cython.NULL)
            set_tuple_item(pair, 0, shared_int(OFFSET_INTS, edges[2 * i]))
            set_tuple_item(pair, 1, shared_int(OFFSET_INTS, edges[2 * i + 1]))
    finally:
        if was_collecting:
            resume_collector()
    return result


def unpack_ids(ids: bytes) -> list[int]:
    """Turns packed native uint32 values into a list."""
    data = cython.cast(cython.p_char, ids)
    return id_list(cython.cast(cython.pointer[uint32_t], data), len(ids) // 4)
