# cython: infer_types=True
"""Encodes the sections of one task into a worker's result, without the GIL."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.cuts.seams import Range, Seams
from cython.cimports.isotok.engine.encoder import IDS, WORDS, Request, WorkerEncoder
from cython.cimports.isotok.engine.memo.worker import Worker, id_count, keep_first, swap_columns
from cython.cimports.isotok.engine.steps.text import NEXT_TEXT, Span
from cython.cimports.isotok.engine.task_encoder import INVALID, SHORT
from cython.cimports.isotok.engine.tasks import Section
from cython.cimports.isotok.native.buffers import Buffer, append, extend, reserve
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import UTF8, Units, units_between
from cython.cimports.isotok.native.validation import is_utf8
from cython.cimports.libc.stdint import int32_t, uint32_t


def add_row_details(
    worker: Worker, first: cython.size_t, end: cython.size_t, with_words: cython.bint
) -> cython.int:
    """Those of the joined tokens of one text, which count from the marker that stands before it."""
    spans = cython.cast(cython.pointer[Span], worker.joined.spans.data)
    room = extend(worker.result.spans, (end - first) * cython.sizeof(Span))
    own_spans, text_start = cython.cast(cython.pointer[Span], room), spans[first - 1].end
    for i in range(first, end):
        own_spans[i - first] = Span(spans[i].start - text_start, spans[i].end - text_start)
    if with_words:
        words = cython.cast(cython.pointer[uint32_t], worker.joined.words.data)
        room = extend(worker.result.words, 4 * (end - first))
        own_words, first_word = cython.cast(cython.pointer[uint32_t], room), words[first - 1] + 1
        for i in range(first, end):
            own_words[i - first] = words[i] - first_word
    return 0


class TaskEncoder:
    """Each row's ids stand between a prefix and a suffix, and each row takes the next seed."""

    def __cinit__(self) -> None:
        self.encoder: WorkerEncoder
        self.seams: Seams  # only if a text has several sections
        self.request: Request
        self.prefix, self.suffix = Buffer(), Buffer()
        self.needs_check: cython.bint = False  # the texts are bytes that may not be UTF-8
        self.has_invalid: cython.bint = False

    def encode(
        self, worker: Worker, sections: cython.pointer[Section], count: cython.size_t
    ) -> cython.int:
        may_join = self.encoder.can_join and not self.encoder.needs_trace(self.request.fields)
        first: cython.size_t = 0
        while first < count:
            end = first
            while may_join and end < count and sections[end].text.count < SHORT:
                end += 1
            if end - first < 2 or not self.encode_joined(worker, sections + first, end - first):
                end = max(end, first + 1)
                for i in range(first, end):
                    self.encode_alone(worker, sections + i)
            first = end
        return 0

    def is_valid(self, text: Units) -> cython.bint:
        return not self.needs_check or is_utf8(cython.cast(Bytes, text.data), text.count)

    def encode_alone(self, worker: Worker, section: cython.pointer[Section]) -> cython.int:
        request, part = self.request, Range(0, section.text.count)
        request.seed += section.row
        if section.count > 1:
            self.seams.find_section(
                worker.seam_scratch,
                section.text,
                section.number,
                request.matching,
                cython.address(part),
            )
        before, text = id_count(worker.result), units_between(section.text, part.start, part.end)
        if not section.number:
            append(worker.result.ids, self.prefix.data, self.prefix.size)
        is_valid: cython.bint = self.is_valid(text) and self.encoder.add_text(
            worker, text, part.start > 0, request
        )
        if section.number == section.count - 1:
            append(worker.result.ids, self.suffix.data, self.suffix.size)
        section.id_count = id_count(worker.result) - before
        if not is_valid:
            section.id_count, self.has_invalid = INVALID, True
        return 0

    def encode_joined(
        self, worker: Worker, sections: cython.pointer[Section], count: cython.size_t
    ) -> cython.bint:
        """Adds nothing, and returns False, if the texts have to be encoded one by one."""
        worker.text.load(Units(cython.NULL, 0, UTF8), self.request.fields != IDS)
        for i in range(count):
            if not self.is_valid(sections[i].text) or not worker.text.join(sections[i].text):
                return False
        keep_first(worker.joined, 0)
        swap_columns(worker.result, worker.joined)
        is_done = self.encoder.add_loaded(worker, self.request)
        swap_columns(worker.result, worker.joined)
        if is_done:
            self.part_rows(worker, sections, count)
        return is_done

    def part_rows(
        self, worker: Worker, sections: cython.pointer[Section], count: cython.size_t
    ) -> cython.int:
        """Copies each text's tokens from the joined ones, in which NEXT_TEXT stands before each."""
        ids, total = (
            cython.cast(cython.pointer[uint32_t], worker.joined.ids.data),
            id_count(worker.joined),
        )
        markers = cython.cast(cython.pointer[uint32_t], reserve(worker.places, 4 * total))
        # As signed numbers, the marker is below all ids.
        worker.text.kernel.places_below(ids, total, cython.cast(int32_t, NEXT_TEXT) + 1, markers)
        markers[count] = total
        frame_count = (self.prefix.size + self.suffix.size) // 4
        for i in range(count):
            first, end = markers[i] + 1, markers[i + 1]
            append(worker.result.ids, self.prefix.data, self.prefix.size)
            append(worker.result.ids, ids + first, 4 * (end - first))
            append(worker.result.ids, self.suffix.data, self.suffix.size)
            sections[i].id_count = frame_count + end - first
            if self.request.fields != IDS:
                add_row_details(worker, first, end, self.request.fields == WORDS)
        return 0
