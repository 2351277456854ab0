"""Does the works on this machine's threads, and hands their results over in order."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from threading import Condition

from isotok.corpus.tasks import BlockResult, Work
from isotok.engine.settings import cap_this_thread

Works = Generator[Work, None, None]

# The bytes of results, for each thread, that may wait for their turn.
_WAITING_BYTES = 16 << 20
# With so many more results in the first lane, it is the writing that holds the job up.
_BACKLOG = 8


class _Lane:
    """One shard. A thread reads its next work while no other does, and then does it."""

    def __init__(self, works: Works) -> None:
        self.works = works
        self.results: deque[Future[list[BlockResult]]] = deque()
        self.is_being_read = self.has_ended = False


class _Crew:
    """Threads take the first lane that they can read, so most results are written at once.

    Where reading is slow, as with compressed files, that is a later lane, until too much waits.
    """

    def __init__(self, threads: int, shards: Iterator[Works]) -> None:
        self.threads, self.shards = threads, shards
        self.lanes: deque[_Lane] = deque()
        self.changed = Condition()
        self.waiting_bytes = 0
        self.has_all_lanes = self.is_stopped = False

    def work(self) -> None:
        cap_this_thread(1)
        while lane := self._claim():
            result: Future[list[BlockResult]] = Future()
            with self.changed:
                lane.results.append(result)
                self.changed.notify_all()
            try:
                steps = self._read(lane)()
            except BaseException as error:
                result.set_exception(error)
            else:
                with self.changed:
                    self.waiting_bytes += _weight(steps)
                result.set_result(steps)

    def _claim(self) -> _Lane | None:
        with self.changed:
            while not self.is_stopped:
                if lane := self._free_lane():
                    lane.is_being_read = True
                    return lane
                self.changed.wait()
            return None

    def _free_lane(self) -> _Lane | None:
        if self.lanes and len(self.lanes[0].results) > _BACKLOG + 2 * self.threads:
            return None
        has_room = self.waiting_bytes < _WAITING_BYTES * self.threads
        for lane in self.lanes:
            is_first = lane is self.lanes[0]
            if not lane.is_being_read and not lane.has_ended and (has_room or is_first):
                return lane
        if has_room and not self.has_all_lanes:
            if works := next(self.shards, None):
                self.lanes.append(_Lane(works))
                return self.lanes[-1]
            self.has_all_lanes = True
            self.changed.notify_all()
        return None

    def _read(self, lane: _Lane) -> Work:
        work = None
        try:
            work = next(lane.works, None)
        finally:
            with self.changed:
                lane.is_being_read, lane.has_ended = False, work is None
                self.changed.notify_all()
        return work or list

    def results(self) -> Iterator[BlockResult]:
        while result := self._next_result():
            steps = result.result()
            yield from steps
            with self.changed:
                self.lanes[0].results.popleft()
                self.waiting_bytes -= _weight(steps)
                self.changed.notify_all()

    def _next_result(self) -> Future[list[BlockResult]] | None:
        with self.changed:
            while self.lanes or not self.has_all_lanes:
                if self.lanes and self.lanes[0].results:
                    return self.lanes[0].results[0]
                if self.lanes and self.lanes[0].has_ended:
                    self.lanes.popleft()
                    self.changed.notify_all()
                else:
                    self.changed.wait()
            return None

    def stop(self) -> None:
        with self.changed:
            self.is_stopped = True
            self.changed.notify_all()


def _weight(steps: list[BlockResult]) -> int:
    """A bad record, or a step with nothing in it, takes room too."""
    results = [step.encoded for step in steps if step.encoded]
    sizes = (each.rows.ids.nbytes + 256 * len(each.faults) for each in results)
    return sum(sizes) + 4096 * len(steps)


def run_here(threads: int, shards: Iterator[Works]) -> Generator[BlockResult, None, None]:
    crew = _Crew(threads, shards)
    try:
        with ThreadPoolExecutor(threads, "isotok-corpus") as pool:
            try:
                for _ in range(threads):
                    pool.submit(crew.work)
                yield from crew.results()
            finally:
                crew.stop()
    finally:
        for lane in crew.lanes:
            if not lane.is_being_read:
                lane.works.close()


def run_reading_here(threads: int, shards: Iterator[Works]) -> Generator[BlockResult, None, None]:
    """The calling thread reads: Ctrl-C ends a wait for a pipe, and an iterator may insist on it."""
    pending: deque[Future[list[BlockResult]]] = deque()
    with ThreadPoolExecutor(threads, "isotok-corpus", cap_this_thread, (1,)) as pool:
        for works in shards:
            with closing(works):
                for work in works:
                    pending.append(pool.submit(work))
                    while pending and (pending[0].done() or len(pending) > 2 * threads):
                        yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
