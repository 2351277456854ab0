"""Python lists from flat arrays, filled with shared int objects.

Making and freeing an int costs more than finding its token. Each int is made once, when first
needed, which also leaves the frequent ids side by side in memory.
"""

from __future__ import annotations

import cython
from cython.cimports.cpython.list import PyList_New
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.engine.lists import (
    add_reference,
    list_items,
    new_int,
    new_tuple,
    set_tuple_item,
    untrack,
)
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.stdlib import calloc

SHARED_INTS = cython.declare(cython.uint, 1 << 19)


def new_int_table() -> cython.pointer[cython.pointer[PyObject]]:
    table = calloc(SHARED_INTS, cython.sizeof(cython.p_void))
    if not table:
        raise MemoryError
    return cython.cast(cython.pointer[cython.pointer[PyObject]], table)


ID_INTS = cython.declare(cython.pointer[cython.pointer[PyObject]], new_int_table())
OFFSET_INTS = cython.declare(cython.pointer[cython.pointer[PyObject]], new_int_table())


def shared_int(
    table: cython.pointer[cython.pointer[PyObject]], value: uint32_t
) -> cython.pointer[PyObject]:
    """Returns a new reference."""
    if value >= 1 << 19:
        return new_int(value)
    if not table[value]:
        table[value] = new_int(value)
    add_reference(table[value])
    return table[value]


def id_list(ids: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t) -> list[int]:
    result: list[int] = PyList_New(count)
    items = list_items(result)
    table = ID_INTS
    for i in range(count):
        items[i] = shared_int(table, ids[i])
    return result


def span_list(
    edges: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t
) -> list[tuple[int, int]]:
    """Makes `count` (start, end) tuples from twice as many edges."""
    result: list[tuple[int, int]] = PyList_New(count)
    items = list_items(result)
    for i in range(count):
        items[i] = new_tuple(2)
        untrack(items[i])  # two ints cannot be part of a cycle
        set_tuple_item(items[i], 0, shared_int(OFFSET_INTS, edges[2 * i]))
        set_tuple_item(items[i], 1, shared_int(OFFSET_INTS, edges[2 * i + 1]))
    return result


def unpack_ids(ids: bytes) -> list[int]:
    """Turns packed native uint32 values into a list."""
    data = cython.cast(cython.p_char, ids)
    return id_list(cython.cast(cython.pointer[uint32_t], data), len(ids) // 4)
