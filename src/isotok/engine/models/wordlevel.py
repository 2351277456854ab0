# cython: infer_types=True
"""WordLevel: each word is its own token, or the unknown one."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.models.model import Scratch, add_token
from cython.cimports.isotok.engine.models.word_model import WordModel
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.vocab.vocabulary import id_of
from cython.cimports.libc.stdint import uint32_t


class WordLevel(WordModel):
    def split(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        token_id = id_of(self.vocabulary, data, size)
        return add_token(scratch, self.unknown() if token_id == NO_TOKEN else token_id, 0, size)

    def spell(self, id: uint32_t, source: str, is_first: cython.bint) -> str | None:
        return source if self.find(source) != NO_TOKEN else self.unknown_token
