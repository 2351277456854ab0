# cython: infer_types=True
"""What all models have in common."""

from __future__ import annotations

import os

import cython
from cython.cimports.isotok.engine.models.model import (
    Token,
    begin_pieces,
    token_count,
    tokens_of,
)
from cython.cimports.isotok.engine.models.word_token import Token as WordToken
from cython.cimports.isotok.engine.models.word_token import new_token
from cython.cimports.isotok.engine.steps.text import Text, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import Buffer, unimplemented
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.vocab.vocabulary import Vocabulary
from cython.cimports.libc.stdint import uint32_t

# In bytes. The memory for a longer one is not kept.
LONGEST_WORD = cython.declare(cython.size_t, 1 << 12)
# What `tokenize` remembers: words of so many characters, and so many of them.
LONGEST_RECENT = cython.declare(cython.Py_ssize_t, 16)
MOST_RECENT = cython.declare(cython.Py_ssize_t, 1 << 12)


class Scratch:
    """One thread's memory for one model, which may need a subclass with more."""

    def __init__(self) -> None:
        self.tokens, self.piece_ends = Buffer(), Buffer()  # the model's result
        self.ids = Buffer()  # see `flat_ids`
        self.work, self.places = Buffer(), Buffer()  # for a model to use within one call
        self.random = 0


class Model:
    """Immutable once built, apart from tables that are added on first use.

    A model with `has_loose_spans` can give a token an end past its piece's. The string of a token
    is its id's, unless that is `spelled_id` or the model `has_shared_ids`.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.size = len(vocabulary)
        self.vocabulary = vocabulary
        self.spare: tuple[Text, Scratch] | None = None  # for `tokenize`
        self.recent_words: dict[str, list[WordToken]] = {}
        self.spelled_id = NO_TOKEN
        self.is_random = self.has_loose_spans = False
        self.has_shared_ids: cython.bint = False

    def new_scratch(self) -> Scratch:
        return Scratch()

    def split_all(self, scratch: Scratch, text: Text) -> cython.int:
        """Leaves in the scratch the tokens of all pieces but added tokens, with spans in their
        piece, and for each piece how many tokens there are up to its end."""
        ends = begin_pieces(scratch, text)
        for i in range(piece_count(text)):
            piece = pieces_of(text) + i
            if piece.token == NO_TOKEN:
                self.split(scratch, text.data + piece.start, piece.end - piece.start)
            ends[i] = token_count(scratch)
        return self.finish(scratch, text)

    def split(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        """Adds the tokens of one piece, which is not empty, or what `finish` makes them from."""
        return unimplemented()

    def finish(self, scratch: Scratch, text: Text) -> cython.int:
        """Does what is best done for all pieces together, if there is anything."""
        return 0

    def prepare(self) -> None:
        """Builds the tables that only pay on much text."""

    def safe_cuts(self, chars: str) -> list[int]:
        """Where a piece can be cut without changing its tokens.

        Bit j of item i is for a cut between `chars[i]` and `chars[j]`. `chars` starts with all of
        ASCII, in order. The items may stop short of its end: the last item and its bit stand for
        all other characters.
        """
        return [0] * (len(chars) + 1)

    def id_limit(self) -> int:
        """One more than the largest id."""
        return self.vocabulary.id_limit

    def vocab(self) -> dict[str, int]:
        return self.vocabulary.as_dict()

    def tokens(self) -> list[str | None]:
        return self.vocabulary.by_id()

    def find(self, token: str) -> uint32_t:
        return self.vocabulary.find(token)

    def find_fallback_bytes(self, ids: cython.pointer[uint32_t]) -> cython.int:
        for byte in range(256):
            ids[byte] = self.find(f"<0x{byte:02X}>")
        return 0

    def token_to_id(self, token: str) -> int | None:
        token_id = self.find(token)
        return None if token_id == NO_TOKEN else token_id

    def id_to_token(self, id: int) -> str | None:
        tokens = self.vocabulary.by_id()
        return tokens[id] if 0 <= id < len(tokens) else None

    def spell(self, id: uint32_t, source: str, is_first: cython.bint) -> str | None:
        """The string of the token that was made from `source`."""
        return source if id in (self.spelled_id, self.find(source)) else self.id_to_token(id)

    def own_spelling(self, token: Token, data: Bytes) -> str | None:
        """The token's string, if its id does not tell it."""
        if self.has_loose_spans or not (self.has_shared_ids or token.id == self.spelled_id):
            return None
        source = data[token.start : token.end].decode(errors="replace")
        return self.spell(token.id, source, not token.start)

    def tokenize(self, text: str) -> list[WordToken]:
        """Callers go word by word, so it remembers the short ones that came lately."""
        tokens = self.recent_words.get(text)
        if tokens is None:
            tokens = self.work_out(text)
            if self.is_random or len(text) > LONGEST_RECENT:
                return tokens
            if len(self.recent_words) >= MOST_RECENT:
                self.recent_words.clear()
            self.recent_words[text] = tokens
        copies = []
        token: WordToken
        for token in tokens:
            copies.append(new_token(token.id, token.value, token.start, token.end))
        return copies

    def work_out(self, text: str) -> list[WordToken]:
        with cython.critical_section(self):
            spare, self.spare = self.spare, None
        if spare is None:
            self.prepare()
            spare = Text(), self.new_scratch()
        piece: Text
        scratch: Scratch
        piece, scratch = spare
        piece.load_str(text, False)
        if self.is_random:
            scratch.random = int.from_bytes(os.urandom(8))
        self.split_all(scratch, piece)
        strings, result = self.vocabulary.by_id(), []
        for i in range(token_count(scratch)):
            token = tokens_of(scratch)[i]
            spelling = self.own_spelling(token, piece.data) or strings[token.id]
            result.append(new_token(token.id, spelling, token.start, token.end))
        if piece.size <= LONGEST_WORD:
            with cython.critical_section(self):
                self.spare = spare
        return result
