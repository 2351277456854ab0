# cython: infer_types=True
"""What post-processing and padding put around one or two sequences.

No processor looks at the tokens or counts them, so one pass over placeholders shows what it does to
any input. An encoding then needs only this frame and how many tokens each placeholder stands for.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.encoding.layout import Layout
from cython.cimports.isotok.encoding.runs import FIRST, FIXED, PADDING, SECOND, Run, Runs, new_run
from cython.cimports.isotok.encoding.source import special_source

from isotok.encoding.processing import process

if TYPE_CHECKING:
    from isotok.spec import Processor


def around_placeholders(
    processor: Processor | None, type_ids: tuple[int, ...], add: bool
) -> Layout:
    """Post-processes a placeholder of one token for each type id."""
    layouts = []
    for role, type_id in zip((FIRST, SECOND), type_ids, strict=False):
        run = new_run(special_source((0,), ("",)), 1, type_id, False)
        run.role = role
        layouts.append(Layout([run]))
    return process(processor, layouts, add)


class Frame:
    """`uses` has the number of its tokens in each role, and `ranges` counts in runs."""

    if TYPE_CHECKING:
        uses: list[int]

    def __init__(self, processed: Layout, pad: Run | None, on_left: cython.bint) -> None:
        layout: Layout = processed
        if pad is not None:
            layout = processed.padded(processed.length + 1, pad, on_left)
        self.runs = layout.runs
        runs_before = {0: 0}
        position: cython.Py_ssize_t = 0
        run: Run
        for count, run in enumerate(self.runs, 1):
            if run.source.repeats:
                run.role = PADDING
            self.uses[run.role] += run.count
            position += run.count
            runs_before[position] = count
        self.ranges = {
            index: (runs_before[start], runs_before[stop])
            for index, (start, stop) in layout.ranges.items()
        }
        self.n_sequences = len(self.ranges) or 1

    def length_with(self, first: cython.Py_ssize_t, second: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Before padding."""
        return self.uses[FIXED] + self.uses[FIRST] * first + self.uses[SECOND] * second

    def filled(self, row: Runs, overflow: Any) -> Layout:
        """The layout of a row that has this frame's runs, without placeholders."""
        runs, edges = [], [0]
        position: cython.Py_ssize_t = 0
        run: Run
        for run in self.runs:
            runs.append(run.over(row.source_of(run), row.start_of(run), row.count_of(run)))
            position += row.count_of(run)
            edges.append(position)
        ranges = {
            index: (edges[start], edges[stop]) for index, (start, stop) in self.ranges.items()
        }
        return Layout(runs, ranges, overflow)
