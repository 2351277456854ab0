# cython: infer_types=True
"""Keeps a tokenizer's memo, and lends each running thread a worker that uses it."""

from __future__ import annotations

from _weakref import ReferenceType, ref
from collections import deque

import cython
from cython.cimports.isotok.engine.memo.table import Memo
from cython.cimports.isotok.engine.memo.worker import Worker, keep_first
from cython.cimports.isotok.engine.models.model import Model

from isotok.engine.settings import get_memo_bytes
from isotok.native.threads import when_idle

# The pools that have kept more than one worker, which only pays while threads are busy.
_with_others: set[ReferenceType[Pool]] = set()


class Pool:
    def __init__(self, model: Model) -> None:
        self.model, self.memo_bytes = model, get_memo_bytes()
        self.memo = Memo(self.memo_bytes)
        self.first: Worker | None = None  # the last one to come back
        self.others: deque[Worker] = deque()

    def borrow(self) -> Worker:
        worker: Worker
        with cython.critical_section(self):
            if self.memo.is_full():
                if self.memo.users:  # they go on with the full one
                    self.memo = Memo(self.memo_bytes)
                else:
                    self.memo.make_room()
            memo = self.memo
            memo.users += 1
            worker, self.first = cython.cast(Worker, self.first), None
        if worker is None:
            worker = self.other_worker()
        worker.memo = memo
        keep_first(worker.result, 0)
        return worker

    def other_worker(self) -> Worker:
        try:
            return self.others.pop()
        except IndexError:
            return Worker(self.model.new_scratch())

    def give_back(self, worker: Worker) -> cython.int:
        memo, worker.memo = worker.memo, cython.cast(Memo, None)
        displaced = None
        with cython.critical_section(self):
            memo.users -= 1
            if not worker.is_bloated():
                displaced, self.first = self.first, worker
        if displaced is not None:
            if not self.others:
                _with_others.add(ref(self, _with_others.discard))
            self.others.append(displaced)
        return 0


def _drop_other_workers() -> None:
    for reference in list(_with_others):
        if (pool := reference()) is not None:
            pool.others.clear()


when_idle.append(_drop_other_workers)
