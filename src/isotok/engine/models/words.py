# cython: infer_types=True
"""WordLevel and WordPiece: the models that give up on a whole word at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.buffers import refuse
from cython.cimports.isotok.engine.models.model import HIGHEST_ID, Model, Scratch, add_token
from cython.cimports.isotok.engine.models.vocabulary import id_of, ids_of, vocabulary_of
from cython.cimports.isotok.engine.native import Bytes
from cython.cimports.isotok.engine.text import NO_TOKEN
from cython.cimports.isotok.engine.trie import (
    CHILDREN,
    Trie,
    descend,
    from_root,
    longest_key,
)
from cython.cimports.isotok.engine.utf8 import count_chars
from cython.cimports.libc.stdint import uint32_t

if TYPE_CHECKING:
    from isotok.spec import models


class WordModel(Model):
    def __init__(self, spec: models.WordLevel | models.WordPiece) -> None:
        super().__init__(vocabulary_of(spec, HIGHEST_ID))
        self.has_shared_ids = self.vocabulary.has_shared_ids()
        self.unknown_token = spec.unk_token
        self.unknown_id = self.find(spec.unk_token)

    def add_unknown(self, scratch: Scratch, size: cython.size_t) -> cython.int:
        if self.unknown_id == NO_TOKEN:
            refuse(b"a word needs the model's unk_token, which is missing from the vocabulary")
        return add_token(scratch, self.unknown_id, 0, size)


class WordLevel(WordModel):
    def split(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        token_id = id_of(self.vocabulary, data, size)
        if token_id == NO_TOKEN:
            return self.add_unknown(scratch, size)
        return add_token(scratch, token_id, 0, size)

    def spell(self, id: uint32_t, source: str, is_first: cython.bint) -> str | None:
        return source if self.find(source) != NO_TOKEN else self.unknown_token


class WordPiece(WordModel):
    """Takes the longest token again and again, each but the first written with a prefix."""

    def __init__(self, spec: models.WordPiece) -> None:
        super().__init__(spec)
        self.max_chars = spec.max_input_chars_per_word
        self.prefix = spec.continuing_subword_prefix
        self.trie = Trie()
        self.trie.build(self.vocabulary.strings, ids_of(self.vocabulary), cython.NULL)
        self.after_prefix = from_root()
        self.can_continue = True
        for char in self.prefix:
            node = descend(self.trie, cython.address(self.after_prefix), ord(char))
            self.can_continue &= node.edge & CHILDREN != 0

    def split(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        if size > self.max_chars and count_chars(data, size) > self.max_chars:
            return self.add_unknown(scratch, size)
        before = scratch.tokens.size
        walk = from_root()
        at: cython.size_t = 0
        while at < size:
            found = longest_key(self.trie, walk, data, at, size)
            if found.end == at or (found.end < size and not self.can_continue):
                scratch.tokens.size = before
                return self.add_unknown(scratch, size)
            add_token(scratch, found.value, at, found.end)
            walk, at = self.after_prefix, found.end
        return 0

    def spell(self, id: uint32_t, source: str, is_first: cython.bint) -> str | None:
        token = source if is_first else self.prefix + source
        is_known = self.find(token) == id and len(source) <= cython.cast(int, self.max_chars)
        return token if is_known else self.unknown_token
