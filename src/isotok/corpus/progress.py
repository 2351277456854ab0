"""A bar with the rate and the time left."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock


@contextmanager
def progress_bar(is_shown: bool, total: int, done: int) -> Iterator[Callable[[int], object]]:
    """Gives a function that any thread may tell of more bytes done."""
    if not is_shown:
        yield lambda size: None
        return
    from tqdm import tqdm

    lock = Lock()
    with tqdm(total=total, initial=done, unit="B", unit_scale=True, smoothing=0.05) as bar:

        def advance(size: int) -> None:
            with lock:
                bar.update(size)

        yield advance
