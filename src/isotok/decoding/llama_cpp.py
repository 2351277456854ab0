# cython: infer_types=True
"""How llama.cpp decodes: each token has its bytes, whatever stands around it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.decoding.steps import TokenStep
from cython.cimports.isotok.native.alphabet import stand_in
from cython.cimports.isotok.native.buffers import Buffer, reserve
from cython.cimports.isotok.native.strings import to_str
from cython.cimports.isotok.native.utf8 import write_char

from isotok.decoding import steps

if TYPE_CHECKING:
    from isotok.spec import decoders

_CLEAN_UPS = (
    *[(f" {text}", text) for text in "?!.,"],
    (" ' ", "'"),
    *[(f" {text}", text) for text in ("'s", "'m", "'re", "'ve")],
)


def llama_cpp_steps(decoder: decoders.LlamaCpp) -> tuple[steps.DecoderStep, ...]:
    """Without `clean_spaces`, which llama.cpp too leaves out of a stream."""
    strip = [steps.Strip(" ", 1, 0)] * decoder.strip_first_space
    return (SpellAsBytes(decoder), steps.ByteLevel(), *strip)


def clean_spaces(text: str) -> str:
    for old, new in _CLEAN_UPS:
        text = text.replace(old, new)
    return text


def byte_level_spelling(data: bytes) -> str:
    room = Buffer()
    start = out = reserve(room, 2 * len(data))
    for byte in data:
        out += write_char(out, stand_in(byte))
    return to_str(start, out - start)


class SpellAsBytes(TokenStep):
    def __init__(self, decoder: decoders.LlamaCpp) -> None:
        super().__init__("")
        self.byte_level = decoder.byte_level
        self.spellings: dict[str, str] = dict(decoder.spellings)

    def rewrite(self, token: str, first: cython.bint, last: cython.bint) -> str:
        if token in self.spellings:
            return self.spellings[token]
        return token if self.byte_level else byte_level_spelling(token.replace("▁", " ").encode())
