"""Runs tasks on a Dask cluster whose machines see the inputs and the output at the same paths."""

import logging
import pickle
import threading
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any
from uuid import uuid4

from isotok import __version__
from isotok.corpus.documents import DocumentEncoder, Encoded
from isotok.corpus.tasks import Task, Work, run_task
from isotok.engine.settings import cap_this_thread
from isotok.extras import needs_extra

with needs_extra("cluster", "--scheduler"):
    import distributed

# How far the cluster may run ahead of the first task that is not done.
_AHEAD = 4096
_lock = threading.Lock()
_encoders: dict[str, DocumentEncoder] = {}


def run_on_cluster(
    address: str, encoder: DocumentEncoder, tasks: Sequence[Task], advance: Callable[[int], object]
) -> Generator[Task, None, None]:
    """Yields each task when it and those before it are done."""
    dask: Any = distributed
    with dask.Client(address, set_as_default=False) as client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("waiting for a worker to join %s", address)
        run = uuid4().hex
        # A task's result, unlike scattered data, can be had again when its worker dies.
        packed = client.submit(bytes, zlib.compress(pickle.dumps(encoder), 1), key=f"load-{run}")

        def submit(task: Task) -> Any:
            number = task.shard.number
            arguments = __version__, run, packed, pickle.dumps(task)
            return client.submit(_run, *arguments, key=(f"isotok-{run}", number), priority=-number)

        futures = map(submit, tasks)
        pending = deque(islice(futures, _AHEAD))
        for task in tasks:
            try:
                pending.popleft().result()
            except (dask.KilledWorker, CancelledError) as error:
                raise ConnectionError(f"the cluster gave up on a task: {error}") from None
            pending.extend(islice(futures, 1))
            advance(task.shard.size)
            yield task


class _OwnThread:
    """Dask gives each of a worker's threads a task."""

    def run_in_order(self, works: Iterable[Work]) -> Generator[Encoded, None, None]:
        return (work() for work in works)

    def advance(self, size: int) -> None:
        pass


def _run(version: str, run: str, packed: bytes, pickled_task: bytes) -> None:
    if version != __version__:
        raise ValueError(f"a worker has isotok {__version__}, and the job needs {version}")
    task: Task = pickle.loads(pickled_task)
    if not task.part.parent.is_dir():
        raise ValueError(f"a worker cannot see {task.part.parent}: --out must be on shared storage")
    with _lock:
        if run not in _encoders:
            _encoders.clear()
            _encoders[run] = pickle.loads(zlib.decompress(packed))
        encoder = _encoders[run]
    cap_this_thread(1)
    try:
        run_task(task, encoder, _OwnThread())
    finally:
        cap_this_thread(0)
