# cython: infer_types=True
"""Each id's bytes in the middle of a text, after the head of a plan."""

from __future__ import annotations

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.isotok.decoding.pieces import (
    ABSENT,
    FALLBACK,
    SPECIAL,
    Slot,
    fill_slot,
    slot_span,
    write_piece,
    write_pieces,
    written_text,
)
from cython.cimports.isotok.decoding.steps import TokenStep, byte_level_bytes, fallback_byte
from cython.cimports.isotok.native.buffers import Buffer, Table
from cython.cimports.libc.stdint import uint32_t

from isotok.decoding.plan import Plan

# Fewer ids take under 0.1 ms, which is less than winning the GIL back can cost.
MANY_IDS = cython.declare(cython.Py_ssize_t, 1 << 15)
FEW_IDS = cython.declare(cython.Py_ssize_t, 8)


def silent_flags(skip_special_tokens: cython.bint) -> cython.int:
    """The flags of the ids that decoding leaves out."""
    return ABSENT | SPECIAL if skip_special_tokens else ABSENT


class PieceTable:
    def __init__(self, tokens: list[str | None], special: frozenset[str], plan: Plan) -> None:
        self.tokens = tokens
        self.size = len(tokens)
        self.long_pieces: list[bytes] = []
        self.spare: Buffer | None = None
        self.head = plan.head
        self.after_fallback = plan.after_fallback
        self.byte_level = plan.byte_level
        self.byte_fallback = plan.byte_fallback
        self.first_differs = plan.first_differs
        self.last_differs = plan.last_differs
        self.runs_are_apart = plan.byte_fallback and not (plan.first_differs or plan.last_differs)
        self.memory = Table()
        self.memory.allocate((self.size + 1) * cython.sizeof(Slot))
        self.slots = cython.cast(cython.pointer[Slot], self.memory.data)
        self.slots[self.size].tag = ABSENT
        i: cython.Py_ssize_t
        for i in range(self.size):
            token = tokens[i]
            if token is None:
                self.slots[i].tag = ABSENT
                continue
            long_piece = self.make_slot(self.slots + i, token, False, False)
            if long_piece is not None:
                self.long_pieces.append(long_piece)
            if not self.slots[i].tag:
                self.runs_are_apart = False
            if token in special:
                self.slots[i].tag |= SPECIAL

    def slot(self, token_id: uint32_t) -> cython.pointer[cython.const[Slot]]:
        return self.slots + min(token_id, self.size)

    def piece(self, token_id: uint32_t) -> bytes:
        span = slot_span(self.slot(token_id))
        return PyBytes_FromStringAndSize(cython.cast(cython.p_char, span.data), span.size)

    def make_slot(
        self, slot: cython.pointer[Slot], token: str, first: cython.bint, last: cython.bint
    ) -> bytes | None:
        """Returns the object that the slot points into, if there is one."""
        for step in self.head:
            token = cython.cast(TokenStep, step).rewrite(token, first, last)
        byte = fallback_byte(token) if self.byte_fallback else -1
        if byte >= 0:
            slot.data[0] = byte
            slot.tag = FALLBACK | 1
            return None
        for step in self.after_fallback:
            token = cython.cast(TokenStep, step).rewrite(token, first, last)
        piece = byte_level_bytes(token) if self.byte_level else token.encode()
        return piece if fill_slot(slot, piece) else None

    def write_edge(
        self,
        buffer: Buffer,
        run: cython.Py_ssize_t,
        token_id: uint32_t,
        first: cython.bint,
        last: cython.bint,
    ) -> cython.Py_ssize_t:
        slot = cython.declare(Slot)
        token = cython.cast(str, self.tokens[token_id])
        _owner = self.make_slot(cython.address(slot), token, first, last)
        return write_piece(buffer, run, cython.address(slot))

    def join(
        self,
        ids: cython.pointer[cython.const[uint32_t]],
        count: cython.Py_ssize_t,
        silent: cython.int,
        from_start: cython.bint,
    ) -> str:
        """The pieces of `ids` as one text: all of a text, or else its continuation.

        Between runs of fallback bytes stand whole characters, unless a piece is empty. So if the
        text is valid UTF-8, every run is, and checking them one by one can be saved.
        """
        if self.runs_are_apart and count > FEW_IDS:
            text = self.write(ids, count, silent, from_start, False)
            if text.find("\ufffd") < 0:
                return text
        return self.write(ids, count, silent, from_start, True)

    def write(
        self,
        ids: cython.pointer[cython.const[uint32_t]],
        count: cython.Py_ssize_t,
        silent: cython.int,
        from_start: cython.bint,
        checks_runs: cython.bint,
    ) -> str:
        buffer, self.spare = self.spare, None  # another thread may be using it
        if buffer is None:
            buffer = Buffer()
        buffer.size = 0
        run: cython.Py_ssize_t = 0
        while count and self.slot(ids[0]).tag & silent:
            ids += 1
            count -= 1
        while count and self.slot(ids[count - 1]).tag & silent:
            count -= 1
        if count and from_start and self.first_differs:
            run = self.write_edge(buffer, run, ids[0], True, count == 1)
            ids += 1
            count -= 1
        middle: cython.Py_ssize_t = count - 1 if count and self.last_differs else count
        if middle < MANY_IDS:
            run = write_pieces(buffer, run, self.slots, self.size, ids, middle, silent, checks_runs)
        else:
            with cython.nogil:
                run = write_pieces(
                    buffer, run, self.slots, self.size, ids, middle, silent, checks_runs
                )
        if middle < count:
            run = self.write_edge(buffer, run, ids[middle], False, True)
        text = written_text(buffer, run)
        buffer.shrink()
        self.spare = buffer
        return text
