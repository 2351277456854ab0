"""Takes the steps in order: counts them, writes their rows, and records how far that is synced."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isotok.corpus.encoded import Encoded
from isotok.corpus.ledger import InputCounts, Ledger
from isotok.corpus.rows import Rows
from isotok.corpus.stored import to_frame
from isotok.corpus.tasks import BEFORE_ALL, BlockNumber, BlockResult
from isotok.corpus.workspace import Workspace
from isotok.corpus.writing import Output, OutputState

# A checkpoint with many files or held rows is large. It may take this share of the text's size.
_CHECKPOINT_SHARE, _SMALL_CHECKPOINT = 1 / 16, 1 << 20
_SPOOL_BYTES = 1 << 22


class Milestone(NamedTuple):
    """The last block that is in the files, and the lines of its span up to there."""

    place: BlockNumber
    lines: int
    tallies: list[InputCounts]
    outputs: list[OutputState]


class _LongDocument:
    """Comes in fragments. If it may yet be skipped or set aside, its ids wait in a spool."""

    def __init__(self, folder: Path | None) -> None:
        self.tokens = self.text_bytes = 0
        self.is_bad = False
        self.spool = folder and tempfile.SpooledTemporaryFile(_SPOOL_BYTES, dir=str(folder))  # noqa: SIM115

    def spooled(self, dtype: np.dtype[np.integer]) -> Iterator[Rows]:
        if self.spool:
            self.spool.seek(0)
            while data := self.spool.read(_SPOOL_BYTES):
                ids = np.frombuffer(data, dtype)
                yield Rows(ids, np.array([len(ids)]), is_open=True)

    def close(self) -> None:
        if self.spool:
            self.spool.close()


class Recorder:
    def __init__(
        self,
        space: Workspace,
        ledger: Ledger,
        outputs: list[Output],
        resumed: Milestone | None,
        validation: float | None,
        most_tokens: int,
        interval: int,
    ) -> None:
        """The second output is for validation. `interval` is the text between two checkpoints."""
        self.space, self.ledger, self.outputs = space, ledger, outputs
        # Until the reading has caught up with it.
        self.awaited = resumed
        self.hash_limit = np.uint64(min(int((validation or 0) * 2**64), 2**64 - 1))
        self.most_tokens, self.interval = most_tokens, interval
        self.place, self.lines = BEFORE_ALL, 0
        self.long: _LongDocument | None = None
        self.until_checkpoint = interval
        self.syncer = ThreadPoolExecutor(1, "isotok-sync")
        self.syncing: Future[None] | None = None

    def add(self, step: BlockResult) -> None:
        is_in_same_span = step.place[:2] == self.place[:2]
        self.lines = step.lines + (self.lines if is_in_same_span else 0)
        self.place = step.place
        if self.awaited and step.place <= self.awaited.place:
            if (step.place, self.lines) == self.awaited[:2]:
                self.awaited = None
            return
        self._check_resumed()
        assert step.encoded is not None
        tally, encoded = self.ledger.turn_to(step.place.input), step.encoded
        faults = [] if self.long and self.long.is_bad else encoded.faults
        if encoded.is_fragment:
            self._add_fragment(encoded, tally)
        else:
            self._check_length(encoded.rows.lengths.max(initial=0))
            self._write(encoded.rows, encoded.hashes)
            _count(tally, encoded.rows.ended, len(encoded.rows.ids), encoded.text_bytes)
        self.ledger.add_lines(step.lines, faults, step.unit)
        self.until_checkpoint -= encoded.text_bytes
        if self.until_checkpoint <= 0 and not self.long and not self.ledger.is_about_to_stop:
            self._start_checkpoint()

    def _check_resumed(self) -> None:
        """Another release of a library could divide a file into other blocks."""
        if self.awaited:
            name = self.ledger.sources[self.awaited.place.input].name
            raise ValueError(f"{name} is not read as before: remove {self.space.folder}")

    def _write(self, rows: Rows, hashes: NDArray[np.uint64] | None) -> None:
        if hashes is None or not (is_aside := hashes < self.hash_limit).any():
            self.outputs[0].add(rows)
            return
        self.outputs[0].add(rows.pick(np.flatnonzero(~is_aside)))
        self.outputs[1].add(rows.pick(np.flatnonzero(is_aside)))

    def _add_fragment(self, encoded: Encoded, tally: InputCounts) -> None:
        rows = encoded.rows
        if self.long is None:
            must_wait = len(self.outputs) > 1 or self.ledger.may_skip(self.place.input)
            self.long = _LongDocument(self.space.folder if must_wait else None)
        long = self.long
        long.tokens += len(rows.ids)
        long.text_bytes += encoded.text_bytes
        long.is_bad |= bool(encoded.faults)
        self._check_length(0 if long.is_bad else long.tokens)
        if not long.spool:  # if it is bad, the job is about to stop
            self.outputs[0].add(rows)
        elif rows.is_open and not long.is_bad:
            long.spool.write(rows.ids.data)
        elif not long.is_bad:
            is_aside = encoded.hashes is not None and encoded.hashes[0] < self.hash_limit
            for earlier in long.spooled(rows.ids.dtype):
                self.outputs[bool(is_aside)].add(earlier)
            self.outputs[bool(is_aside)].add(rows)
        if not rows.is_open:
            if not long.is_bad:
                _count(tally, 1, long.tokens, long.text_bytes)
            long.close()
            self.long = None

    def _check_length(self, tokens: int) -> None:
        if tokens > self.most_tokens:
            raise ValueError(
                f"{self.ledger.sources[self.place.input].name}: this format holds up to"
                f" {self.most_tokens:,} tokens in a document: divide it (plain text with"
                " --separator), or use --format npy"
            )

    def _start_checkpoint(self) -> None:
        """The job goes on while another thread waits for the disk."""
        if self.syncing:
            if not self.syncing.done():
                return
            self.syncing.result()
        states = [output.state() for output in self.outputs]
        frame = to_frame(Milestone(self.place, self.lines, self.ledger.tallies, states))
        self.syncing = self.syncer.submit(self._save, frame)
        pause = max(len(frame) - _SMALL_CHECKPOINT, 0) / _CHECKPOINT_SHARE
        self.until_checkpoint = max(self.interval, int(pause))

    def _save(self, checkpoint: bytes) -> None:
        self._sync_files()
        self.space.save_checkpoint(checkpoint)

    def _sync_files(self) -> None:
        for output in self.outputs:
            for file in output.files:
                file.sync()

    def finish(self) -> None:
        self._check_resumed()
        self.ledger.close()
        for output in self.outputs:
            output.finish()
        if self.syncing:
            self.syncing.result()
        self._sync_files()

    def close(self) -> None:
        self.syncer.shutdown()
        if self.long:
            self.long.close()


def _count(tally: InputCounts, documents: int, tokens: int, text_bytes: int) -> None:
    tally.documents += documents
    tally.tokens += tokens
    tally.text_bytes += text_bytes
