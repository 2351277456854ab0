# cython: infer_types=True
"""Python lists from flat arrays, filled with shared objects.

Making and freeing an int or a tuple costs more than finding its token. So each int is made once,
when first needed, and is immortal: a list takes it without touching it. A tuple is used again once
nothing else refers to it, as `zip` does with its own.
"""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.cpython.list import PyList_New
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.engine.buffers import Buffer
from cython.cimports.isotok.engine.lists import (
    KEPT_PAIRS,
    LARGEST_KEPT,
    SHARED_INTS,
    SMALLEST_KEPT,
    add_reference,
    forget_bytes_hash,
    forget_hash,
    list_items,
    make_immortal,
    new_int,
    new_pair,
    pause_collector,
    reference_count,
    release,
    resume_collector,
    set_size,
    tuple_items,
)
from cython.cimports.isotok.engine.native import prefetch
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.stdlib import calloc
from cython.cimports.libc.string import memcpy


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
PACKED = cython.declare(cython.pointer[cython.pointer[PyObject]], new_table(32))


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


def is_free(item: cython.pointer[PyObject]) -> cython.bint:
    return item != cython.NULL and reference_count(item) == 1


def packed(ids: Buffer) -> bytes:
    """The buffer's content. A middling size takes the last object of its kind, if that is free."""
    if ids.size <= SMALLEST_KEPT:  # most callers go on to ask for the list
        expect_list(cython.cast(cython.pointer[uint32_t], ids.data), ids.size // 4)
    if not SMALLEST_KEPT < ids.size <= LARGEST_KEPT:
        return ids.to_bytes()
    kind: cython.size_t = 1
    while SMALLEST_KEPT << kind < ids.size:
        kind += 1
    if not is_free(PACKED[kind]):
        fresh: bytes = PyBytes_FromStringAndSize(cython.NULL, SMALLEST_KEPT << kind)
        release(PACKED[kind])
        PACKED[kind] = cython.cast(cython.pointer[PyObject], fresh)
        add_reference(PACKED[kind])
    result = cython.cast(bytes, PACKED[kind])
    data = cython.cast(cython.p_char, result)
    memcpy(data, ids.data, ids.size)
    data[ids.size] = 0
    set_size(result, ids.size)
    forget_bytes_hash(result)
    return result


def new_list(count: cython.Py_ssize_t) -> list[Any]:
    """In a heap that has been used for a while, malloc takes microseconds to place an odd size. So
    the room of a middling list is rounded up, to one of four sizes in each doubling."""
    step: cython.Py_ssize_t = 1
    while SMALLEST_KEPT < 8 * count <= LARGEST_KEPT and 8 * step < count:
        step *= 2
    result: list[Any] = PyList_New(count + step - 1 & -step)
    set_size(result, count)
    return result


def expect_list(ids: cython.pointer[cython.const[uint32_t]], count: cython.size_t) -> None:
    """Starts to fetch what a list of these ids will need."""
    table = INTS
    for i in range(count):
        prefetch(table + ids[i])


def id_list(ids: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t) -> list[int]:
    expect_list(ids, min(count, 1024))
    result = new_list(count)
    items, table = list_items(result), INTS
    i: cython.Py_ssize_t
    start: cython.Py_ssize_t
    for start in range(0, count, 1024):
        end: cython.Py_ssize_t = min(start + 1024, count)
        expect_list(ids + end, min(count - end, 1024))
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
