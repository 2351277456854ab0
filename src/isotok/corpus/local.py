"""Runs tasks on this machine's threads, which share one copy of the tokenizer's tables."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from threading import Lock, Semaphore

from isotok.corpus.documents import DocumentEncoder, Encoded
from isotok.corpus.tasks import Task, Work, run_task
from isotok.engine.settings import cap_this_thread


class Cores:
    """Each task has a core, where its blocks stay in the cache from reading to writing.

    Once there are fewer tasks than cores, the spare ones encode blocks for the others. So a file
    that cannot be divided uses every core too.
    """

    def __init__(self, count: int, tasks: int, advance: Callable[[int], object]) -> None:
        self.count, self.tasks, self.report = count, tasks, advance
        self.spare = Semaphore(max(count - tasks, 0))
        self.helpers = ThreadPoolExecutor(count, "isotok-helper", cap_this_thread, (1,))
        self.lock = Lock()
        self.is_stopped = False

    def run(self, task: Task, encoder: DocumentEncoder) -> None:
        try:
            run_task(task, encoder, self)
        finally:
            with self.lock:
                self.tasks -= 1
                if self.tasks < self.count:
                    self.spare.release()

    def advance(self, size: int) -> None:
        self.report(size)

    def run_in_order(self, works: Iterable[Work]) -> Generator[Encoded, None, None]:
        pending: deque[Future[Encoded]] = deque()
        for work in works:
            if self.is_stopped:
                raise CancelledError
            helpers = (self.count - 1) // self.tasks
            # Each helper needs blocks to go on with while this thread encodes one.
            if sum(not future.done() for future in pending) < 3 * helpers:
                pending.append(self.helpers.submit(self._help, work))
            else:
                pending.append(Future())
                pending[-1].set_result(work())
            while pending and (pending[0].done() or len(pending) > 6 * helpers):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _help(self, work: Work) -> Encoded:
        with self.spare:
            return work()


def run_here(
    workers: int, encoder: DocumentEncoder, tasks: Sequence[Task], advance: Callable[[int], object]
) -> Generator[Task, None, None]:
    """Yields each task when it and those before it are done."""
    cores = Cores(workers, len(tasks), advance)
    with cores.helpers, ThreadPoolExecutor(workers, "isotok-task", cap_this_thread, (1,)) as pool:
        try:
            futures = [pool.submit(cores.run, task, encoder) for task in tasks]
            for task, future in zip(tasks, futures, strict=True):
                future.result()
                yield task
        finally:
            cores.is_stopped = True
            pool.shutdown(cancel_futures=True)
