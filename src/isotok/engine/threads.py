"""Runs one job on several threads that end with it, so a fork finds none of ours running."""

from _thread import allocate_lock, start_new_thread
from collections.abc import Callable


def run_together(job: Callable[[int], object], count: int) -> None:
    """Calls `job(0)` here and `job(1)`... elsewhere. The calls must share the work as they go.

    A thread that has not begun when `job(0)` returns is not waited for, and does nothing.
    """
    errors: list[BaseException] = []
    locks = [allocate_lock() for _ in range(1, count)]

    def run(number: int) -> None:
        if locks[number - 1].acquire(blocking=False):
            try:
                job(number)
            except BaseException as error:
                errors.append(error)
            finally:
                locks[number - 1].release()

    try:
        for number in range(1, count):
            try:
                start_new_thread(run, (number,))
            except RuntimeError:  # no more threads are to be had: the others do their share
                break
        job(0)
    finally:
        for lock in locks:
            lock.acquire()
    if errors:
        raise errors[0]
