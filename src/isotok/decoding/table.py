# cython: infer_types=True
"""Each id's bytes in the middle of a text, after the head of the chain."""

from __future__ import annotations

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.isotok.decoding.pieces import (
    ABSENT,
    FALLBACK,
    SPECIAL,
    Cell,
    cell_bytes,
    fill_cell,
    write_piece,
    write_pieces,
    written_text,
)
from cython.cimports.isotok.decoding.steps import TokenStep, byte_level_bytes, fallback_byte
from cython.cimports.isotok.native.buffers import Buffer, Table
from cython.cimports.libc.stdint import uint32_t

from isotok.decoding.shortcuts import Shortcuts

# Fewer ids take under 0.1 ms, which is less than winning the GIL back can cost.
MANY_IDS = cython.declare(cython.Py_ssize_t, 1 << 15)
FEW_IDS = cython.declare(cython.Py_ssize_t, 8)


def silent_flags(skip_special_tokens: cython.bint) -> cython.int:
    """The flags of the ids that decoding leaves out."""
    return ABSENT | SPECIAL if skip_special_tokens else ABSENT


class PieceTable:
    def __init__(
        self, tokens: list[str | None], special: frozenset[str], shortcuts: Shortcuts
    ) -> None:
        self.tokens = tokens
        self.size = len(tokens)
        self.long_pieces: list[bytes] = []
        self.spare: Buffer | None = None
        self.head = shortcuts.head
        self.after_fallback = shortcuts.after_fallback
        self.byte_level = shortcuts.byte_level
        self.byte_fallback = shortcuts.byte_fallback
        self.first_differs = shortcuts.first_differs
        self.last_differs = shortcuts.last_differs
        self.runs_are_apart = shortcuts.byte_fallback and not (
            shortcuts.first_differs or shortcuts.last_differs
        )
        self.memory = Table()
        self.memory.allocate((self.size + 1) * cython.sizeof(Cell))
        self.cells = cython.cast(cython.pointer[Cell], self.memory.data)
        self.cells[self.size].tag = ABSENT
        self.first_cells = Table()  # for the start of a text, made when each is first needed
        self.first_cells.allocate(self.size * cython.sizeof(Cell) * self.first_differs)
        i: cython.Py_ssize_t
        for i in range(self.size):
            token = tokens[i]
            if token is None:
                self.cells[i].tag = ABSENT
                continue
            long_piece = self.make_cell(self.cells + i, token, False, False)
            if long_piece is not None:
                self.long_pieces.append(long_piece)
            if not self.cells[i].tag:
                self.runs_are_apart = False
            if token in special:
                self.cells[i].tag |= SPECIAL

    def cell(self, token_id: uint32_t) -> cython.pointer[cython.const[Cell]]:
        return self.cells + min(token_id, self.size)

    def piece(self, token_id: uint32_t) -> bytes:
        piece = cell_bytes(self.cell(token_id))
        return PyBytes_FromStringAndSize(cython.cast(cython.p_char, piece.data), piece.size)

    def make_cell(
        self, cell: cython.pointer[Cell], token: str, first: cython.bint, last: cython.bint
    ) -> bytes | None:
        """Returns the object that the cell points into, if there is one."""
        for step in self.head:
            token = cython.cast(TokenStep, step).rewrite(token, first, last)
        byte = fallback_byte(token) if self.byte_fallback else -1
        if byte >= 0:
            cell.data[0] = byte
            cell.tag = FALLBACK | 1
            return None
        for step in self.after_fallback:
            token = cython.cast(TokenStep, step).rewrite(token, first, last)
        piece = byte_level_bytes(token) if self.byte_level else token.encode()
        return piece if fill_cell(cell, piece) else None

    def write_edge(
        self,
        buffer: Buffer,
        run: cython.Py_ssize_t,
        token_id: uint32_t,
        first: cython.bint,
        last: cython.bint,
    ) -> cython.Py_ssize_t:
        cell = cython.declare(Cell)
        may_keep: cython.bint = first and not (last and self.last_differs)
        kept = cython.cast(cython.pointer[Cell], self.first_cells.data)
        cell.tag = 0
        if may_keep:
            with cython.critical_section(self):
                cell = kept[token_id]
        if not cell.tag:
            token = cython.cast(str, self.tokens[token_id])
            owner = self.make_cell(cython.address(cell), token, first, last)
            if may_keep and owner is None:
                with cython.critical_section(self):
                    kept[token_id] = cell
        return write_piece(buffer, run, cython.address(cell))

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
        with cython.critical_section(self):
            buffer, self.spare = self.spare, None  # another thread may be using it
        if buffer is None:
            buffer = Buffer()
        buffer.size = 0
        run: cython.Py_ssize_t = 0
        while count and self.cell(ids[0]).tag & silent:
            ids += 1
            count -= 1
        while count and self.cell(ids[count - 1]).tag & silent:
            count -= 1
        if count and from_start and self.first_differs:
            run = self.write_edge(buffer, run, ids[0], True, count == 1)
            ids += 1
            count -= 1
        middle: cython.Py_ssize_t = count - 1 if count and self.last_differs else count
        if middle < MANY_IDS:
            run = write_pieces(buffer, run, self.cells, self.size, ids, middle, silent, checks_runs)
        else:
            with cython.nogil:
                run = write_pieces(
                    buffer, run, self.cells, self.size, ids, middle, silent, checks_runs
                )
        if middle < count:
            run = self.write_edge(buffer, run, ids[middle], False, True)
        text = written_text(buffer, run)
        buffer.shrink()
        with cython.critical_section(self):
            self.spare = buffer
        return text
