# cython: infer_types=True
"""Runs one job on several threads, which wait a little for the next one and then end.

Starting a thread and handing the GIL over each cost as much as encoding 20 KB, so a helper takes
the GIL only to report an error or to end. Idle helpers are dismissed before a fork.
"""

from __future__ import annotations

import _thread
import os
import time
from collections import deque
from collections.abc import Callable
from types import BuiltinFunctionType

import cython
from cython.cimports.isotok.native.buffers import unimplemented
from cython.cimports.isotok.native.threads import (
    FOREVER,
    IDLE_MICROSECONDS,
    SPINS,
    Lock,
    acquire,
    free_lock,
    items_of,
    new_lock,
    release,
)

# What a helper calls when it has had no work for a while, and ends.
when_idle: list[Callable[[], None]] = []
# Each operation on a deque is atomic, with or without the GIL.
_idle: deque[Helper] = deque()
_dismissed: set[Helper] = set()
# A thread outlives its Python code by some microseconds, which Python would warn of at a fork.
_ended: deque[int] = deque(maxlen=1024)


class Job:
    def run(self, thread: cython.size_t) -> cython.int:
        """The threads must share the work as they go, since any but number 0 may never come."""
        return unimplemented()


def wait_for(lock: Lock, microseconds: cython.int) -> cython.bint:
    for _ in range(SPINS):
        if acquire(lock, 0, False):
            return True
    return acquire(lock, microseconds, False)


class Helper:
    """Both locks are held, and releasing one is a message to whoever takes it next."""

    def __cinit__(self) -> None:
        self.offered, self.done = new_lock(), new_lock()
        if not (self.offered and self.done):
            raise MemoryError
        acquire(self.offered, 0, False)
        acquire(self.done, 0, False)
        self.job: Job | None = None
        self.number = 0
        self.error: BaseException | None = None
        self.is_dismissed = False

    def __dealloc__(self) -> None:
        if self.offered:
            free_lock(self.offered)
        if self.done:
            free_lock(self.done)

    def live(self) -> None:
        while not self.is_dismissed:
            try:
                with cython.nogil:
                    self.serve()
            except BaseException as error:
                self.error = error
                release(self.done)
                continue
            try:
                _idle.remove(self)
            except ValueError:  # a caller has just taken it
                continue
            for callback in when_idle:
                callback()
            break
        _ended.append(_thread.get_native_id())
        _dismissed.discard(self)

    def serve(self) -> cython.int:
        while wait_for(self.offered, IDLE_MICROSECONDS) and self.job is not None:
            self.job.run(self.number)
            release(self.done)
        return 0

    def finish(self) -> None:
        """Takes the offer back if the helper has not begun, and otherwise waits for it."""
        if not acquire(self.offered, 0, False):
            wait_for(self.done, FOREVER)


def take_idle(count: cython.size_t) -> list[Helper]:
    helpers: list[Helper] = []
    while _idle and len(helpers) < count:
        try:
            helpers.append(_idle.pop())
        except IndexError:  # another thread was quicker
            break
    return helpers


def take_helpers(count: cython.size_t) -> list[Helper]:
    """Fewer if no more threads are to be had, or if gevent has put greenlets in their place."""
    helpers = take_idle(count)
    while len(helpers) < count and isinstance(_thread.start_new_thread, BuiltinFunctionType):
        helper = Helper()
        try:
            _thread.start_new_thread(helper.live, ())
        except RuntimeError:
            break
        helpers.append(helper)
    return helpers


def run_together(job: Job, count: cython.size_t) -> cython.int:
    """Runs the job here as thread 0, and on helpers as the others, all without the GIL."""
    helpers = take_helpers(count - 1)
    items, taken = items_of(helpers), len(helpers)
    helper: Helper
    for i, helper in enumerate(helpers):
        helper.job, helper.number = job, i + 1
        release(helper.offered)
    error = None
    try:
        with cython.nogil:
            try:
                job.run(0)
            finally:
                for j in range(taken):
                    cython.cast(Helper, items[j]).finish()
    finally:
        for helper in reversed(helpers):  # so that each gets the same number again
            error = helper.error if error is None else error
            helper.job = helper.error = None
            _idle.append(helper)
    if error is not None:
        raise error
    return 0


def _dismiss_idle() -> None:
    helper: Helper
    for helper in take_idle(len(_idle)):
        helper.is_dismissed = True
        _dismissed.add(helper)
        release(helper.offered)
    for _ in range(1000):
        paths = [f"/proc/self/task/{thread}" for thread in list(_ended)]
        if not _dismissed and not any([os.access(path, os.F_OK) for path in paths]):  # noqa: C419
            break
        time.sleep(1e-4)
    _ended.clear()


def _forget_helpers() -> None:
    _idle.clear()
    _dismissed.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_dismiss_idle, after_in_child=_forget_helpers)
