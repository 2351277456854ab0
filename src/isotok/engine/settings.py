"""Process-wide limits on threads and on memory."""

import operator
import os
from _thread import _local

from isotok.engine.cpus import usable_cpus

SMALLEST_MEMO = 1 << 16
LARGEST_MEMO = 1 << 32

_threads: int | None = None
_this_thread = _local()
_memo_bytes = 48 << 20


def set_threads(count: int | None) -> None:
    """Caps the threads of one call. None goes back to ISOTOK_THREADS or the usable CPUs."""
    global _threads
    if count is not None and operator.index(count) < 1:
        raise ValueError(f"the thread count must be at least 1, not {count}")
    _threads = count


def cap_this_thread(count: int) -> None:
    """For the threads of a pool that already uses every core."""
    _this_thread.cap = count


class at_most_threads:
    """Caps the threads of the calls that this thread makes inside a `with` block."""

    def __init__(self, count: int | None) -> None:
        self.count = count

    def __enter__(self) -> None:
        self.before = getattr(_this_thread, "cap", 0)
        if self.count is not None:
            cap_this_thread(min(self.count, get_threads()))

    def __exit__(self, *error: object) -> None:
        cap_this_thread(self.before)


def get_threads() -> int:
    if cap := getattr(_this_thread, "cap", 0):
        return cap
    if _threads is not None:
        return _threads
    if setting := os.environ.get("ISOTOK_THREADS"):
        if not setting.isdecimal() or not int(setting):
            raise ValueError(f"ISOTOK_THREADS must be a whole number from 1, not {setting!r}")
        return int(setting)
    return usable_cpus()


def set_memo_bytes(size: int) -> None:
    """Caps the memory in which each tokenizer that is loaded later remembers words."""
    global _memo_bytes
    if not SMALLEST_MEMO <= operator.index(size) <= LARGEST_MEMO:
        raise ValueError(f"the memo takes {SMALLEST_MEMO} to {LARGEST_MEMO} bytes, not {size}")
    _memo_bytes = size


def get_memo_bytes() -> int:
    return _memo_bytes
