"""Everything that is read from one tokenizer's table: texts, bytes and labels."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.isotok.decoding.ids import IdArray, checked_sequence, read_id
from cython.cimports.isotok.decoding.pieces import ABSENT, FALLBACK
from cython.cimports.isotok.decoding.steps import run_steps
from cython.cimports.isotok.decoding.table import PieceTable, silent_flags
from cython.cimports.libc.stdint import uint32_t

from isotok.decoding.chain import compile_chain
from isotok.decoding.labels import Labels
from isotok.decoding.plan import Plan
from isotok.spec import Decoder

IDS_PER_TURN = cython.declare(cython.Py_ssize_t, 1 << 18)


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
        self.plan = plan = Plan(compile_chain(decoder))
        self.table = PieceTable(tokens, special, plan)
        self.steps = plan.steps
        self.rest = plan.rest
        self.inner = plan.inner
        self.folded = plan.folded
        self.appends = plan.appends
        self.shows_broken_end = plan.shows_broken_end
        self.start_differs = plan.first_differs or plan.inner != plan.rest
        self.drops_repeats = plan.drops_repeats
        self.spare: IdArray | None = None
        self.added_ids = added_ids
        self.labels: Labels | None = None
        self.ready: list[Any] | None = None

    def decode(self, ids: Any, skip_special_tokens: cython.bint) -> str:
        array, self.spare = self.spare, None  # another thread may be using it
        if array is None:
            array = IdArray()
            array.slots = cython.cast(cython.size_t, self.table.slots)
        array.count = 0
        array.extend(ids)
        text = self.text(array.data, array.count, silent_flags(skip_special_tokens))
        if array.capacity < IDS_PER_TURN:
            self.spare = array
        return text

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
        return texts

    def text(
        self,
        ids: cython.pointer[cython.const[uint32_t]],
        count: cython.Py_ssize_t,
        silent: cython.int,
    ) -> str:
        if self.folded:
            text = self.table.join(ids, count, silent, True)
            return run_steps(self.rest, [text]) if self.rest else text
        tokens: list[Any] = []
        i: cython.Py_ssize_t
        for i in range(count):
            if not self.table.slot(ids[i]).tag & silent:
                tokens.append(self.table.tokens[ids[i]])
        return run_steps(self.steps, tokens)

    def continuation(
        self,
        ids: cython.pointer[cython.const[uint32_t]],
        count: cython.Py_ssize_t,
        silent: cython.int,
    ) -> str:
        """What `ids` add to a text that ends in a whole character, if the plan appends."""
        text = self.table.join(ids, count, silent, False)
        return run_steps(self.inner, [text]) if self.inner else text

    def prepare(self, token_id: uint32_t) -> cython.int:
        """Notes in `ready` the str that an id adds to a settled stream, if that stays settled."""
        if self.ready is None:
            self.ready = [None] * self.table.size
        if token_id < self.table.size and self.ready[token_id] is None:
            silent = silent_flags(True)
            text = self.continuation(cython.address(token_id), 1, silent)
            alone = self.text(cython.address(token_id), 1, silent) if self.start_differs else text
            is_whole = text and alone and not ends_broken(text) and not ends_broken(alone)
            self.ready[token_id] = text if is_whole else False
        return 0

    def middle_bytes(self, token_id: uint32_t) -> bytes:
        piece = self.table.piece(token_id)
        if self.inner and not self.table.slot(token_id).tag & ABSENT:
            return rewrite_middle(self.inner, piece)
        return piece

    def token_bytes(self, token_id: Any) -> bytes:
        return self.middle_bytes(read_id(token_id))

    def vocab_bytes(self) -> list[bytes]:
        return [self.middle_bytes(i) for i in range(self.table.size)]

    def make_labels(self) -> Any:
        size = self.table.size
        fallback_ids = [i for i in range(size) if self.table.slots[i].tag & FALLBACK]
        return Labels(self.table.tokens, self.vocab_bytes(), self.added_ids.union(fallback_ids))

    def token_label(self, token_id: Any) -> str:
        if self.labels is None:
            self.labels = self.make_labels()
        return self.labels.get(read_id(token_id))
