# cython: infer_types=True
"""Encodes many texts, or one long one, on all cores and in bounded extra memory."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import cython
from cython.cimports.cpython.buffer import (
    Py_buffer,
    PyBUF_SIMPLE,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.isotok.engine.batch import (
    ROUND,
    SHORT,
    TASK,
    TEXT_COST,
    THREAD_WORTH,
    Part,
    Share,
    Task,
    resize_bytearray,
)
from cython.cimports.isotok.engine.memo.worker import Worker
from cython.cimports.isotok.engine.pipeline import BRIEF, LONG, Pipeline
from cython.cimports.isotok.engine.steps.text import NEXT_TEXT
from cython.cimports.isotok.native.buffers import Buffer, append, extend
from cython.cimports.isotok.native.simd import Bytes, load64, store32, take_ticket
from cython.cimports.isotok.native.strings import UTF8, Units, refuse_surrogate, units_in
from cython.cimports.isotok.native.threads import Job, run_together
from cython.cimports.isotok.native.validation import is_utf8
from cython.cimports.isotok.results.lists import list_items
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memcpy

from isotok.engine.cuts.seams import seams_every, utf8_seams_every
from isotok.engine.settings import get_threads


def is_valid(part: cython.pointer[cython.const[Part]]) -> cython.bint:
    return not part.needs_check or is_utf8(cython.cast(Bytes, part.units.data), part.units.count)


class Batch(Job):
    """Takes texts in order, and encodes them a round at a time."""

    def __init__(
        self, pipeline: Pipeline, matching: int, seed: int, prefix: bytes, suffix: bytes
    ) -> None:
        self.pipeline, self.matching, self.seed = pipeline, matching, seed
        self.prefix, self.suffix, self.parts, self.tasks = Buffer(), Buffer(), Buffer(), Buffer()
        append(self.prefix, cython.cast(cython.p_char, prefix), len(prefix))
        append(self.suffix, cython.cast(cython.p_char, suffix), len(suffix))
        self.shares = Buffer()
        self.workers: list[Worker] = []
        self.sources: list[object] = []  # keeps the parts' memory alive
        self.ids, self.starts = bytearray(), bytearray(8)
        self.keeps_ids = True
        self.rows = self.ids_size = self.task_cost = self.round_cost = 0
        self.bad_row = -1
        self.threads = 0

    def add_text(self, text: object) -> cython.int:
        units = units_in(text, 0, -1)
        if units.count <= LONG // 2:
            return self.add_part(units, False, True, False)
        seams = seams_every(self.pipeline.plan, cython.cast(str, text), TASK)
        for start, end in pairwise(seams):
            self.add_part(
                units_in(text, start, end), start > 0, end == seams[len(seams) - 1], False
            )
        return 0

    def add_part(
        self, units: Units, continues: cython.bint, is_last: cython.bint, needs_check: cython.bint
    ) -> cython.int:
        part = cython.cast(cython.pointer[Part], extend(self.parts, cython.sizeof(Part)))
        part[0] = Part(units, self.rows, continues, is_last, needs_check, 0)
        self.rows += is_last
        self.task_cost += units.count + TEXT_COST
        if self.task_cost >= TASK:
            self.end_task()
            self.threads = self.threads or get_threads()
            if self.round_cost >= ROUND * self.threads:
                self.run_round()
        return 0

    def end_task(self) -> cython.int:
        task = cython.cast(cython.pointer[Task], extend(self.tasks, cython.sizeof(Task)))
        task.end = self.parts.size // cython.sizeof(Part)
        self.round_cost += self.task_cost
        self.task_cost = 0
        return 0

    def run_round(self) -> cython.int:
        task_count: cython.size_t = self.tasks.size // cython.sizeof(Task)
        count: cython.size_t = min(self.round_cost // THREAD_WORTH, task_count)
        count = min(count, self.threads) if count > 1 else 1
        self.workers = [self.pipeline.chunks.borrow() for _ in range(count)]
        self.worker_items = list_items(self.workers)
        self.share_out(False)
        if self.bad_row < 0:
            self.collect()
        while self.workers:  # in reverse, so that each thread gets its memo again
            self.pipeline.chunks.give_back(self.workers.pop())
        if self.bad_row >= 0:
            raise BadText(self.bad_row)
        self.parts.size = self.tasks.size = self.round_cost = 0
        return PyErr_CheckSignals()

    def share_out(self, is_copying: cython.bint) -> cython.int:
        """Has the workers' threads encode all tasks, or copy their ids."""
        task_count: cython.size_t = self.tasks.size // cython.sizeof(Task)
        count: cython.size_t = len(self.workers)
        self.is_copying, self.shares.size = is_copying, 0
        shares = cython.cast(
            cython.pointer[Share], extend(self.shares, count * cython.sizeof(Share))
        )
        # Neighbouring texts tend to share words, so each thread starts on a stretch of its own.
        for thread in range(count):
            shares[thread].next = task_count * thread // count
            shares[thread].end = task_count * (thread + 1) // count
        return self.run(0) if self.round_cost < BRIEF else run_together(self, count)

    def run(self, thread: cython.size_t) -> cython.int:
        count = self.shares.size // cython.sizeof(Share)
        for i in range(count):  # its own share, then what is left of the others
            share = cython.cast(cython.pointer[Share], self.shares.data) + (thread + i) % count
            number = take_ticket(cython.address(share.next))
            while number < share.end:
                task = cython.cast(cython.pointer[Task], self.tasks.data) + number
                if not self.is_copying:
                    self.run_task(cython.cast(Worker, self.worker_items[thread]), thread, number)
                elif task.size:
                    memcpy(task.target, task.source, task.size)
                number = take_ticket(cython.address(share.next))
        return 0

    def run_task(self, worker: Worker, thread: cython.size_t, number: cython.size_t) -> cython.int:
        tasks = cython.cast(cython.pointer[Task], self.tasks.data)
        tasks[number].thread, tasks[number].ids_start = thread, worker.ids.size
        parts = cython.cast(cython.pointer[Part], self.parts.data)
        first: cython.size_t = tasks[number - 1].end if number else 0
        while first < tasks[number].end:
            end = first
            while end < tasks[number].end and self.is_short(parts + end):
                end += 1
            if end > first + 1:
                self.encode_together(worker, parts + first, end - first)
            else:
                self.encode_alone(worker, parts + first)
            first = max(end, first + 1)
        return 0

    def is_short(self, part: cython.pointer[cython.const[Part]]) -> cython.bint:
        is_whole: cython.bint = part.is_last and not part.continues
        return self.pipeline.can_join and is_whole and part.units.count < SHORT

    def encode_alone(self, worker: Worker, part: cython.pointer[Part]) -> cython.int:
        before = worker.ids.size
        if not part.continues:
            append(worker.ids, self.prefix.data, self.prefix.size)
        if not is_valid(part) or not self.pipeline.add_ids(
            worker, part.units, self.matching, self.seed + part.row, part.continues, False
        ):
            self.bad_row = part.row
        if part.is_last:
            append(worker.ids, self.suffix.data, self.suffix.size)
        part.ids_size = worker.ids.size - before
        return 0

    def encode_together(
        self, worker: Worker, parts: cython.pointer[Part], count: cython.size_t
    ) -> cython.int:
        worker.text.load(Units(cython.NULL, 0, UTF8), False)
        for i in range(count):
            if not is_valid(parts + i) or not worker.text.join(parts[i].units):
                self.bad_row = parts[i].row
                return 0
        before = worker.ids.size
        self.pipeline.add_loaded(worker, self.matching, False)
        worker.joined_ids.size = 0
        append(worker.joined_ids, worker.ids.data + before, worker.ids.size - before)
        store32(extend(worker.joined_ids, 4), NEXT_TEXT)
        worker.ids.size = before
        ids = cython.cast(cython.pointer[uint32_t], worker.joined_ids.data)
        end: cython.size_t = 0
        for i in range(count):
            start: cython.size_t = end + 1
            end = start
            while ids[end] != NEXT_TEXT:
                end += 1
            before = worker.ids.size
            append(worker.ids, self.prefix.data, self.prefix.size)
            append(worker.ids, ids + start, 4 * (end - start))
            append(worker.ids, self.suffix.data, self.suffix.size)
            parts[i].ids_size = worker.ids.size - before
        return 0

    def collect(self) -> cython.int:
        """Puts the round's ids in order."""
        worker: Worker
        if self.keeps_ids:
            total = self.ids_size
            for worker in self.workers:
                total += worker.ids.size
            resize_bytearray(self.ids, total)
        resize_bytearray(self.starts, 8 * (self.rows + 1))
        ids = cython.cast(cython.p_char, self.ids)
        starts = cython.cast(cython.pointer[int64_t], cython.cast(cython.p_char, self.starts))
        part = parts = cython.cast(cython.pointer[Part], self.parts.data)
        for number in range(self.tasks.size // cython.sizeof(Task)):
            task = cython.cast(cython.pointer[Task], self.tasks.data) + number
            worker = self.workers[task.thread]
            task.source, task.target = worker.ids.data + task.ids_start, ids + self.ids_size
            start = self.ids_size
            while part < parts + task.end:
                self.ids_size += part.ids_size
                if part.is_last:
                    starts[part.row + 1] = self.ids_size // 4
                part += 1
            task.size = self.ids_size - start
        return self.share_out(True) if self.keeps_ids else 0

    def finish(self) -> tuple[bytearray, bytearray]:
        self.end_task()
        self.run_round()
        return self.ids, self.starts


class BadText(Exception):
    """Holds the row that has a surrogate, or that is not UTF-8."""


def run_texts(batch: Batch, texts: Sequence[object]) -> tuple[bytearray, bytearray]:
    batch.sources = sources = list(texts)
    try:
        for text in sources:
            batch.add_text(text)
        return batch.finish()
    except BadText as bad:
        row = bad.args[0]
    try:
        refuse_surrogate(sources[row])
    except ValueError as error:
        raise ValueError(f"text {row}: {error}" if len(sources) > 1 else str(error)) from None
    raise AssertionError(row)


def encode_texts(
    pipeline: Pipeline, texts: Sequence[str], matching: int, seed: int, prefix: bytes, suffix: bytes
) -> tuple[bytearray, bytearray]:
    return run_texts(Batch(pipeline, matching, seed, prefix, suffix), texts)


def count_text(pipeline: Pipeline, text: object, matching: int, seed: int) -> int:
    batch = Batch(pipeline, matching, seed, b"", b"")
    batch.keeps_ids = False
    run_texts(batch, [text])
    return batch.ids_size // 4


def encode_utf8(
    pipeline: Pipeline,
    data: Any,
    offsets: object,
    matching: int,
    seed: int,
    prefix: bytes,
    suffix: bytes,
) -> tuple[bytearray, bytearray]:
    batch = Batch(pipeline, matching, seed, prefix, suffix)
    text, edges = View(data), View(offsets)
    batch.sources = [text]
    try:
        for row in range(1, edges.size // 8):
            start, end = load64(edges.data + 8 * row - 8), load64(edges.data + 8 * row)
            if not start <= end <= text.size:
                raise ValueError(f"the offsets of text {row - 1} are not within the data")
            if end - start <= LONG:
                batch.add_part(Units(text.data + start, end - start, UTF8), False, True, True)
                continue
            row_bytes = memoryview(data).cast("B")[start:end]
            for first, last in pairwise(utf8_seams_every(pipeline.plan, row_bytes, 4 * TASK)):
                units = Units(
                    text.data + start + cython.cast(cython.size_t, first), last - first, UTF8
                )
                batch.add_part(units, first > 0, last == len(row_bytes), True)
        return batch.finish()
    except BadText as bad:
        raise ValueError(f"text {bad.args[0]} is not valid UTF-8") from None


class View:
    """The memory of any contiguous buffer."""

    def __init__(self, source: object) -> None:
        self.buffer: Py_buffer
        PyObject_GetBuffer(source, cython.address(self.buffer), PyBUF_SIMPLE)
        self.data = cython.cast(Bytes, self.buffer.buf)
        self.size: cython.size_t = self.buffer.len

    def __dealloc__(self) -> None:
        PyBuffer_Release(cython.address(self.buffer))
