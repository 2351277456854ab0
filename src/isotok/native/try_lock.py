"""A lock of one word that nobody waits for, to guard work that may as well be left undone.

It is zero when free, and otherwise holds the number of its holder's process. So a lock that
another thread held at a fork counts as free in the child.
"""

from __future__ import annotations

import os

import cython
from cython.cimports.isotok.native.atomics import atomic_read, exchange, publish
from cython.cimports.libc.stdint import int64_t

process_number = cython.declare(int64_t, 1)


def try_lock(lock: cython.pointer[int64_t], tries: cython.size_t) -> cython.bint:
    while tries:
        if atomic_read(lock) != process_number and exchange(lock, process_number) != process_number:
            return True
        tries -= 1
    return False


def unlock(lock: cython.pointer[int64_t]) -> None:
    publish(lock, 0)


def _count_fork() -> None:
    global process_number
    process_number += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_count_fork)
