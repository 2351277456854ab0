"""Runs one job on several threads that end with it, so a fork finds none of ours running."""

from _thread import allocate_lock, start_new_thread
from collections.abc import Callable


def run_together(job: Callable[[int], object], count: int) -> None:
    """Calls `job(0)` here and `job(1)`... elsewhere. The calls must share the work as they go."""
    errors: list[BaseException] = []
    running = []

    def run(number: int, release: Callable[[], None]) -> None:
        try:
            job(number)
        except BaseException as error:
            errors.append(error)
        finally:
            release()

    try:
        for number in range(1, count):
            lock = allocate_lock()
            lock.acquire()
            try:
                start_new_thread(run, (number, lock.release))
            except RuntimeError:  # no more threads are to be had: the others do this one's share
                break
            running.append(lock)
        job(0)
    finally:
        for lock in running:
            lock.acquire()
    if errors:
        raise errors[0]
