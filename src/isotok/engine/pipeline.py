# cython: infer_types=True
"""A whole tokenizer but for its post-processor: from texts to ids, offsets and words."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.engine.batch import LONG, Batch, new_batch
from cython.cimports.isotok.engine.cuts.seams import Seams
from cython.cimports.isotok.engine.encoder import BRIEF, IDS, SPANS, WORDS, Request, WorkerEncoder
from cython.cimports.isotok.engine.memo.worker import Worker, id_count
from cython.cimports.isotok.engine.models.model import Model
from cython.cimports.isotok.engine.tracing import spellings_in
from cython.cimports.isotok.native.strings import has_surrogate, refuse_surrogate, units_in
from cython.cimports.isotok.native.try_lock import try_lock, unlock
from cython.cimports.isotok.results.ints import share_ints_below
from cython.cimports.isotok.results.packed import packed
from cython.cimports.libc.stdint import int64_t, uint64_t

from isotok.engine.batch import TextError as TextError
from isotok.engine.schedule import Schedule
from isotok.engine.steps.added import MATCH_ALL as MATCH_ALL
from isotok.engine.steps.added import MATCH_NON_SPECIAL as MATCH_NON_SPECIAL
from isotok.engine.steps.added import MATCH_NONE as MATCH_NONE

if TYPE_CHECKING:
    from collections.abc import Iterable

    from isotok.engine.schedule import Added
    from isotok.engine.steps.stages import Stages

    Rows = tuple[bytearray, bytearray]
    DetailedRows = tuple[bytearray, bytearray, bytearray, bytearray]

# A thread that finds the GIL taken sleeps for longer than a document takes to encode. If another
# has just left here, it is likely to be back soon, so this one waits some microseconds for that.
gil_turn = cython.declare(int64_t, 0)
HAS_GIL = getattr(sys, "_is_gil_enabled", lambda: True)()
TURN_TRIES = cython.declare(cython.size_t, 60_000 if HAS_GIL else 0)


class Pipeline:
    """Immutable, and shared by threads. Ids, offsets and words come as packed native uint32.

    `matching` says which added tokens are found in the text. `seed` matters only to BPE dropout:
    every method gives the same tokens for the same seed, and each row of a batch takes the next.
    """

    def __init__(
        self, model: Model, stages: Stages, added: Added, previous: Pipeline | None = None
    ) -> None:
        """`previous` lends its memo, if that holds for this pipeline too."""
        schedule = Schedule(model, stages, added, None if previous is None else previous.schedule)
        self.schedule: Schedule = schedule
        self.model, self.encoder = model, WorkerEncoder(schedule)
        self.pool = self.encoder.chunks.pool
        share_ints_below(model.id_limit())  # or the first calls would wait for them

    def worker_with(
        self, text: object, start: cython.Py_ssize_t, end: cython.Py_ssize_t, request: Request
    ) -> Worker:
        """Encodes the text between two seams. The caller gives the worker back."""
        units = units_in(text, start, end)
        worker = self.pool.borrow()
        try:
            if units.count < BRIEF:
                is_valid = self.encoder.add_text(worker, units, start > 0, request)
            else:
                with cython.nogil:
                    unlock(cython.address(gil_turn))
                    is_valid = self.encoder.add_text(worker, units, start > 0, request)
                    try_lock(cython.address(gil_turn), TURN_TRIES)
            if not is_valid:
                refuse_surrogate(text)
        except BaseException:
            self.pool.give_back(worker)
            raise
        return worker

    def batch(self, request: Request, prefix: bytes, suffix: bytes) -> Batch:
        return new_batch(self.schedule, self.encoder, request, prefix, suffix)

    def encode(self, text: object, matching: cython.int, seed: uint64_t) -> bytes:
        if units_in(text, 0, -1).count > LONG:
            return bytes(self.encode_batch([cython.cast(str, text)], matching, seed, b"", b"")[0])
        worker = self.worker_with(text, 0, -1, Request(matching, seed, IDS))
        ids = packed(worker.result.ids)
        self.pool.give_back(worker)
        return ids

    def count(self, text: object, matching: cython.int, seed: uint64_t) -> cython.Py_ssize_t:
        request = Request(matching, seed, IDS)
        if units_in(text, 0, -1).count > LONG:
            batch = self.batch(request, b"", b"")
            batch.keeps_tokens = False
            batch.add_texts([text])
            return batch.id_count
        worker = self.worker_with(text, 0, -1, request)
        count = id_count(worker.result)
        self.pool.give_back(worker)
        return count

    def details(
        self, text: object, matching: cython.int, seed: uint64_t, with_words: cython.bint
    ) -> tuple[bytes, bytes, bytes | None]:
        """Each token's id, its start and end in characters, and perhaps its word."""
        worker = self.worker_with(
            text, 0, -1, Request(matching, seed, WORDS if with_words else SPANS)
        )
        result = worker.result
        ids, spans = packed(result.ids), packed(result.spans)
        words = packed(result.words) if with_words else None
        self.pool.give_back(worker)
        return ids, spans, words

    def spellings(self, text: object, matching: cython.int, seed: uint64_t) -> dict[int, str]:
        """By their index, the strings of added tokens, and of those whose id does not tell it."""
        worker = self.pool.borrow()
        try:
            worker.text.load_str(text, self.encoder.needs_tracking)
            worker.longest_text = max(worker.longest_text, worker.text.size)
            worker.text.matching, worker.scratch.random = matching, seed
            return spellings_in(self.encoder.all_steps, self.model, worker)
        finally:
            self.pool.give_back(worker)

    def seam_near(self, text: str, at: cython.size_t, matching: cython.int) -> int | None:
        """A place at or soon after `at` where the text can be divided."""
        seams: Seams = self.schedule.seams()
        worker = self.pool.borrow()
        try:
            return seams.find(worker.seam_scratch, units_in(text, 0, -1), at, matching) or None
        finally:
            self.pool.give_back(worker)

    def encode_edge(
        self, text: Any, matching: cython.int, seed: uint64_t, count: int, from_end: bool
    ) -> tuple[bytes, int]:
        """At least `count` ids from one end, if there are so many, and where their text stops.

        Only that much text is encoded; the rest is just checked for surrogates.
        """
        size: cython.Py_ssize_t = units_in(text, 0, -1).count
        sections: list[bytes] = []
        missing = count
        done: cython.Py_ssize_t = 0
        while done < size and (missing > 0 or not done):
            reach = done + max(5 * missing, done // 2, 64)
            seam = None
            while seam is None and reach + BRIEF < size:
                seam = self.seam_near(text, size - reach if from_end else reach, matching)
                if seam is not None and from_end and size - seam <= done:
                    seam = None
                reach *= 2
            if seam is None and not done:
                return self.encode(text, matching, seed), 0 if from_end else size
            stop = size if seam is None else size - seam if from_end else seam
            start, end = (size - stop, size - done) if from_end else (done, stop)
            worker = self.worker_with(text, start, end, Request(matching, seed, IDS))
            sections.append(packed(worker.result.ids))
            missing -= id_count(worker.result)
            self.pool.give_back(worker)
            done = stop
        if has_surrogate(units_in(text, 0, -1)):
            refuse_surrogate(text)
        if from_end:
            return b"".join(reversed(sections)), size - done
        return b"".join(sections), done

    def encode_batch(
        self, texts: Iterable[str], matching: int, seed: int, prefix: bytes, suffix: bytes
    ) -> Rows:
        """All rows' ids, each between a prefix and a suffix, and the int64 starts of the rows."""
        batch = self.batch(Request(matching, seed, IDS), prefix, suffix)
        batch.add_texts(list(texts))
        return batch.ids, batch.starts

    def encode_utf8_batch(
        self, data: object, offsets: object, matching: int, seed: int, prefix: bytes, suffix: bytes
    ) -> Rows:
        """The same for a buffer of UTF-8 and a buffer of the int64 offsets of its rows."""
        batch = self.batch(Request(matching, seed, IDS), prefix, suffix)
        batch.add_utf8(data, offsets)
        return batch.ids, batch.starts

    def detail_batch(
        self, texts: Iterable[str], matching: int, seed: int, with_words: cython.bint = True
    ) -> DetailedRows:
        """All rows' ids, the starts of the rows, and the tokens' offsets and words."""
        batch = self.batch(Request(matching, seed, WORDS if with_words else SPANS), b"", b"")
        batch.add_texts(list(texts))
        return batch.ids, batch.starts, batch.spans, batch.words

    def detail_utf8_batch(
        self,
        data: object,
        offsets: object,
        matching: int,
        seed: int,
        with_words: cython.bint = True,
    ) -> DetailedRows:
        batch = self.batch(Request(matching, seed, WORDS if with_words else SPANS), b"", b"")
        batch.add_utf8(data, offsets)
        return batch.ids, batch.starts, batch.spans, batch.words
