"""Runs on a Dask cluster whose machines see the inputs and the output at the same paths."""

import logging
import pickle
import threading
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from isotok import __version__
from isotok.corpus.encoded import BlockEncoder
from isotok.corpus.parts import is_intact, read_part, write_part
from isotok.corpus.shards import Shard
from isotok.corpus.tasks import BEFORE_ALL, BlockResult, works_of
from isotok.engine.settings import cap_this_thread
from isotok.extras import needs_extra

with needs_extra("cluster", "--scheduler"):
    import distributed

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

# How far the cluster may run ahead of the first task that is not done.
_AHEAD = 4096
_lock = threading.Lock()
# On a worker: what the tasks of the latest run share.
_shared: dict[str, Any] = {}


def map_on_cluster(
    address: str, function: Callable[[Shared, Item], Result], shared: Shared, items: Iterable[Item]
) -> Generator[Result, None, None]:
    """Yields `function(shared, item)` in order. Each call has one thread of a worker."""
    dask: Any = distributed
    with dask.Client(address, set_as_default=False) as client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("waiting for a worker to join %s", address)
        run = uuid4().hex
        # A task's result, unlike scattered data, can be had again when its worker dies.
        packed = client.submit(bytes, zlib.compress(pickle.dumps(shared), 1), key=f"load-{run}")

        def submit(number: int, item: Item) -> Any:
            arguments = __version__, run, packed, pickle.dumps((function, item))
            return client.submit(_run, *arguments, key=(f"isotok-{run}", number), priority=-number)

        futures = (submit(number, item) for number, item in enumerate(items))
        pending = deque(islice(futures, _AHEAD))
        while pending:
            try:
                result = pending.popleft().result()
            except (dask.KilledWorker, CancelledError) as error:
                raise ConnectionError(f"the cluster gave up on a task: {error}") from None
            pending.extend(islice(futures, 1))
            yield result


def _run(version: str, run: str, packed: bytes, call: bytes) -> Any:
    if version != __version__:
        raise ValueError(f"a worker has isotok {__version__}, and the job needs {version}")
    function, item = pickle.loads(call)
    with _lock:
        if run not in _shared:
            _shared.clear()
            _shared[run] = pickle.loads(zlib.decompress(packed))
        shared = _shared[run]
    cap_this_thread(1)
    try:
        return function(shared, item)
    finally:
        cap_this_thread(0)


def run_on_cluster(
    address: str, encoder: BlockEncoder, shards: Sequence[Shard], part_of: Callable[[int], Path]
) -> Generator[BlockResult, None, None]:
    """Workers leave a part for each shard. Those that an earlier run has left are used."""
    parts = {shard.number: part_of(shard.number) for shard in shards}
    left = {shard.number: shard for shard in shards if not is_intact(parts[shard.number])}
    tasks = [(shard, parts[number]) for number, shard in left.items()]
    with closing(map_on_cluster(address, _make_part, encoder, tasks)) as finishing:
        for number, part in parts.items():
            if number in left:
                next(finishing)
            yield from read_part(part)
            part.unlink()


def _make_part(encoder: BlockEncoder, task: tuple[Shard, Path]) -> None:
    shard, part = task
    if not part.parent.is_dir():
        raise ValueError(f"a worker cannot see {part.parent}: --out must be on shared storage")
    with closing(works_of(shard, encoder, BEFORE_ALL)) as works:
        write_part(part, (step for work in works for step in work()))
