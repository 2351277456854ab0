# cython: infer_types=True
"""Turns pieces into ids through the memo, and keeps the workers that hold the memos."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.memo.misses import Resolver
from cython.cimports.isotok.engine.memo.worker import Worker
from cython.cimports.isotok.native.kernel import CutRules, kernel, set_ascii

from isotok.engine.settings import get_memo_bytes

if TYPE_CHECKING:
    from isotok.engine.cuts.rules import Rules


class ChunkEncoder:
    def __init__(self, resolver: Resolver, rules: Rules | None) -> None:
        self.rules: CutRules
        self.resolver = resolver
        self.kernel = kernel()
        self.idle_worker: Worker | None = None  # the last one to come back
        self.idle_workers: list[Worker] = []
        self.memo_bytes = get_memo_bytes()
        self.has_cuts = rules is not None
        if rules is None:
            return
        self.rule_table, self.rules.for_pairs = rules.table, rules.for_pairs
        in_ascii = rules.in_ascii
        self.rules.chars = self.rule_table.values
        values = sorted({0, *in_ascii})
        kind: cython.int
        for kind, value in enumerate(values):
            self.rules.before[kind], self.rules.after[kind] = value & 0xFF, value >> 8 & 0xFF
            self.rules.third[kind] = value >> 16
        for byte in range(128):
            set_ascii(cython.address(self.rules.classes), byte, values.index(in_ascii[byte]))

    def has_cut(self, before: str, after: str) -> bool:
        """Whether there is a cut between two characters, whatever follows."""
        table = self.rule_table
        return self.has_cuts and bool(table[before] & table[after] >> 8 & self.rules.for_pairs)

    def borrow(self) -> Worker:
        worker: Worker = cython.cast(Worker, self.idle_worker)
        self.idle_worker = None
        if worker is None:
            worker = self.idle_workers.pop() if self.idle_workers else Worker(self.memo_bytes)
        worker.reset()
        return worker

    def give_back(self, worker: Worker) -> cython.int:
        worker.shrink()
        if self.idle_worker is not None:
            self.idle_workers.append(self.idle_worker)
        self.idle_worker = worker
        return 0

    def encode(self, worker: Worker, with_spans: cython.bint) -> cython.int:
        """Adds to the worker's result the ids of `worker.text`, and perhaps their spans in it.

        See `vector.probing`.
        """
        return 0
