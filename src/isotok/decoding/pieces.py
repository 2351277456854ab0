# cython: infer_types=True
"""A token's bytes in a 16-byte slot, and how such pieces join into text.

    short piece   | up to 15 bytes                   | tag: flags and the size
    long piece    | pointer to a bytes object | ...  | tag: flags and LONG

A short piece is written by copying its whole slot and advancing by its size.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.decoding.pieces import (
    BLOCK_SIZE,
    FALLBACK,
    LONG,
    SIZE_BITS,
    SLOT_SIZE,
    Block,
    Ending,
    Slot,
    Span,
)
from cython.cimports.isotok.native.buffers import Buffer, append, reserve
from cython.cimports.isotok.native.strings import decode_utf8
from cython.cimports.isotok.native.utf8 import char_width, read_char
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.libc.string import memcpy, memset

INVALID = cython.declare(uint32_t, 1)


def fill_slot(slot: cython.pointer[Slot], piece: bytes) -> cython.bint:
    """Returns whether the slot points into `piece`, which must then outlive it."""
    data = cython.cast(cython.p_char, piece)
    if len(piece) <= SIZE_BITS:
        memcpy(slot.data, data, len(piece))
        slot.tag = len(piece)
        return False
    if len(piece) >> 32:
        raise ValueError("a token cannot decode to 4 GiB or more")
    size: uint32_t = len(piece)
    memcpy(slot.data, cython.address(data), cython.sizeof(cython.p_void))
    memcpy(slot.data + 8, cython.address(size), 4)
    slot.tag = LONG
    return True


def slot_span(slot: cython.pointer[cython.const[Slot]]) -> Span:
    span = cython.declare(Span)
    span.data = cython.cast(cython.p_uchar, slot.data)
    size: uint32_t = slot.tag & SIZE_BITS
    if slot.tag & LONG:
        memcpy(cython.address(span.data), slot.data, cython.sizeof(cython.p_void))
        memcpy(cython.address(size), slot.data + 8, 4)
    span.size = size
    return span


def next_state(state: uint32_t, byte: uint8_t) -> uint32_t:
    """Validates UTF-8. The state is 0 between characters, and INVALID for good after a fault.

    Inside a character its three bytes are: bytes to come, the next one's least and greatest value.
    """
    if state:
        if state == INVALID or not (state >> 8) & 0xFF <= byte <= state & 0xFF:
            return INVALID
        return 0 if state >> 16 == 1 else ((state >> 16) - 1) << 16 | 0x80BF
    if byte < 0x80:
        return 0
    if byte < 0xC2 or byte > 0xF4:
        return INVALID
    if byte < 0xE0:
        return 0x180BF
    if byte < 0xF0:
        return 0x2A0BF if byte == 0xE0 else 0x2809F if byte == 0xED else 0x280BF
    return 0x390BF if byte == 0xF0 else 0x3808F if byte == 0xF4 else 0x380BF


def follow(
    ending: cython.pointer[Ending],
    slot: cython.pointer[cython.const[Slot]],
    whole_runs: cython.bint,
) -> None:
    """Updates what is known of a text's end for one more piece.

    With `whole_runs`, a fault lasts to the end of its run of fallback bytes. Otherwise, and outside
    such runs, decoding starts again after it.
    """
    in_run: cython.bint = slot.tag & FALLBACK != 0
    if ending.in_run and not in_run:
        ending.spoiled |= ending.state != 0
        ending.state = 0
    ending.in_run = in_run
    span = slot_span(slot)
    state: uint32_t = ending.state
    recent: uint32_t = ending.recent
    i: cython.Py_ssize_t
    for i in range(span.size):
        state = next_state(state, span.data[i])
        if state == INVALID and not (in_run and whole_runs):
            ending.spoiled |= in_run
            state = next_state(0, span.data[i])
        recent = recent << 8 | span.data[i]
    ending.state = state
    ending.recent = recent


def is_broken(ending: cython.pointer[cython.const[Ending]]) -> cython.bint:
    """Whether the text ends in U+FFFD, be it for a fault or spelled out."""
    return bool(ending.state != 0 or ending.recent & 0xFFFFFF == 0xEFBFBD)


def is_valid(data: cython.pointer[cython.const[uint8_t]], size: cython.Py_ssize_t) -> cython.bint:
    state: uint32_t = 0
    for i in range(size):
        state = next_state(state, data[i])
    return state == 0


def close_run(buffer: Buffer, run: cython.Py_ssize_t) -> None:
    """If the last `run` bytes are invalid, turns each into one that decodes to U+FFFD."""
    start = buffer.data + buffer.size - run
    if not is_valid(start, run):
        memset(start, 0xFF, run)


def copy_slot(
    target: cython.pointer[uint8_t], slot: cython.pointer[cython.const[Slot]], tag: uint8_t
) -> cython.pointer[uint8_t]:
    memcpy(target, slot, SLOT_SIZE)
    return target + (tag & SIZE_BITS)


def write_piece(
    buffer: Buffer, run: cython.Py_ssize_t, slot: cython.pointer[cython.const[Slot]]
) -> cython.Py_ssize_t:
    """Takes and returns `run`, the number of fallback bytes at the end of the buffer."""
    if run and not slot.tag & FALLBACK:
        close_run(buffer, run)
    if slot.tag & LONG:
        span = slot_span(slot)
        append(buffer, span.data, span.size)
    else:
        end = copy_slot(reserve(buffer, SLOT_SIZE), slot, slot.tag)
        buffer.size = end - buffer.data
    return run + 1 if slot.tag & FALLBACK else 0


def write_pieces(
    buffer: Buffer,
    run: cython.Py_ssize_t,
    slots: cython.pointer[cython.const[Slot]],
    limit: cython.size_t,
    ids: cython.pointer[cython.const[uint32_t]],
    count: cython.Py_ssize_t,
    silent: cython.int,
    checks_runs: cython.bint,
) -> cython.Py_ssize_t:
    """Leaves out ids whose tag has a `silent` flag. `slots[limit]` is for all unknown ids.

    A block's slots are fetched before any is written, so that their cache misses overlap.
    """
    block = cython.declare(Block)
    unusual: cython.int = silent | LONG | (FALLBACK if checks_runs else 0)
    i: cython.Py_ssize_t
    reserve(buffer, 5 * count)
    while count:
        size: cython.Py_ssize_t = min(count, BLOCK_SIZE)
        for i in range(size):
            block[i] = slots[min(ids[i], limit)]
        ids += size
        count -= size
        i = 0
        while i < size:
            target = reserve(buffer, size * SLOT_SIZE)
            while not run and i + 4 <= size:
                first, second = block[i].tag, block[i + 1].tag
                third, fourth = block[i + 2].tag, block[i + 3].tag
                if (first | second | third | fourth) & unusual:
                    break
                target = copy_slot(target, block + i, first)
                target = copy_slot(target, block + i + 1, second)
                target = copy_slot(target, block + i + 2, third)
                target = copy_slot(target, block + i + 3, fourth)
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
