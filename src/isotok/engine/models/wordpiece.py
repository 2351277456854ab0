# cython: infer_types=True
"""WordPiece: the longest token again and again, each but the first written with a prefix.

With `un`, `##a`, `##aff` and `##able`, "unaffable" is `un`, `##aff`, `##able`. If no token fits at
some place, the whole word is unknown.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.isotok.engine.models.model import (
    Scratch,
    Token,
    begin_pieces,
)
from cython.cimports.isotok.engine.models.word_model import WordModel
from cython.cimports.isotok.engine.models.wordpiece import Subword
from cython.cimports.isotok.engine.steps.text import Text, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import extend, reserve
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.trie import (
    CHILDREN,
    Trie,
    descend,
    expect_walk,
    from_root,
    longest_key,
)
from cython.cimports.isotok.native.utf8 import count_chars
from cython.cimports.isotok.vocab.vocabulary import ids_of
from cython.cimports.libc.stdint import uint32_t

if TYPE_CHECKING:
    from isotok.spec import models


def queue(scratch: Scratch, subword: Subword) -> cython.int:
    cython.cast(cython.pointer[Subword], extend(scratch.work, cython.sizeof(Subword)))[0] = subword
    return 0


class WordPiece(WordModel):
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
            self.can_continue &= (node.edge & CHILDREN) != 0

    def split_all(self, scratch: Scratch, text: Text) -> cython.int:
        ends = begin_pieces(scratch, text)
        self.find_subwords(scratch, text, ends)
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
        subwords = cython.cast(cython.pointer[Subword], scratch.work.data)
        for i in range(scratch.work.size // cython.sizeof(Subword)):
            if starts[subwords[i].word] != NO_TOKEN:
                tokens[starts[subwords[i].word] + subwords[i].number] = subwords[i].token
        return 0

    def find_subwords(
        self, scratch: Scratch, text: Text, counts: cython.pointer[uint32_t]
    ) -> cython.int:
        """Leaves the subwords in `scratch.work`. A word's count is NO_TOKEN if it is unknown.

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
            queue(scratch, Subword(i, 0, Token(0, 0, size)))
        done: cython.size_t = 0
        while done < scratch.work.size:
            subword = cython.cast(cython.pointer[Subword], scratch.work.data + done)
            done += cython.sizeof(Subword)
            word, start, size = subword.word, subword.token.start, subword.token.end
            data = text.data + pieces_of(text)[word].start
            walk = self.after_prefix if start else from_root()
            found = longest_key(self.trie, walk, data, start, size)
            if found.end == start or (found.end < size and not self.can_continue):
                counts[word] = NO_TOKEN
                continue
            subword.token, counts[word] = Token(found.value, start, found.end), subword.number + 1
            if found.end < size:
                expect_walk(self.trie, self.after_prefix, data, found.end, size)
                queue(scratch, Subword(word, subword.number + 1, Token(0, found.end, size)))
        return 0

    def spell(self, id: uint32_t, source: str, is_first: cython.bint) -> str | None:
        token = source if is_first else self.prefix + source
        is_known = self.find(token) == id and len(source) <= cython.cast(int, self.max_chars)
        return token if is_known else self.unknown_token
