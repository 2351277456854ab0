# cython: infer_types=True
"""Texts that are counted together, as tasks for threads."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.cuts.seams import Seams
from cython.cimports.isotok.engine.tasks import TASK_COST, Section, Tasks
from cython.cimports.isotok.native.buffers import View
from cython.cimports.isotok.native.strings import (
    UTF8,
    Units,
    has_surrogate,
    refuse_surrogate,
    units_in,
)
from cython.cimports.isotok.native.validation import is_utf8
from cython.cimports.isotok.training.rounds import LINES, WHOLE_TEXT


class Round:
    def __init__(self, seams: Seams) -> None:
        self.seams, self.tasks = seams, Tasks()
        self.sources: list[object] = []  # keeps the sections' memory alive

    @property
    def cost(self) -> int:
        """About the number of characters."""
        return self.tasks.cost

    def add_text(self, text: object) -> None:
        units = units_in(text, 0, -1)
        if has_surrogate(units):
            refuse_surrogate(text)
        self.sources.append(text)
        self.add_sections(units, WHOLE_TEXT)

    def add_lines(self, data: bytes) -> None:
        """Each line, with its line end, is a text."""
        text = View(data)
        if not is_utf8(text.data, text.size):
            data.decode()  # raises the error, with its place
        self.sources.append(text)
        start: cython.size_t = 0
        while start < text.size:
            end: cython.size_t = data.rfind(b"\n", start, start + TASK_COST) + 1
            if end:
                self.tasks.add(Section(Units(text.data + start, end - start, UTF8), LINES, 0, 1, 0))
            else:
                end = data.find(b"\n", start) + 1 or text.size
                self.add_sections(Units(text.data + start, end - start, UTF8), WHOLE_TEXT)
            start = end

    def add_sections(self, text: Units, kind: cython.size_t) -> cython.int:
        count = self.seams.section_count(text.count)
        for number in range(count):
            self.tasks.add(Section(text, kind, number, count, 0))
        return 0
