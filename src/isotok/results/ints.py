# cython: infer_types=True
"""Ints that results share, since making and freeing one costs more than finding its token.

They are ordinary ints in a table. On the builds of CPython that are tested, those above CPython's
own small ones lie in a row instead, and are immortal as those are. An int's address then follows
from its value, so a list takes it without a wait for memory.
"""

from __future__ import annotations

import sys

import cython
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.native.atomics import publish, read_published
from cython.cimports.isotok.native.buffers import Buffer
from cython.cimports.isotok.native.kernel import kernel
from cython.cimports.isotok.results.ints import (
    BLOCK,
    INT_SIZE,
    MOST_SHARED,
    BlockWords,
    add_reference,
    new_int,
    write_immortal_int,
)
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memcpy, memset

TESTED_VERSIONS = {(3, 11), (3, 12), (3, 13), (3, 14), (3, 15)}

# Only the part in use takes memory.
ROW, TABLE = cython.declare(Buffer, Buffer()), cython.declare(Buffer, Buffer())
ROW.grow(MOST_SHARED * INT_SIZE)
TABLE.grow(MOST_SHARED * cython.sizeof(cython.p_void))
cached = cython.declare(
    cython.pointer[cython.pointer[PyObject]],
    cython.cast(cython.pointer[cython.pointer[PyObject]], TABLE.data),
)
SMALL = cython.declare(cython.pointer[PyObject], new_int(1))
USUAL = cython.declare(cython.pointer[PyObject], new_int(MOST_SHARED))
shared_count = cython.declare(int64_t, 0)
row_start = cython.declare(cython.size_t, MOST_SHARED)  # the values below it are in the table


def in_row(value: cython.size_t) -> cython.pointer[PyObject]:
    return cython.cast(cython.pointer[PyObject], ROW.data + value * INT_SIZE)


def _can_make_row() -> bool:
    is_tested = sys.implementation.name == "cpython" and sys.version_info[:2] in TESTED_VERSIONS
    is_debug = hasattr(sys, "gettotalrefcount")
    if not is_tested or is_debug or sys.maxsize < 2**32 or sys.int_info.sizeof_digit != 4:
        return False
    value = MOST_SHARED - 1
    write_immortal_int(in_row(value), SMALL, USUAL, value)
    made: object = cython.cast(object, in_row(value))
    is_immortal = sys.getrefcount(made) > 10**9
    return is_immortal and (made, hash(made), repr(made)) == (value, value, str(value))


def _small_int_count() -> int:
    """How many ints CPython keeps itself. Programs may compare those with `is`."""
    return next(value for value in range(MOST_SHARED) if int(str(value)) is not int(str(value)))


if _can_make_row():
    row_start = _small_int_count()


def do_without_row() -> None:
    """For tests, before any int is shared: behave as on a build of Python that is not tested."""
    global row_start
    assert not shared_count
    row_start = MOST_SHARED


def has_row() -> bool:
    return row_start < MOST_SHARED


def share_ints_below(limit: cython.size_t) -> cython.int:
    """Makes those that are missing, up to MOST_SHARED."""
    end: cython.size_t = min(limit, MOST_SHARED)
    with cython.critical_section(TABLE):
        for value in range(cython.cast(cython.size_t, shared_count), end):
            if value < row_start:
                cached[value] = new_int(value)
            else:
                write_immortal_int(in_row(value), SMALL, USUAL, value)
            publish(cython.address(shared_count), value + 1)
    return 0


def shared_int(value: uint32_t) -> object:
    if value >= MOST_SHARED:
        return value
    if value >= read_published(cython.address(shared_count)):
        share_ints_below(value + 256)
    return cython.cast(object, cached[value] if value < row_start else in_row(value))


def fill_with_ints(
    items: cython.pointer[cython.pointer[PyObject]],
    values: cython.pointer[cython.const[uint32_t]],
    count: cython.size_t,
) -> cython.int:
    """Fills the empty items of a new list."""
    for block in range((count + BLOCK - 1) // BLOCK):
        start: cython.size_t = block * BLOCK
        size: cython.size_t = min(count - start, BLOCK)
        if row_start < MOST_SHARED and point_into_row(items + start, values + start, size):
            continue
        for i in range(start, start + size):
            item = shared_int(values[i])
            items[i] = cython.cast(cython.pointer[PyObject], item)
            add_reference(items[i])
    return 0


def point_into_row(
    items: cython.pointer[cython.pointer[PyObject]],
    values: cython.pointer[cython.const[uint32_t]],
    count: cython.size_t,
) -> cython.bint:
    """Fills up to BLOCK items. If a value is not shared yet, returns False and leaves all empty."""
    limit: uint32_t = read_published(cython.address(shared_count))
    row = ROW.data
    is_missing: uint32_t = 0
    for i in range(count):  # the compiler makes vector code of this
        address = row + cython.cast(cython.size_t, values[i]) * INT_SIZE
        items[i] = cython.cast(cython.pointer[PyObject], address)
        is_missing |= values[i] >= limit
    if is_missing:
        memset(items, 0, count * cython.sizeof(cython.p_void))
        return False
    # Listing the small values first spares a branch that cannot be predicted.
    padded, places = cython.declare(BlockWords), cython.declare(BlockWords)
    memcpy(padded, values, 4 * count)
    for i in range(kernel().places_below(padded, count, row_start, places)):
        small = items[places[i]] = cached[values[places[i]]]
        add_reference(small)
    return True
