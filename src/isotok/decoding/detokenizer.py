# cython: infer_types=True
"""Everything that is read from one tokenizer's table: texts, bytes and labels."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.isotok.decoding.ids import IdArray, checked_sequence, read_id
from cython.cimports.isotok.decoding.pieces import ABSENT, FALLBACK
from cython.cimports.isotok.decoding.steps import Strip, run_on_text, run_steps
from cython.cimports.isotok.decoding.table import PieceTable, silent_flags
from cython.cimports.libc.stdint import uint32_t

from isotok.decoding.chain import last_touch
from isotok.decoding.labels import Labels
from isotok.decoding.shortcuts import Shortcuts
from isotok.spec import Decoder

IDS_PER_TURN = cython.declare(cython.Py_ssize_t, 1 << 18)
START_IDS = cython.declare(cython.Py_ssize_t, 6)


def ends_broken(text: str) -> cython.bint:
    return len(text) > 0 and text[len(text) - 1] == "\ufffd"


def rewrite_middle(steps: Any, piece: bytes) -> bytes:
    """What steps that see a token's neighbours make of it between two ordinary tokens."""
    try:
        text = run_steps(steps, ["q", piece.decode(), "z"])
    except ValueError:  # part of a character, or a token that Strip refuses
        return piece
    before = run_steps(steps, ["q"])
    after = run_steps(steps, ["q", "z"]).removeprefix(before)
    return text.removeprefix(before).removesuffix(after).encode()


class Detokenizer:
    """Decodes for one state of a tokenizer. Its results never change, and threads may share it."""

    def __init__(
        self,
        tokens: list[str | None],
        special: frozenset[str],
        decoder: Decoder | None,
        added_ids: frozenset[int],
    ) -> None:
        self.shortcuts = shortcuts = Shortcuts(decoder)
        self.table = PieceTable(tokens, special, shortcuts)
        self.steps = shortcuts.steps
        self.last_touch = last_touch(decoder)
        self.rest = shortcuts.rest
        self.inner = shortcuts.inner
        self.folded = shortcuts.folded
        self.own_edges = shortcuts.own_edges
        self.appends = shortcuts.appends
        self.shows_broken_end = shortcuts.shows_broken_end
        self.start_matters = shortcuts.start_matters
        self.drops_repeats = shortcuts.drops_repeats
        self.spare: IdArray | None = None
        self.added_ids = added_ids
        self.labels: Labels | None = None
        self.ready: list[Any] = [None, None]

    def decode(self, ids: Any, skip_special_tokens: cython.bint) -> str:
        with cython.critical_section(self):
            array, self.spare = self.spare, None  # another thread may be using it
        if array is None:
            array = IdArray()
            array.cells = cython.cast(cython.size_t, self.table.cells)
        array.count = 0
        array.extend(ids)
        text = self.text(array.data, array.count, silent_flags(skip_special_tokens))
        if array.capacity < IDS_PER_TURN:
            with cython.critical_section(self):
                self.spare = array
        return text if self.last_touch is None else self.last_touch(text)

    def decode_batch(self, sequences: Any, skip_special_tokens: cython.bint) -> list[str]:
        array: IdArray = IdArray.__new__(IdArray)
        texts = []
        since_turn: cython.Py_ssize_t = 0
        for ids in checked_sequence(sequences):
            array.count = 0
            array.extend(ids)
            texts.append(self.text(array.data, array.count, silent_flags(skip_special_tokens)))
            since_turn += array.count + 1
            if since_turn > IDS_PER_TURN:
                PyErr_CheckSignals()
                with cython.nogil:  # lets other threads have a turn
                    since_turn = 0
        return texts if self.last_touch is None else list(map(self.last_touch, texts))

    def text(
        self,
        ids: cython.pointer[cython.const[uint32_t]],
        count: cython.Py_ssize_t,
        silent: cython.int,
    ) -> str:
        if self.folded:
            return run_on_text(self.rest, self.table.join(ids, count, silent, True))
        if self.own_edges and count > START_IDS:
            start = self.text_by_steps(ids, START_IDS, silent)
            text = start + self.table.join(ids + START_IDS, count - START_IDS, silent, False)
            if start and text.find("\ufffd") < 0:
                return text
        return self.text_by_steps(ids, count, silent)

    def text_by_steps(
        self,
        ids: cython.pointer[cython.const[uint32_t]],
        count: cython.Py_ssize_t,
        silent: cython.int,
    ) -> str:
        tokens: list[Any] = []
        i: cython.Py_ssize_t
        for i in range(count):
            if not self.table.cell(ids[i]).tag & silent:
                tokens.append(self.table.tokens[ids[i]])
        return run_steps(self.steps, tokens)

    def ready_texts(self, silent: cython.int) -> list[Any]:
        """By id, what `ready_text` gave, or None. Streams fill it as they meet the ids."""
        skips: cython.bint = silent == silent_flags(True)
        with cython.critical_section(self):
            if self.ready[skips] is None:
                self.ready[skips] = [None] * self.table.size
            return cython.cast(list[Any], self.ready[skips])

    def ready_text(self, token_id: uint32_t, silent: cython.int) -> Any:
        """The str that an id adds to a settled window if it alone settles one, or else False."""
        text = run_on_text(self.inner, self.table.join(cython.address(token_id), 1, silent, False))
        if not text or ends_broken(text):
            return False
        if self.own_edges:
            return text if self.text(cython.address(token_id), 1, silent) else False
        if self.start_matters:
            alone = self.table.join(cython.address(token_id), 1, silent, True)
            for step in self.rest:
                size = len(alone)
                alone = run_on_text((step,), alone)
                if not alone and isinstance(step, Strip) and size < step.start:
                    return False  # it would go on to strip the next token
            if ends_broken(alone):
                return False
        return text

    def middle_bytes(self, token_id: uint32_t) -> bytes:
        piece = self.table.piece(token_id)
        if self.inner and not self.table.cell(token_id).tag & ABSENT:
            return rewrite_middle(self.inner, piece)
        return piece

    def token_bytes(self, token_id: Any) -> bytes:
        return self.middle_bytes(read_id(token_id))

    def vocab_bytes(self) -> list[bytes]:
        return [self.middle_bytes(i) for i in range(self.table.size)]

    def make_labels(self) -> Any:
        size = self.table.size
        fallback_ids = [i for i in range(size) if self.table.cells[i].tag & FALLBACK]
        return Labels(self.table.tokens, self.vocab_bytes(), self.added_ids.union(fallback_ids))

    def token_label(self, token_id: Any) -> str:
        if self.labels is None:
            labels = self.make_labels()
            with cython.critical_section(self):
                if self.labels is None:
                    self.labels = labels
        return self.labels.get(read_id(token_id))
