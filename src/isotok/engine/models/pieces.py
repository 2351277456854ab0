# cython: infer_types=True
"""The SentencePiece models that can find a piece which they must not give."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.models.model import (
    HIGHEST_ID,
    ByteIds,
    Model,
    Scratch,
    Token,
    add_token,
    token_count,
    tokens_of,
)
from cython.cimports.isotok.engine.steps.text import Text, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import Table, refuse, reserve, swap
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.vocab.vocabulary import id_of, vocabulary_of
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcmp

from isotok.vocab.deriving import extended

if TYPE_CHECKING:
    from collections.abc import Iterable

    from isotok.spec import models


class PieceModel(Model):
    """What is unknown or hidden becomes its bytes, or else one unknown token for each run."""

    def __init__(self, spec: models.SentencePieceWords | models.SentencePieceBareBPE) -> None:
        super().__init__(vocabulary_of(spec, HIGHEST_ID))
        self.unknown_id = NO_TOKEN if spec.unk_token is None else self.find(spec.unk_token)
        self.byte_ids: ByteIds
        self.find_fallback_bytes(self.byte_ids)
        self.byte_fallback = spec.byte_fallback and NO_TOKEN not in list(self.byte_ids)

    def hide(self, ids: Iterable[int], id_limit: int) -> None:
        self.is_hidden = Table()
        self.is_hidden.allocate(id_limit)
        for token_id in ids:
            if token_id < id_limit:
                self.is_hidden.data[token_id] = True

    def add_found(
        self,
        scratch: Scratch,
        first: cython.size_t,
        id: uint32_t,
        data: Bytes,
        start: cython.size_t,
        end: cython.size_t,
    ) -> cython.int:
        """`first` is the number of the first token of this piece."""
        if id not in (NO_TOKEN, self.unknown_id) and not self.is_hidden.data[id]:
            return add_token(scratch, id, start, end)
        if self.byte_fallback:
            for at in range(start, end):
                add_token(scratch, self.byte_ids[data[at]], at, at + 1)
            return 0
        if self.unknown_id == NO_TOKEN:
            refuse(b"the text needs the model's unk_token, which is not in the vocabulary")
        count = token_count(scratch)
        if count == first or tokens_of(scratch)[count - 1].id != self.unknown_id:
            return add_token(scratch, self.unknown_id, start, end)
        tokens_of(scratch)[count - 1].end = end
        return 0


class MarkedWords(PieceModel):
    def __init__(self, spec: models.SentencePieceWords) -> None:
        super().__init__(spec)
        self.hide(spec.reserved_ids, self.vocabulary.id_limit)

    def split(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        first = token_count(scratch)
        start: cython.size_t = 0
        for end in range(1, size + 1):
            if end == size or (data[end] == 0xE2 and not memcmp(data + end, b"\xe2\x96\x81", 3)):
                found = id_of(self.vocabulary, data + start, end - start)
                self.add_found(scratch, first, found, data, start, end)
                start = end
        return 0


class BareBpe(PieceModel):
    """Runs a BPE in which the bare characters have ids, and then takes those that are left away.

    A model gets such characters when pieces are appended to it without the pieces of their parts.
    """

    def __init__(self, spec: models.SentencePieceBareBPE) -> None:
        from isotok.engine.models.bpe.characters import Bpe

        super().__init__(spec)
        if spec.dropout or spec.continuing_subword_prefix or spec.end_of_word_suffix:
            raise ValueError("a BPE with bare characters can have no dropout, prefix or suffix")
        self.bare_chars = spec.bare_chars
        new = dict.fromkeys([char for char in spec.bare_chars if self.find(char) == NO_TOKEN])
        ids = {char: i for i, char in enumerate(new, self.vocabulary.id_limit)}
        vocab = extended(self.vocabulary, ids)
        self.bpe = Bpe(spec.replace(vocab=vocab, byte_fallback=self.byte_fallback))
        self.hide([self.bpe.find(char) for char in spec.bare_chars], self.bpe.vocabulary.id_limit)

    def prepare(self) -> None:
        self.bpe.prepare()

    def safe_cuts(self, chars: str) -> list[int]:
        """An unknown token may span two characters that are each bare or unknown."""
        rows = self.bpe.safe_cuts(chars)
        if self.byte_fallback:
            return rows
        are_known = [self.find(c) != NO_TOKEN and c not in self.bare_chars for c in chars] + [False]
        known = int("".join(["1" if is_known else "0" for is_known in reversed(are_known)]), 2)
        return [
            row if is_known else row & known for row, is_known in zip(rows, are_known, strict=True)
        ]

    def new_scratch(self) -> Scratch:
        return self.bpe.new_scratch()

    def split_all(self, scratch: Scratch, text: Text) -> cython.int:
        self.bpe.split_all(scratch, text)
        swap(scratch.tokens, scratch.work)
        merged = cython.cast(cython.pointer[Token], scratch.work.data)
        ends = cython.cast(cython.pointer[uint32_t], scratch.piece_ends.data)
        scratch.tokens.size = 0
        reserve(scratch.tokens, 0)
        done: cython.size_t = 0
        for i in range(piece_count(text)):
            first, data = token_count(scratch), text.data + pieces_of(text)[i].start
            while done < ends[i]:
                token = merged[done]
                self.add_found(scratch, first, token.id, data, token.start, token.end)
                done += 1
            ends[i] = token_count(scratch)
        return 0
