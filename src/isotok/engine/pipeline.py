# cython: infer_types=True
"""A whole tokenizer but for its post-processor: from a text to ids and offsets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.engine.memo.worker import Worker
from cython.cimports.isotok.engine.models.model import Model
from cython.cimports.isotok.engine.pipeline import BRIEF, LONG
from cython.cimports.isotok.engine.steps.inspection import index_chars
from cython.cimports.isotok.engine.steps.step import run_chain
from cython.cimports.isotok.engine.steps.text import Span, origin_of
from cython.cimports.isotok.native.strings import (
    UTF8,
    Units,
    has_surrogate,
    refuse_surrogate,
    units_in,
)
from cython.cimports.isotok.results.ints import ints_below
from cython.cimports.isotok.results.lists import packed, span_list
from cython.cimports.libc.stdint import uint32_t, uint64_t

from isotok.engine.plan import Plan
from isotok.engine.steps.added import MATCH_ALL as MATCH_ALL
from isotok.engine.steps.added import MATCH_NON_SPECIAL as MATCH_NON_SPECIAL
from isotok.engine.steps.added import MATCH_NONE as MATCH_NONE

if TYPE_CHECKING:
    from collections.abc import Sequence

    from isotok.engine.plan import Added
    from isotok.engine.steps.stages import Stages


def to_input_chars(worker: Worker, is_ascii: cython.bint) -> cython.int:
    """Turns the worker's spans, in bytes of its text, into characters of the input."""
    spans = cython.cast(cython.pointer[Span], worker.spans.data)
    char_at = cython.cast(cython.pointer[uint32_t], worker.char_at.data)
    for i in range(worker.spans.size // cython.sizeof(Span)):
        span = origin_of(worker.text, spans[i].start, spans[i].end)
        if not is_ascii:  # a token with part of a character gets all of it
            start = char_at[span.start]
            span = Span(start, char_at[span.end - 1] + 1 if span.end > span.start else start)
        spans[i] = span
    return 0


class Pipeline:
    """Immutable, and shared by threads. Ids come as packed native uint32.

    `matching` says which added tokens are found in the text. `seed` matters only to BPE dropout:
    every method gives the same tokens for the same seed.
    """

    def __init__(
        self, model: Model, stages: Stages, added: Added, previous: Pipeline | None = None
    ) -> None:
        """`previous` lends its memos, if they hold for this pipeline too."""
        plan = Plan(model, stages, added, None if previous is None else previous.plan)
        self.plan: Plan = plan
        self.model = model
        self.first_steps, self.all_steps = plan.first_steps, plan.all_steps
        self.chunks = plan.chunks
        self.needs_tracking, self.can_join = plan.needs_tracking, plan.can_join
        ints_below(model.id_limit())  # or the first call would wait for them

    def add_ids(
        self,
        worker: Worker,
        units: Units,
        matching: cython.int,
        seed: uint64_t,
        continues: cython.bint,
        with_spans: cython.bint,
    ) -> cython.bint:
        """Returns False if the text has a surrogate."""
        worker.handled += units.count
        if not worker.text.load(units, self.needs_tracking or with_spans):
            return False
        worker.text.continues, worker.scratch.random = continues, seed
        is_ascii: cython.bint = units.kind == UTF8
        if with_spans and not is_ascii:
            index_chars(worker.text, worker.char_at)
        self.add_loaded(worker, matching, with_spans)
        if with_spans:
            to_input_chars(worker, is_ascii)
        return True

    def add_loaded(
        self, worker: Worker, matching: cython.int, with_spans: cython.bint
    ) -> cython.int:
        worker.text.matching = matching
        run_chain(self.first_steps, worker.text)
        return self.chunks.encode(worker, with_spans)

    def worker_with_ids(
        self,
        text: object,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        matching: cython.int,
        seed: uint64_t,
        with_spans: cython.bint,
    ) -> Worker:
        """Encodes the text between two seams. The caller gives the worker back."""
        units = units_in(text, start, end)
        worker = self.chunks.borrow()
        try:
            if units.count < BRIEF:
                is_valid = self.add_ids(worker, units, matching, seed, start > 0, with_spans)
            else:
                with cython.nogil:
                    is_valid = self.add_ids(worker, units, matching, seed, start > 0, with_spans)
            if not is_valid:
                refuse_surrogate(text)
        except ValueError:
            self.chunks.give_back(worker)
            raise
        return worker

    def encode(self, text: object, matching: cython.int, seed: uint64_t) -> bytes:
        if units_in(text, 0, -1).count > LONG:
            return bytes(self.encode_batch([cython.cast(str, text)], matching, seed, b"", b"")[0])
        worker = self.worker_with_ids(text, 0, -1, matching, seed, False)
        ids = packed(worker.ids)
        self.chunks.give_back(worker)
        return ids

    def count(self, text: object, matching: cython.int, seed: uint64_t) -> int:
        if units_in(text, 0, -1).count > LONG:
            from isotok.engine.batch import count_text

            return count_text(self, text, matching, seed)
        worker = self.worker_with_ids(text, 0, -1, matching, seed, False)
        count = worker.ids.size // 4
        self.chunks.give_back(worker)
        return count

    def encode_edge(
        self, text: Any, matching: cython.int, seed: uint64_t, count: int, from_end: bool
    ) -> tuple[bytes, int]:
        """At least `count` ids from one end, if there are so many, and where their text stops.

        Only that much text is encoded; the rest is just checked for surrogates.
        """
        from isotok.engine.cuts.seams import seam_near

        size: cython.Py_ssize_t = units_in(text, 0, -1).count
        parts: list[bytes] = []
        missing = count
        done: cython.Py_ssize_t = 0
        while done < size and (missing > 0 or not done):
            reach = done + max(5 * missing, done // 2, 64)
            seam = None
            while seam is None and reach + BRIEF < size:
                seam = seam_near(self.plan, text, size - reach if from_end else reach)
                if seam is not None and from_end and size - seam <= done:
                    seam = None
                reach *= 2
            if seam is None and not done:
                return self.encode(text, matching, seed), 0 if from_end else size
            stop = size if seam is None else size - seam if from_end else seam
            start, end = (size - stop, size - done) if from_end else (done, stop)
            worker = self.worker_with_ids(text, start, end, matching, seed, False)
            parts.append(worker.ids.to_bytes())
            missing -= worker.ids.size // 4
            self.chunks.give_back(worker)
            done = stop
        if has_surrogate(units_in(text, 0, -1)):
            refuse_surrogate(text)
        return (b"".join(reversed(parts)), size - done) if from_end else (b"".join(parts), done)

    def encode_batch(
        self, texts: Sequence[str], matching: int, seed: int, prefix: bytes, suffix: bytes
    ) -> tuple[bytearray, bytearray]:
        """All rows' ids, each between a prefix and a suffix, and the int64 starts of the rows."""
        from isotok.engine.batch import encode_texts

        return encode_texts(self, texts, matching, seed, prefix, suffix)

    def encode_utf8_batch(
        self, data: object, offsets: object, matching: int, seed: int, prefix: bytes, suffix: bytes
    ) -> tuple[bytearray, bytearray]:
        """The same for a buffer of UTF-8 and a buffer of the int64 offsets of its rows."""
        from isotok.engine.batch import encode_utf8

        return encode_utf8(self, data, offsets, matching, seed, prefix, suffix)

    def offsets(self, text: object, matching: cython.int, seed: uint64_t) -> list[tuple[int, int]]:
        """Each token's span, in characters."""
        if self.model.has_loose_spans:
            return self.trace(text, matching, seed)[0]
        worker = self.worker_with_ids(text, 0, -1, matching, seed, True)
        try:
            edges = cython.cast(cython.pointer[uint32_t], worker.spans.data)
            return span_list(edges, worker.spans.size // cython.sizeof(Span))
        finally:
            self.chunks.give_back(worker)

    def encode_with_spans(self, text: object, matching: cython.int, seed: uint64_t) -> Any:
        """The ids, and the packed offsets if one pass can give both. Otherwise those are None."""
        if units_in(text, 0, -1).count > LONG or self.model.has_loose_spans:
            return self.encode(text, matching, seed), None
        worker = self.worker_with_ids(text, 0, -1, matching, seed, True)
        both = packed(worker.ids), packed(worker.spans)
        self.chunks.give_back(worker)
        return both

    def trace(
        self, text: object, matching: int, seed: int
    ) -> tuple[list[tuple[int, int]], list[int], dict[int, str]]:
        """Each token's span and word, and the strings that the tokens' ids do not tell."""
        from isotok.engine.tracing import trace

        return trace(self.all_steps, self.model, text, matching, seed)
