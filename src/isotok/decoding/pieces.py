# cython: infer_types=True
"""A token's bytes in a 16-byte cell, and how such pieces join into text.

    short piece   | up to 15 bytes                   | tag: flags and the size
    long piece    | pointer to a bytes object | ...  | tag: flags and LONG

A short piece is written by copying its whole cell and advancing by its size.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.decoding.pieces import (
    BLOCK_SIZE,
    CELL_SIZE,
    FALLBACK,
    LONG,
    SIZE_BITS,
    Block,
    Cell,
    Ending,
)
from cython.cimports.isotok.native.buffers import Buffer, append, reserve
from cython.cimports.isotok.native.strings import Slice, decode_utf8
from cython.cimports.isotok.native.utf8 import char_width, read_char
from cython.cimports.isotok.native.validation import INVALID_UTF8, next_utf8_state
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.libc.string import memcpy, memset


def fill_cell(cell: cython.pointer[Cell], piece: bytes) -> cython.bint:
    """Returns whether the cell points into `piece`, which must then outlive it."""
    data = cython.cast(cython.p_char, piece)
    if len(piece) <= SIZE_BITS:
        memcpy(cell.data, data, len(piece))
        cell.tag = len(piece)
        return False
    if len(piece) >> 32:
        raise ValueError("a token cannot decode to 4 GiB or more")
    size: uint32_t = len(piece)
    memcpy(cell.data, cython.address(data), cython.sizeof(cython.p_void))
    memcpy(cell.data + 8, cython.address(size), 4)
    cell.tag = LONG
    return True


def cell_bytes(cell: cython.pointer[cython.const[Cell]]) -> Slice:
    piece = cython.declare(Slice)
    piece.data = cython.cast(cython.p_uchar, cell.data)
    size: uint32_t = cell.tag & SIZE_BITS
    if cell.tag & LONG:
        memcpy(cython.address(piece.data), cell.data, cython.sizeof(cython.p_void))
        memcpy(cython.address(size), cell.data + 8, 4)
    piece.size = size
    return piece


def follow(
    ending: cython.pointer[Ending],
    cell: cython.pointer[cython.const[Cell]],
    whole_runs: cython.bint,
) -> None:
    """Updates what is known of a text's end for one more piece.

    With `whole_runs`, a fault lasts to the end of its run of fallback bytes. Otherwise, and outside
    such runs, decoding starts again after it.
    """
    in_run: cython.bint = cell.tag & FALLBACK != 0
    if ending.in_run and not in_run:
        ending.spoiled |= ending.state != 0
        ending.state = 0
    ending.in_run = in_run
    piece = cell_bytes(cell)
    state: uint32_t = ending.state
    recent: uint32_t = ending.recent
    for i in range(piece.size):
        state = next_utf8_state(state, piece.data[i])
        if state == INVALID_UTF8 and not (in_run and whole_runs):
            ending.spoiled |= in_run
            state = next_utf8_state(0, piece.data[i])
        recent = recent << 8 | piece.data[i]
    ending.state = state
    ending.recent = recent


def is_broken(ending: cython.pointer[cython.const[Ending]]) -> cython.bint:
    """Whether the text ends in U+FFFD, be it for a fault or spelled out."""
    return bool(ending.state != 0 or ending.recent & 0xFFFFFF == 0xEFBFBD)


def is_valid(data: cython.pointer[cython.const[uint8_t]], size: cython.Py_ssize_t) -> cython.bint:
    state: uint32_t = 0
    for i in range(size):
        state = next_utf8_state(state, data[i])
    return state == 0


def close_run(buffer: Buffer, run: cython.Py_ssize_t) -> None:
    """If the last `run` bytes are invalid, turns each into one that decodes to U+FFFD."""
    start = buffer.data + buffer.size - run
    if not is_valid(start, run):
        memset(start, 0xFF, run)


def copy_cell(
    target: cython.pointer[uint8_t], cell: cython.pointer[cython.const[Cell]], tag: uint8_t
) -> cython.pointer[uint8_t]:
    memcpy(target, cell, CELL_SIZE)
    return target + (tag & SIZE_BITS)


def write_piece(
    buffer: Buffer, run: cython.Py_ssize_t, cell: cython.pointer[cython.const[Cell]]
) -> cython.Py_ssize_t:
    """Takes and returns `run`, the number of fallback bytes at the end of the buffer."""
    if run and not cell.tag & FALLBACK:
        close_run(buffer, run)
    if cell.tag & LONG:
        piece = cell_bytes(cell)
        append(buffer, piece.data, piece.size)
    else:
        end = copy_cell(reserve(buffer, CELL_SIZE), cell, cell.tag)
        buffer.size = end - buffer.data
    return run + 1 if cell.tag & FALLBACK else 0


def write_pieces(
    buffer: Buffer,
    run: cython.Py_ssize_t,
    cells: cython.pointer[cython.const[Cell]],
    limit: cython.size_t,
    ids: cython.pointer[cython.const[uint32_t]],
    count: cython.Py_ssize_t,
    silent: cython.int,
    checks_runs: cython.bint,
) -> cython.Py_ssize_t:
    """Leaves out ids whose tag has a `silent` flag. `cells[limit]` is for all unknown ids.

    A block's cells are fetched before any is written, so that their cache misses overlap.
    """
    block = cython.declare(Block)
    unusual: cython.int = silent | LONG | (FALLBACK if checks_runs else 0)
    i: cython.Py_ssize_t
    reserve(buffer, 5 * count)
    while count:
        size: cython.Py_ssize_t = min(count, BLOCK_SIZE)
        for i in range(size):
            block[i] = cells[min(ids[i], limit)]
        ids += size
        count -= size
        i = 0
        while i < size:
            target = reserve(buffer, size * CELL_SIZE)
            while not run and i + 4 <= size:
                first, second = block[i].tag, block[i + 1].tag
                third, fourth = block[i + 2].tag, block[i + 3].tag
                if (first | second | third | fourth) & unusual:
                    break
                target = copy_cell(target, block + i, first)
                target = copy_cell(target, block + i + 1, second)
                target = copy_cell(target, block + i + 2, third)
                target = copy_cell(target, block + i + 3, fourth)
                i += 4
            buffer.size = target - buffer.data
            stop: cython.Py_ssize_t = min(i + 4, size)
            while i < stop:
                if not block[i].tag & silent:
                    run = write_piece(buffer, run, block + i) * checks_runs
                i += 1
    return run


def written_text(buffer: Buffer, run: cython.Py_ssize_t) -> str:
    close_run(buffer, run)
    size: cython.Py_ssize_t = buffer.size
    if size and size == char_width(buffer.data[0]) and is_valid(buffer.data, size):
        return chr(read_char(buffer.data).code)  # frequent in streams
    # Python and Rust both replace each maximal invalid subpart with one U+FFFD.
    return decode_utf8(cython.cast(cython.p_char, buffer.data), buffer.size, "replace")
