# cython: infer_types=True
"""Reads the protobuf of a SentencePiece model, with no object for each piece.

Importing the `protobuf` package takes longer than all the rest of a load.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.loading.formats.piece_list import BYTE, NORMAL, PieceList
from cython.cimports.isotok.loading.formats.protobuf import (
    FIXED_32,
    FIXED_64,
    SIZED,
    VARINT,
    Field,
    Unread,
)
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memcpy

from isotok.errors import SpecError

DAMAGED = "the SentencePiece model is cut off or damaged: download it again"


def damaged() -> cython.int:
    raise SpecError("", DAMAGED)


def read_varint(cursor: cython.pointer[Unread]) -> uint64_t:
    value: uint64_t = 0
    for i in range(10):
        if cursor.at == cursor.end:
            break
        byte: uint64_t = cursor.at[0]
        cursor.at += 1
        value |= (byte & 0x7F) << 7 * i
        if byte < 0x80:
            return value
    return damaged()


def read_field(cursor: cython.pointer[Unread], field: cython.pointer[Field]) -> cython.int:
    tag = read_varint(cursor)
    field.number, field.wire_type = tag >> 3, tag & 7
    if field.wire_type in (VARINT, SIZED):
        field.value = read_varint(cursor)
    elif field.wire_type in (FIXED_32, FIXED_64):
        field.value = 4 if field.wire_type == FIXED_32 else 8
    else:
        damaged()
    field.data = cursor.at
    if field.wire_type != VARINT:
        if field.value > cython.cast(uint64_t, cursor.end - cursor.at):
            damaged()
        cursor.at += field.value
    return 0


def add_piece(pieces: PieceList, cursor: Unread) -> cython.int:
    field = cython.declare(Field)
    text = Field(0, 0, 0, cursor.at)
    score: cython.float = 0
    kind: uint8_t = NORMAL
    while cursor.at < cursor.end:
        read_field(cython.address(cursor), cython.address(field))
        if field.number == 1 and field.wire_type == SIZED:
            text = field
        elif field.number == 2 and field.wire_type == FIXED_32:
            memcpy(cython.address(score), field.data, 4)
        elif field.number == 3 and field.wire_type == VARINT and NORMAL <= field.value <= BYTE:
            kind = field.value
    try:
        return pieces.add(text.data, text.value, score, kind)
    except ValueError as error:
        raise SpecError(f"pieces[{len(pieces)}]", str(error)) from None


def read_message(
    message: bytes, pieces: PieceList | None = None
) -> tuple[dict[int, int], dict[int, list[bytes]]]:
    """By field: the last number, and all strings or messages. `pieces` takes those of field 1."""
    numbers: dict[int, int] = {}
    strings: dict[int, list[bytes]] = {}
    start = cython.cast(Bytes, cython.cast(cython.p_char, message))
    cursor, field = Unread(start, start + len(message)), cython.declare(Field)
    while cursor.at < cursor.end:
        read_field(cython.address(cursor), cython.address(field))
        if field.wire_type == VARINT:
            numbers[field.number] = field.value
        elif field.wire_type == SIZED and field.number == 1 and pieces is not None:
            add_piece(pieces, Unread(field.data, cursor.at))
        elif field.wire_type == SIZED:
            strings.setdefault(field.number, []).append(field.data[: field.value])
    return numbers, strings
