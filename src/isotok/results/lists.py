# cython: infer_types=True
"""Python lists from flat arrays, filled with shared objects.

A tuple is used again once nothing else refers to it, as `zip` does with its own.
"""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.native.buffers import Buffer
from cython.cimports.isotok.native.kernel import kernel
from cython.cimports.isotok.results.ints import MOST_SHARED, any_int, ints_below, shared_int
from cython.cimports.isotok.results.lists import (
    KEPT_PAIRS,
    LARGEST_KEPT,
    SMALLEST_KEPT,
    add_reference,
    forget_bytes_hash,
    forget_hash,
    list_items,
    list_with_room,
    new_pair,
    pause_collector,
    reference_count,
    release,
    resume_collector,
    set_size,
    tuple_items,
)
from cython.cimports.isotok.results.recycling import list_for_ints, room_for
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.stdlib import calloc
from cython.cimports.libc.string import memcpy


def new_table(count: cython.size_t) -> cython.pointer[cython.pointer[PyObject]]:
    table = calloc(count, cython.sizeof(cython.p_void))
    if not table:
        raise MemoryError
    return cython.cast(cython.pointer[cython.pointer[PyObject]], table)


# A ring of tuples of two shared ints.
PAIRS = cython.declare(cython.pointer[cython.pointer[PyObject]], new_table(KEPT_PAIRS))
next_pair = cython.declare(cython.size_t, 0)
PACKED = cython.declare(cython.pointer[cython.pointer[PyObject]], new_table(32))


def add_pair(
    pairs: list[Any], count: cython.Py_ssize_t, edges: cython.pointer[cython.const[uint32_t]]
) -> cython.int:
    """Adds a new tuple to a list that has `count` items, and room."""
    set_size(pairs, count)
    pair = list_items(pairs)[count] = new_pair()
    ints = tuple_items(pair)
    ints[0] = ints[1] = cython.NULL
    set_size(pairs, count + 1)
    start, end = edges[2 * count], edges[2 * count + 1]
    if count and start == edges[2 * count - 1]:  # in a long text, ints are half of the memory
        ints[0] = tuple_items(list_items(pairs)[count - 1])[1]
        add_reference(ints[0])
    else:
        ints[0] = any_int(start)
    ints[1] = any_int(end)
    return 0


def is_free(item: cython.pointer[PyObject]) -> cython.bint:
    return item != cython.NULL and reference_count(item) == 1


def packed(ids: Buffer) -> bytes:
    """The buffer's content. A middling size takes the last object of its kind, if that is free."""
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


def id_list(ids: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t) -> list[int]:
    result = list_for_ints(count)
    items = list_items(result)
    if not kernel().point_at_ints(ints_below(0), ids, count, items):
        for i in range(count):
            set_size(result, i)  # in case this fails
            items[i] = any_int(ids[i])
    set_size(result, count)
    return result


def span_list(
    edges: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t
) -> list[tuple[int, int]]:
    """Makes `count` (start, end) tuples from twice as many edges."""
    global next_pair
    result = cython.cast(list, list_with_room(room_for(count)))
    items, rows, pairs = list_items(result), ints_below(0), PAIRS
    first: cython.size_t = 0 if is_free(pairs[0]) else next_pair  # the fewer, the more are cached
    next_pair = (first + count) % KEPT_PAIRS
    i: cython.Py_ssize_t
    was_collecting = pause_collector()  # it would go through the list again and again
    try:
        for i in range(count):
            start, end = edges[2 * i], edges[2 * i + 1]
            kept = pairs + (first + i) % KEPT_PAIRS
            pair = kept[0]
            if max(start, end) < rows.count and is_free(pair):
                ints = tuple_items(pair)
                ints[0], ints[1], items[i] = shared_int(rows, start), shared_int(rows, end), pair
                forget_hash(pair)
                add_reference(pair)
                continue
            add_pair(result, i, edges)
            if max(start, end) < MOST_SHARED and i < KEPT_PAIRS:
                release(pair)
                kept[0] = items[i]
                add_reference(items[i])
    finally:
        if was_collecting:
            resume_collector()
    set_size(result, count)
    return result


def unpack_ids(ids: bytes) -> list[int]:
    """Turns packed native uint32 values into a list."""
    data = cython.cast(cython.p_char, ids)
    return id_list(cython.cast(cython.pointer[uint32_t], data), len(ids) // 4)


def unpack_spans(spans: bytes) -> list[tuple[int, int]]:
    data = cython.cast(cython.p_char, spans)
    return span_list(cython.cast(cython.pointer[uint32_t], data), len(spans) // 8)
