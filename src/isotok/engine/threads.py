"""Runs one job on several threads that end with it, so a fork finds none of ours running."""

import os
import time
from _thread import allocate_lock, get_native_id, start_new_thread
from collections import deque
from collections.abc import Callable

# A thread outlives its work by some microseconds, which Python would warn of at a fork.
_unfinished: set[object] = set()
_finished: deque[int] = deque(maxlen=1024)


def _let_threads_end() -> None:
    for _ in range(1000):
        paths = [f"/proc/self/task/{thread}" for thread in list(_finished)]
        if not _unfinished and not any(os.access(path, os.F_OK) for path in paths):
            break
        time.sleep(1e-4)
    _finished.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_let_threads_end, after_in_child=_unfinished.clear)


def run_together(job: Callable[[int], object], count: int) -> None:
    """Calls `job(0)` here and `job(1)`... elsewhere. The calls must share the work as they go.

    A thread that has not begun when `job(0)` returns is not waited for, and does nothing.
    """
    errors: list[BaseException] = []
    locks = [allocate_lock() for _ in range(1, count)]

    def run(number: int) -> None:
        lock = locks[number - 1]
        is_wanted = lock.acquire(blocking=False)
        try:
            if is_wanted:
                job(number)
        except BaseException as error:
            errors.append(error)
        finally:
            if is_wanted:
                lock.release()
            _finished.append(get_native_id())
            _unfinished.discard(lock)

    try:
        for number in range(1, count):
            _unfinished.add(locks[number - 1])
            try:
                start_new_thread(run, (number,))
            except RuntimeError:  # no more threads are to be had: the others do their share
                _unfinished.discard(locks[number - 1])
                break
        job(0)
    finally:
        for lock in locks:
            lock.acquire()
    if errors:
        raise errors[0]
