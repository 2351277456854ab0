# cython: infer_types=True
"""Each id's bytes. Unlike a Tokenizer, this refuses unknown ids and keeps broken UTF-8."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.isotok.decoding.ids import IdArray, read_id
from cython.cimports.isotok.native.alphabet import byte_for
from cython.cimports.isotok.native.buffers import Buffer, Table, append, extend
from cython.cimports.isotok.native.strings import decode_utf8, string_at
from cython.cimports.isotok.native.utf8 import read_char
from cython.cimports.isotok.tiktoken.token_bytes import SHORT, ByteRange
from cython.cimports.isotok.vocab.vocabulary import Vocabulary, ids_of
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy


def rank_limit(ranks: Vocabulary) -> int:
    return ranks.id_limit


class TokenBytes:
    def __init__(self, ranks: Vocabulary, special: dict[int, bytes]) -> None:
        self.special, self.id_limit = special, ranks.id_limit
        self.contents, self.places = Buffer(), Table()
        self.places.allocate((self.id_limit + 1) * cython.sizeof(ByteRange))
        places = cython.cast(cython.pointer[ByteRange], self.places.data)
        extend(self.contents, 1)
        for number in range(ranks.strings.count):
            token, start = string_at(ranks.strings, number), self.contents.size
            at: cython.size_t = 0
            while at < token.size:
                char = read_char(token.data + at)
                extend(self.contents, 1)[0] = byte_for(char.code)
                at += char.width
            places[ids_of(ranks)[number]] = ByteRange(start, self.contents.size - start)

    def place(self, token_id: uint32_t) -> ByteRange:
        return cython.cast(cython.pointer[ByteRange], self.places.data)[
            min(token_id, self.id_limit)
        ]

    def token(self, token_id: Any) -> bytes:
        number: uint32_t = read_id(token_id)
        place = self.place(number)
        if place.start:
            start = cython.cast(cython.p_char, self.contents.data + place.start)
            return PyBytes_FromStringAndSize(start, place.size)
        if number not in self.special:
            raise KeyError(str(number))
        return self.special[number]

    def ranks(self) -> dict[bytes, int]:
        return {self.token(i): i for i in range(self.id_limit) if self.place(i).start}

    def joined(self, ids: Any) -> Buffer:
        array: IdArray = IdArray()
        array.extend(ids)
        out: Buffer = Buffer()
        for i in range(array.count):
            place = self.place(array.data[i])
            if not place.start:
                token: bytes | None = self.special.get(array.data[i])
                if token is None:
                    raise KeyError(f"Invalid token for decoding: {array.data[i]}")
                append(out, cython.cast(cython.p_char, token), len(token))
            elif place.size <= SHORT:
                memcpy(extend(out, place.size), self.contents.data + place.start, SHORT)
            else:
                append(out, self.contents.data + place.start, place.size)
        return out

    def join(self, ids: Any) -> bytes:
        return self.joined(ids).to_bytes()

    def text(self, ids: Any, errors: str) -> str:
        out = self.joined(ids)
        handler: bytes = errors.encode()
        return decode_utf8(cython.cast(cython.p_char, out.data), out.size, handler)
