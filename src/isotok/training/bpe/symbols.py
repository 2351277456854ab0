# cython: infer_types=True
"""All distinct words as tokens in one flat array, in which merging moves nothing.

Each character has a slot for good. A token's id is in its first slot. If it has more, its length is
in the second and in the last, so both of its neighbours are found without links:

    "lower", as low + e + r      | BREAK | id of low | 3 | 3 | id of e | id of r | BREAK |

Words are in the order of falling count, so a slot's place tells the count of its word.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import cython
from cython.cimports.isotok.engine.models.model import Model, Scratch, tokens_of
from cython.cimports.isotok.engine.steps.text import Piece, Span, Text
from cython.cimports.isotok.native.buffers import Buffer, Table, append, extend, refuse
from cython.cimports.isotok.native.hashing import hash_bytes
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import store32
from cython.cimports.isotok.native.utf8 import count_chars, read_char
from cython.cimports.isotok.training.bpe.symbols import (
    BREAK,
    CONTINUES,
    ENDS,
    FORMS,
    EqualCounts,
    form_of,
    put_token,
)
from cython.cimports.isotok.training.tally import Tally, add_entry, find_entry
from cython.cimports.isotok.training.words import Word, Words, first_word, next_word, word_text
from cython.cimports.libc.stdint import UINT32_MAX, uint32_t, uint64_t

# A character, whether it continues its word, and whether it ends it.
Form = tuple[str, bool, bool]
# How many bytes of words a model is given at a time.
BATCH_SIZE = cython.declare(cython.size_t, 1 << 16)


class Census:
    """Which characters the words have, where in them and how often, and the slots they need."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.form_counts, self.form_ranks, self.forms = Table(), Table(), Buffer()
        self.form_counts.allocate(FORMS * 8)
        self.form_ranks.allocate(FORMS * 8)
        self.slots_by_count = Tally()
        word = first_word(words)
        with cython.nogil:
            for _ in range(words.count):
                self.add(word)
                word = next_word(word)

    def add(self, word: cython.pointer[cython.const[Word]]) -> cython.int:
        counts = cython.cast(cython.pointer[uint64_t], self.form_counts.data)
        ranks = cython.cast(cython.pointer[uint64_t], self.form_ranks.data)
        text, size, count = word_text(word), word.size, word.count
        first_rank: uint64_t = hash_bytes(text, size) >> 24 << 23
        length: cython.size_t = 0
        at: cython.size_t = 0
        while at < size:
            char = read_char(text + at)
            at += char.width
            form = form_of(char.code, length > 0, at == size)
            if not counts[form]:
                store32(extend(self.forms, 4), form)
                ranks[form] = first_rank + length
            counts[form] += count
            ranks[form] = min(ranks[form], first_rank + length)
            length += 1
        add_entry(self.slots_by_count, count).count += length + 1
        return 0

    def counts(self) -> dict[Form, int]:
        """In the order in which the forms first occur, if the words are in that of their hashes.

        The reference numbers affixed characters in just this way, but with a random hash.
        """
        counts = cython.cast(cython.pointer[uint64_t], self.form_counts.data)
        ranks = cython.cast(cython.pointer[uint64_t], self.form_ranks.data)
        forms = cython.cast(cython.pointer[uint32_t], self.forms.data)
        found = []
        for i in range(self.forms.size // 4):
            form = forms[i]
            key = chr(form // 4), bool(form & CONTINUES), bool(form & ENDS)
            found.append((ranks[form], key, counts[form]))
        return {key: count for _, key, count in sorted(found)}


class Symbols:
    """Empty until one of the `fill` methods is called. `total` is the corpus's size in slots."""

    def __init__(self, census: Census) -> None:
        sizes = {}
        for i in range(census.slots_by_count.capacity):
            entry = census.slots_by_count.entries[i]
            if entry.key:
                sizes[entry.key] = entry.count
        self.runs, self.next_slots = Buffer(), Tally()
        self.total: int = sum([count * size for count, size in sizes.items()])
        self.size = 1
        for count in sorted(sizes, reverse=True):
            add_entry(self.next_slots, count).count = self.size
            self.size += sizes[count]
            run = EqualCounts(self.size, count)
            append(self.runs, cython.address(run), cython.sizeof(EqualCounts))
        if self.size >= UINT32_MAX:
            refuse(b"the distinct words hold over 4 billion characters")
        self.table = Table()
        self.table.allocate(4 * (self.size + 1))
        self.slots = cython.cast(cython.pointer[uint32_t], self.table.data)
        for at in range(self.size + 1):
            self.slots[at] = BREAK

    def fill_with_chars(self, words: Words, ids: Mapping[Form, int]) -> None:
        """A character without an id is left out, so its neighbours become a pair."""
        table = Table()
        table.allocate(FORMS * 4)
        ids_from_one = cython.cast(cython.pointer[uint32_t], table.data)
        for (char, continues, ends), token_id in ids.items():
            ids_from_one[form_of(ord(char), continues, ends)] = token_id + 1
        word = first_word(words)
        with cython.nogil:
            for _ in range(words.count):
                self.spell(word, ids_from_one)
                word = next_word(word)

    def fill_with_tokens(self, words: Words, model: Model, lengths: Sequence[int]) -> None:
        """Takes the model's tokens. A token whose length is given as zero merges with nothing."""
        text, table = Text(), Buffer()
        scratch: Scratch = model.new_scratch()
        for length in lengths:
            store32(extend(table, 4), length)
        word, left = first_word(words), words.count
        while left:
            first, start = word, word_text(word)
            text.view(start, 0, False)
            count: cython.size_t = 0
            while count < left and word_text(word) < start + BATCH_SIZE:
                span = Span(word_text(word) - start, word_text(word) - start + word.size)
                piece = Piece(span.start, span.end, NO_TOKEN, count, span)
                append(text.pieces, cython.address(piece), cython.sizeof(Piece))
                word, count = next_word(word), count + 1
            with cython.nogil:
                model.split_all(scratch, text)
                self.copy_tokens(
                    first, count, scratch, cython.cast(cython.pointer[uint32_t], table.data)
                )
            left -= count

    def room_for(
        self, word: cython.pointer[cython.const[Word]], length: cython.size_t
    ) -> cython.pointer[uint32_t]:
        entry = find_entry(self.next_slots, word.count)
        start: cython.size_t = entry.count
        entry.count += length + 1
        return self.slots + start

    def spell(
        self, word: cython.pointer[cython.const[Word]], ids: cython.pointer[cython.const[uint32_t]]
    ) -> cython.int:
        text, size = word_text(word), word.size
        out = self.room_for(word, count_chars(text, size))
        at: cython.size_t = 0
        while at < size:
            char = read_char(text + at)
            id_from_one: uint32_t = ids[form_of(char.code, at > 0, at + char.width == size)]
            if id_from_one:
                out[0] = id_from_one - 1
                out += 1
            at += char.width
        return 0

    def copy_tokens(
        self,
        word: cython.pointer[cython.const[Word]],
        count: cython.size_t,
        scratch: Scratch,
        lengths: cython.pointer[cython.const[uint32_t]],
    ) -> cython.int:
        ends = cython.cast(cython.pointer[uint32_t], scratch.piece_ends.data)
        first: uint32_t = 0
        for number in range(count):
            room = count_chars(word_text(word), word.size)
            out = self.room_for(word, room)
            at: cython.size_t = 0
            for i in range(first, ends[number]):
                token_id = tokens_of(scratch)[i].id
                if lengths[token_id] and at + lengths[token_id] <= room:
                    put_token(out, at, at + lengths[token_id], token_id)
                    for inner in range(at + 2, at + lengths[token_id]):
                        out[inner] = out[at + 1]
                    at += lengths[token_id]
                elif at and out[at - 1] != BREAK:
                    at += 1
            word, first = next_word(word), ends[number]
        return 0

    def run_at(self, at: cython.size_t) -> cython.pointer[cython.const[EqualCounts]]:
        runs = cython.cast(cython.pointer[EqualCounts], self.runs.data)
        count = self.runs.size // cython.sizeof(EqualCounts)
        while count > 1:
            half = count // 2
            runs += half if runs[half - 1].end <= at else 0
            count -= half
        return runs
