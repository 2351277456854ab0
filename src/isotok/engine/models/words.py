# cython: infer_types=True
"""WordLevel and WordPiece: the models that give up on a whole word at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.models.model import (
    HIGHEST_ID,
    Model,
    Scratch,
    Token,
    add_token,
    begin_pieces,
)
from cython.cimports.isotok.engine.models.words import Part
from cython.cimports.isotok.engine.steps.text import NO_TOKEN, Text, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import extend, refuse, reserve
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.trie import (
    CHILDREN,
    Trie,
    descend,
    expect_walk,
    from_root,
    longest_key,
)
from cython.cimports.isotok.native.utf8 import count_chars
from cython.cimports.isotok.vocab.vocabulary import id_of, ids_of, vocabulary_of
from cython.cimports.libc.stdint import uint32_t

if TYPE_CHECKING:
    from isotok.spec import models


def queue(scratch: Scratch, part: Part) -> cython.int:
    cython.cast(cython.pointer[Part], extend(scratch.work, cython.sizeof(Part)))[0] = part
    return 0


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


class WordLevel(WordModel):
    def split(self, scratch: Scratch, data: Bytes, size: cython.size_t) -> cython.int:
        token_id = id_of(self.vocabulary, data, size)
        return add_token(scratch, self.unknown() if token_id == NO_TOKEN else token_id, 0, size)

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

    def split_all(self, scratch: Scratch, text: Text) -> cython.int:
        ends = begin_pieces(scratch, text)
        self.find_parts(scratch, text, ends)
        count = piece_count(text)
        starts = cython.cast(cython.pointer[uint32_t], reserve(scratch.places, 4 * count))
        total: uint32_t = 0
        for i in range(count):
            starts[i] = NO_TOKEN if ends[i] == NO_TOKEN else total
            total += 1 if ends[i] == NO_TOKEN else ends[i]
            ends[i] = total
        room = extend(scratch.tokens, total * cython.sizeof(Token))
        tokens = cython.cast(cython.pointer[Token], room)
        for i in range(count):
            if starts[i] == NO_TOKEN:
                size = pieces_of(text)[i].end - pieces_of(text)[i].start
                tokens[ends[i] - 1] = Token(self.unknown(), 0, size)
        parts = cython.cast(cython.pointer[Part], scratch.work.data)
        for i in range(scratch.work.size // cython.sizeof(Part)):
            if starts[parts[i].word] != NO_TOKEN:
                tokens[starts[parts[i].word] + parts[i].number] = parts[i].token
        return 0

    def find_parts(
        self, scratch: Scratch, text: Text, counts: cython.pointer[uint32_t]
    ) -> cython.int:
        """Leaves the parts in `scratch.work`. A word's count is NO_TOKEN if it is unknown.

        They wait in a queue there, so that each one's nodes are fetched while others are found.
        """
        scratch.work.size = 0
        for i in range(piece_count(text)):
            piece = pieces_of(text) + i
            data, size = text.data + piece.start, piece.end - piece.start
            counts[i] = 0
            if piece.token != NO_TOKEN:
                continue
            if size > self.max_chars and count_chars(data, size) > self.max_chars:
                counts[i] = NO_TOKEN
                continue
            expect_walk(self.trie, from_root(), data, 0, size)
            queue(scratch, Part(i, 0, Token(0, 0, size)))
        done: cython.size_t = 0
        while done < scratch.work.size:
            part = cython.cast(cython.pointer[Part], scratch.work.data + done)
            done += cython.sizeof(Part)
            word, start, size = part.word, part.token.start, part.token.end
            data = text.data + pieces_of(text)[word].start
            walk = self.after_prefix if start else from_root()
            found = longest_key(self.trie, walk, data, start, size)
            if found.end == start or (found.end < size and not self.can_continue):
                counts[word] = NO_TOKEN
                continue
            part.token, counts[word] = Token(found.value, start, found.end), part.number + 1
            if found.end < size:
                expect_walk(self.trie, self.after_prefix, data, found.end, size)
                queue(scratch, Part(word, part.number + 1, Token(0, found.end, size)))
        return 0

    def spell(self, id: uint32_t, source: str, is_first: cython.bint) -> str | None:
        token = source if is_first else self.prefix + source
        is_known = self.find(token) == id and len(source) <= cython.cast(int, self.max_chars)
        return token if is_known else self.unknown_token
