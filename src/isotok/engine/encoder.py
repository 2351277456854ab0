# cython: infer_types=True
"""Encodes one text into a worker's result, without the GIL."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.details import (
    number_words_by_marks,
    number_words_by_pieces,
    to_input_chars,
)
from cython.cimports.isotok.engine.encoder import IDS, WORDS, Fields, Request
from cython.cimports.isotok.engine.memo.chunk_encoder import encode_chunks
from cython.cimports.isotok.engine.memo.worker import Worker, id_count, keep_first
from cython.cimports.isotok.engine.schedule import Schedule
from cython.cimports.isotok.engine.steps.inspection import index_chars
from cython.cimports.isotok.engine.steps.step import run_chain
from cython.cimports.isotok.engine.tracing import add_traced
from cython.cimports.isotok.native.strings import Units
from cython.cimports.isotok.native.utf8 import is_all_ascii


class WorkerEncoder:
    def __init__(self, schedule: Schedule) -> None:
        self.model, self.chunks = schedule.model, schedule.chunks
        self.first_steps, self.all_steps = schedule.first_steps, schedule.all_steps
        self.needs_tracking, self.can_join = schedule.needs_tracking, schedule.can_join
        self.chunks_tell_words = schedule.cuts_end_words
        self.pieces_are_words = schedule.pieces_are_words

    def needs_trace(self, fields: Fields) -> cython.bint:
        """Whether the memo cannot give these fields."""
        if fields == WORDS and not (self.chunks_tell_words or self.pieces_are_words):
            return True
        return fields != IDS and self.model.has_loose_spans

    def add_text(
        self, worker: Worker, units: Units, continues: cython.bint, request: Request
    ) -> cython.bint:
        """Returns False if the text has a surrogate."""
        worker.longest_text = max(worker.longest_text, units.count * max(units.kind, 1))
        if not worker.text.load(units, self.needs_tracking or request.fields != IDS):
            return False
        worker.text.continues = continues
        if not self.needs_trace(request.fields):
            if self.add_loaded(worker, request):
                return True
            worker.text.load(units, True)
        worker.text.matching, worker.scratch.random = request.matching, request.seed
        add_traced(self.all_steps, self.model, worker, request.fields == WORDS)
        return True

    def add_loaded(self, worker: Worker, request: Request) -> cython.bint:
        """Adds nothing, and returns False, if the words turn out to need a trace."""
        first = id_count(worker.result)
        worker.text.matching, worker.scratch.random = request.matching, request.seed
        worker.has_empty_word = False
        is_ascii: cython.bint = request.fields == IDS or is_all_ascii(
            worker.text.data, worker.text.size
        )
        if not is_ascii:
            index_chars(worker.text, worker.char_at)
        run_chain(self.first_steps, worker.text)
        encode_chunks(self.chunks, worker, request.fields != IDS)
        if request.fields == WORDS:
            if self.pieces_are_words:
                number_words_by_pieces(worker, first)
            elif worker.has_empty_word:
                keep_first(worker.result, first)
                return False
            else:
                number_words_by_marks(worker, first)
        if request.fields != IDS:
            to_input_chars(worker, first, is_ascii)
        return True
