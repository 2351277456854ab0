"""Runs tasks on this machine's threads, which share one copy of the tokenizer's tables."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from isotok.corpus.documents import DocumentEncoder, Encoded
from isotok.corpus.tasks import Task, Work, run_task
from isotok.engine.settings import cap_this_thread


class Threads:
    """Encodes the blocks of all running tasks, so that even a single task uses every core."""

    def __init__(self, count: int, advance: Callable[[int], object]) -> None:
        self.count, self.report = count, advance
        self.pool = ThreadPoolExecutor(count, "isotok-encode", cap_this_thread, (1,))
        self.users: list[object] = []

    def advance(self, size: int) -> None:
        self.report(size)

    def run_in_order(self, works: Iterable[Work]) -> Generator[Encoded, None, None]:
        pending: deque[Future[Encoded]] = deque()
        self.users.append(None)
        try:
            for work in works:
                pending.append(self.pool.submit(work))
                while len(pending) > 2 * self.count // len(self.users) + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            self.users.pop()

    def stop(self) -> None:
        """Tasks that are running fail at their next block."""
        self.pool.shutdown(cancel_futures=True)


def run_here(
    workers: int, encoder: DocumentEncoder, tasks: Sequence[Task], advance: Callable[[int], object]
) -> Generator[Task, None, None]:
    """Yields each task when it and those before it are done."""
    threads = Threads(workers, advance)
    # A task's own thread reads, unpacks and writes, which is the smaller share of the work.
    with ThreadPoolExecutor(max(2, workers // 2), "isotok-task") as pool:
        try:
            futures = [pool.submit(run_task, task, encoder, threads) for task in tasks]
            for task, future in zip(tasks, futures, strict=True):
                future.result()
                yield task
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            threads.stop()
