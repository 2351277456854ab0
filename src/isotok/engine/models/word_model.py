# cython: infer_types=True
"""What WordLevel and WordPiece share: they give up on a whole word at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cython.cimports.isotok.engine.models.model import HIGHEST_ID, Model
from cython.cimports.isotok.native.buffers import refuse
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.vocab.vocabulary import vocabulary_of
from cython.cimports.libc.stdint import uint32_t

if TYPE_CHECKING:
    from isotok.spec import models


class WordModel(Model):
    def __init__(self, spec: models.WordLevel | models.WordPiece) -> None:
        super().__init__(vocabulary_of(spec, HIGHEST_ID))
        self.has_shared_ids = self.vocabulary.has_shared_ids()
        self.unknown_token = spec.unk_token
        self.unknown_id = self.find(spec.unk_token)

    def unknown(self) -> uint32_t:
        if self.unknown_id == NO_TOKEN:
            refuse(b"a word needs the model's unk_token, which is missing from the vocabulary")
        return self.unknown_id
