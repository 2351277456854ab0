# cython: infer_types=True
"""Groups the sections of texts into tasks of about equal cost, and deals those out to threads."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.tasks import (
    TASK_COST,
    TEXT_COST,
    Section,
    Share,
    Task,
    task_count,
)
from cython.cimports.isotok.native.atomics import take_ticket
from cython.cimports.isotok.native.buffers import Buffer, extend


class Tasks:
    def __init__(self) -> None:
        self.sections, self.tasks, self.shares = Buffer(), Buffer(), Buffer()
        self.cost = 0  # of the closed tasks
        self.open_cost = self.open_first = 0

    def add(self, section: Section) -> cython.int:
        room = extend(self.sections, cython.sizeof(Section))
        cython.cast(cython.pointer[Section], room)[0] = section
        self.open_cost += TASK_COST if section.count > 1 else section.text.count + TEXT_COST
        return self.close() if self.open_cost >= TASK_COST else 0

    def close(self) -> cython.int:
        """Makes a task of the sections that have none yet."""
        end = self.sections.size // cython.sizeof(Section)
        if end > self.open_first:
            task = cython.cast(cython.pointer[Task], extend(self.tasks, cython.sizeof(Task)))
            task[0] = Task(self.open_first, end, 0, 0, 0, 0)
        self.cost += self.open_cost
        self.open_cost, self.open_first = 0, end
        return 0

    def clear(self) -> None:
        self.sections.size = self.tasks.size = self.cost = self.open_first = 0

    def deal(self, threads: cython.size_t) -> cython.int:
        """Neighbouring texts tend to share words, so each thread starts on a stretch of its own."""
        self.shares.size = 0
        room = extend(self.shares, threads * cython.sizeof(Share))
        shares = cython.cast(cython.pointer[Share], room)
        for thread in range(threads):
            shares[thread].next = task_count(self) * thread // threads
            shares[thread].end = task_count(self) * (thread + 1) // threads
        return 0

    def take(
        self, thread: cython.size_t, passed: cython.pointer[cython.size_t]
    ) -> cython.pointer[Task]:
        """The next of the thread's own share, then of the others', and at last NULL.

        `passed` starts as zero, and counts the shares that the thread has found empty.
        """
        count = self.shares.size // cython.sizeof(Share)
        shares = cython.cast(cython.pointer[Share], self.shares.data)
        while passed[0] < count:
            share = shares + (thread + passed[0]) % count
            number = take_ticket(cython.address(share.next))
            if number < share.end:
                return cython.cast(cython.pointer[Task], self.tasks.data) + number
            passed[0] += 1
        return cython.NULL
