# cython: infer_types=True
"""Lists of shared ints, used again once nothing else refers to them.

Freeing such a list and allocating the next would take a tenth of a call. Anything that a caller
has put into one is released when its turn comes, or at the next full collection.
"""

from __future__ import annotations

import gc
from typing import Any

import cython
from cython.cimports.cpython.object import PyObject
from cython.cimports.isotok.native.kernel import kernel
from cython.cimports.isotok.native.simd import highest_bit, prefetch
from cython.cimports.isotok.results.ints import ints_below
from cython.cimports.isotok.results.lists import (
    add_reference,
    list_items,
    list_with_room,
    reference_count,
    release,
    set_size,
)
from cython.cimports.isotok.results.recycling import (
    LONGEST_RECYCLED,
    QUEUE_ITEMS,
    QUEUE_LENGTH,
    SIZE_COUNT,
    Queue,
    Queues,
    room_in,
)

QUEUES = cython.declare(Queues)


def step_bits(count: cython.Py_ssize_t) -> cython.int:
    return highest_bit(count - 1 | 4) - 2


def room_for(count: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """In a heap that has been used for a while, malloc takes microseconds to place an odd size."""
    if not 0 < count <= LONGEST_RECYCLED:
        return count
    return (count - 1 >> step_bits(count)) + 1 << step_bits(count)


def take_oldest(queue: cython.pointer[Queue]) -> Any:
    oldest = queue.lists[queue.first]
    queue.first, queue.count = (queue.first + 1) % QUEUE_LENGTH, queue.count - 1
    result = cython.cast(object, oldest)
    release(oldest)
    return result


def list_for_ints(count: cython.Py_ssize_t) -> list[Any]:
    """An empty list with room for `count` items."""
    if not 0 < count <= LONGEST_RECYCLED:
        return cython.cast(list, list_with_room(count))
    room, bits = room_for(count), step_bits(count)
    queue: cython.pointer[Queue] = QUEUES + 4 * bits + (room >> bits)
    oldest: Any = None  # released last, since that can run any code
    is_reusable: cython.bint = False
    if queue.count:
        is_free: cython.bint = reference_count(queue.lists[queue.first]) == 1
        is_full: cython.bint = queue.count == QUEUE_LENGTH or (
            queue.count >= 4 and queue.count * room >= QUEUE_ITEMS
        )
        if is_free or is_full:
            oldest = take_oldest(queue)
            is_reusable = is_free and room_in(cython.cast(cython.pointer[PyObject], oldest)) == room
    if queue.count > 1:  # for later calls
        prefetch(list_items(cython.cast(object, queue.lists[queue.first])))
        prefetch(queue.lists[(queue.first + 1) % QUEUE_LENGTH])
    if is_reusable and kernel().are_shared_ints(ints_below(0), list_items(oldest), len(oldest)):
        result = oldest  # those need no release
        set_size(result, 0)
    else:
        result = list_with_room(room)
    if queue.count < QUEUE_LENGTH:  # making the list can run any code too
        kept = cython.cast(cython.pointer[PyObject], result)
        queue.lists[(queue.first + queue.count) % QUEUE_LENGTH] = kept
        queue.count += 1
        add_reference(kept)
    return cython.cast(list, result)


def _forget_lists(phase: str, details: dict[str, int]) -> None:
    """As CPython empties its own free lists."""
    if phase == "start" and details["generation"] == 2:
        for size in range(SIZE_COUNT):
            while QUEUES[size].count:
                take_oldest(QUEUES + size)


gc.callbacks.append(_forget_lists)
