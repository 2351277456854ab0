# cython: infer_types=True
"""Encodes many texts, or one long one, on all cores and in bounded extra memory.

Texts are taken a round at a time. The threads first encode the round's tasks into their workers.
Then it is known where each task's tokens belong, and the threads copy them there.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.isotok.engine.batch import (
    LONG,
    ROUND,
    THREAD_WORTH,
    Targets,
    bytes_in,
    resize_bytearray,
)
from cython.cimports.isotok.engine.encoder import BRIEF, IDS, SPANS, WORDS, Request, WorkerEncoder
from cython.cimports.isotok.engine.memo.worker import Worker, id_count
from cython.cimports.isotok.engine.task_encoder import INVALID, TaskEncoder
from cython.cimports.isotok.engine.tasks import Section, Task, Tasks, sections_of, task_count
from cython.cimports.isotok.native.buffers import View, append
from cython.cimports.isotok.native.simd import load64, store64
from cython.cimports.isotok.native.strings import UTF8, Units, refuse_surrogate, units_in
from cython.cimports.isotok.native.threads import Job, run_together
from cython.cimports.isotok.results.lists import list_items
from cython.cimports.libc.string import memcpy

from isotok.engine.settings import get_threads

if TYPE_CHECKING:
    from isotok.engine.schedule import Schedule


class TextError(ValueError):
    """One of a batch's texts cannot be encoded."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(index, cause)
        self.index, self.cause = index, cause

    def __str__(self) -> str:
        return f"text {self.index}: {self.cause}"


def new_batch(
    schedule: Schedule, encoder: WorkerEncoder, request: Request, prefix: bytes, suffix: bytes
) -> Batch:
    batch = Batch(schedule)
    task_encoder = batch.task_encoder
    task_encoder.encoder, task_encoder.request = encoder, request
    append(task_encoder.prefix, cython.cast(cython.p_char, prefix), len(prefix))
    append(task_encoder.suffix, cython.cast(cython.p_char, suffix), len(suffix))
    return batch


class Batch(Job):
    """The result is in `ids`, the int64 `starts` of the rows, and perhaps `spans` and `words`."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule, self.task_encoder, self.tasks = schedule, TaskEncoder(), Tasks()
        self.workers: list[Worker] = []
        self.ids, self.starts = bytearray(), bytearray(8)
        self.spans, self.words = bytearray(), bytearray()
        self.keeps_tokens = True  # or else they are only counted
        self.threads = self.row_count = self.id_count = 0

    def add_texts(self, texts: list[Any]) -> cython.int:
        """Nobody may change the list meanwhile, since it keeps the texts alive."""
        try:
            for text in texts:
                self.add_text(units_in(text, 0, -1))
            return self.run_round()
        except TextError as error:
            index = error.index
        try:
            return refuse_surrogate(texts[index])
        except ValueError as error:
            raise TextError(index, str(error)) if len(texts) > 1 else error from None

    def add_utf8(self, data: object, offsets: object) -> cython.int:
        """Takes a buffer of UTF-8, and a buffer of the int64 offsets of its rows."""
        text, edges = View(data), View(offsets)
        self.task_encoder.needs_check = True
        for row in range(1, edges.size // 8):
            start, end = load64(edges.data + 8 * row - 8), load64(edges.data + 8 * row)
            if not start <= end <= text.size:
                raise TextError(row - 1, "its offsets are not within the data")
            self.add_text(Units(text.data + start, end - start, UTF8))
        return self.run_round()

    def add_text(self, text: Units) -> cython.int:
        count: cython.size_t = 1
        if text.count > LONG and self.task_encoder.request.fields == IDS:
            if self.task_encoder.seams is None:
                self.task_encoder.seams = self.schedule.seams()
            count = self.task_encoder.seams.section_count(text.count)
        self.row_count += 1
        for number in range(count):
            self.tasks.add(Section(text, self.row_count - 1, number, count, 0))
            if self.tasks.cost >= ROUND and not self.tasks.open_cost:
                self.threads = self.threads or get_threads()
                if self.tasks.cost >= ROUND * self.threads:
                    self.run_round()
        return 0

    def run_round(self) -> cython.int:
        self.tasks.close()
        count: cython.size_t = min(self.tasks.cost // THREAD_WORTH, task_count(self.tasks))
        if count > 1:
            self.threads = self.threads or get_threads()
        pool = self.task_encoder.encoder.chunks.pool
        try:
            for _ in range(max(min(count, self.threads), 1)):
                self.workers.append(pool.borrow())
            self.worker_items = list_items(self.workers)
            self.run_tasks(False)
            self.check_texts()
            self.place_tasks()
            if self.keeps_tokens:
                self.run_tasks(True)
        finally:
            while self.workers:  # in reverse, so that each thread gets its worker again
                pool.give_back(self.workers.pop())
        self.tasks.clear()
        return PyErr_CheckSignals()

    def run_tasks(self, is_copying: cython.bint) -> cython.int:
        self.is_copying = is_copying
        self.tasks.deal(len(self.workers))
        return self.run(0) if self.tasks.cost < BRIEF else run_together(self, len(self.workers))

    def run(self, thread: cython.size_t) -> cython.int:
        passed: cython.size_t = 0
        while task := self.tasks.take(thread, cython.address(passed)):
            if self.is_copying:
                self.copy_task(task, cython.cast(Worker, self.worker_items[task.thread]))
                continue
            worker = self.worker_items[thread]
            task.thread, task.source = thread, id_count(cython.cast(Worker, worker).result)
            sections = sections_of(self.tasks) + task.first
            self.task_encoder.encode(cython.cast(Worker, worker), sections, task.end - task.first)
            task.id_count = id_count(cython.cast(Worker, worker).result) - task.source
        return 0

    def check_texts(self) -> cython.int:
        if self.task_encoder.has_invalid:
            section = sections_of(self.tasks)
            while section.id_count != INVALID:
                section += 1
            raise TextError(section.row, "it is not valid UTF-8")
        return 0

    def place_tasks(self) -> cython.int:
        """Works out where each task's tokens belong, and makes room for them."""
        tasks = cython.cast(cython.pointer[Task], self.tasks.tasks.data)
        for i in range(task_count(self.tasks)):
            tasks[i].target = self.id_count
            self.id_count += tasks[i].id_count
        if self.keeps_tokens:
            fields = self.task_encoder.request.fields
            resize_bytearray(self.ids, 4 * self.id_count)
            resize_bytearray(self.starts, 8 * (self.row_count + 1))
            resize_bytearray(self.spans, 8 * self.id_count if fields >= SPANS else 0)
            resize_bytearray(self.words, 4 * self.id_count if fields == WORDS else 0)
            self.targets = Targets(
                bytes_in(self.ids),
                bytes_in(self.starts),
                bytes_in(self.spans),
                bytes_in(self.words),
            )
        return 0

    def copy_task(self, task: cython.pointer[cython.const[Task]], worker: Worker) -> None:
        targets, fields = self.targets, self.task_encoder.request.fields
        source, target, count = task.source, task.target, task.id_count
        if count:
            memcpy(targets.ids + 4 * target, worker.result.ids.data + 4 * source, 4 * count)
        if count and fields >= SPANS:
            memcpy(targets.spans + 8 * target, worker.result.spans.data + 8 * source, 8 * count)
        if count and fields == WORDS:
            memcpy(targets.words + 4 * target, worker.result.words.data + 4 * source, 4 * count)
        for i in range(task.first, task.end):
            section = sections_of(self.tasks) + i
            target += section.id_count
            if section.number == section.count - 1:
                store64(targets.starts + 8 * (section.row + 1), target)
