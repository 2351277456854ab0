# cython: infer_types=True
"""Finds the frequent substrings of all words, one length at a time.

A substring is a shorter one, its parent, and a character. It can be frequent only where its parent
is and where the parent's twin one place further on is too. Only those places stay active, so the
work follows the number of matches.

In the end each place knows the longest frequent substring that starts there. The others that do are
that one's ancestors, so no substring has to be looked up again.
"""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.isotok.native.buffers import (
    Buffer,
    Table,
    View,
    append,
    extend,
    refuse,
    reserve,
)
from cython.cimports.isotok.native.simd import load64, store32
from cython.cimports.isotok.native.utf8 import read_char
from cython.cimports.isotok.training.tally import (
    Tally,
    add_entry,
    find_entry,
    pair_key,
    prefetch_entry,
)
from cython.cimports.isotok.training.unigram.substrings import AHEAD, END, LONGEST_STRETCH, Stretch
from cython.cimports.isotok.training.words import Words, first_word, next_word, word_text
from cython.cimports.libc.stdint import UINT32_MAX, uint32_t, uint64_t


class Substrings:
    """Number 0 is the empty string. `total` is the corpus's size in characters.

    A long word is taken in stretches, which bounds the memory of a pass over it and lets threads
    share it. That misses a few occurrences in thousands.
    """

    def __init__(self, words: Words) -> None:
        self.chars, self.stretches, self.active = Buffer(), Buffer(), Buffer()
        self.longest, self.tally = Table(), Tally()
        self.length = 0
        word = first_word(words)
        total: uint64_t = 0
        with cython.nogil:
            for _ in range(words.count):
                start = self.chars.size // 4
                at: cython.size_t = 0
                while at < word.size:
                    char = read_char(word_text(word) + at)
                    at += char.width
                    total += word.count
                    store32(extend(self.chars, 4), char.code)
                    if at == word.size or self.chars.size // 4 - start == LONGEST_STRETCH:
                        self.end_stretch(start, word.count)
                        start = self.chars.size // 4
                word = next_word(word)
        self.total: int = total
        self.restart()

    def end_stretch(self, start: cython.size_t, count: uint64_t) -> cython.int:
        if self.chars.size // 4 >= UINT32_MAX:
            refuse(b"the distinct words hold over 4 billion characters")
        stretch = Stretch(start, self.chars.size // 4, count)
        store32(extend(self.chars, 4), END)
        return append(self.stretches, cython.address(stretch), cython.sizeof(Stretch))

    def restart(self) -> None:
        self.longest.allocate(self.chars.size)
        self.length = self.active.size = 0
        active = cython.cast(cython.pointer[uint32_t], reserve(self.active, self.chars.size))
        for at in range(self.chars.size // 4):
            active[self.active.size // 4] = at
            self.active.size += 4 * (
                cython.cast(cython.pointer[uint32_t], self.chars.data)[at] != END
            )

    def count_longer(self, min_count: uint64_t) -> bytes:
        """The frequent substrings of the next length: each one's key and count, as two uint64.

        A key holds the parent's number in its high half, and the character in its low half.
        """
        self.tally = Tally()
        found = Buffer()
        with cython.nogil:
            self.count_active()
            for i in range(self.tally.capacity):
                entry = self.tally.entries + i
                if entry.count >= min_count:
                    out = cython.cast(cython.pointer[uint64_t], extend(found, 16))
                    out[0], out[1] = entry.key - 1, entry.count
        return found.to_bytes()

    def count_active(self) -> cython.int:
        active, count = (
            cython.cast(cython.pointer[uint32_t], self.active.data),
            self.active.size // 4,
        )
        stretch = cython.cast(cython.pointer[Stretch], self.stretches.data)
        for i in range(count):
            prefetch_entry(self.tally, key_at(self, active[min(i + AHEAD, count - 1)]))
            while stretch.end < active[i]:
                stretch += 1
            add_entry(self.tally, key_at(self, active[i])).count += stretch.count
        return 0

    def take_longer(self, keys: Any, first_number: uint32_t) -> bytes:
        """Numbers these of the counted substrings. Returns a place for each, as uint32."""
        view, places = View(keys), Buffer()
        for i in range(view.size // 8):
            find_entry(self.tally, load64(view.data + 8 * i) + 1).number = first_number + i
        room = cython.cast(cython.pointer[uint32_t], extend(places, view.size // 2))
        with cython.nogil:
            self.extend_active(first_number, room)
        self.length += 1
        self.tally = Tally()
        return places.to_bytes()

    def extend_active(self, first_number: uint32_t, places: cython.pointer[uint32_t]) -> cython.int:
        active, count = (
            cython.cast(cython.pointer[uint32_t], self.active.data),
            self.active.size // 4,
        )
        longest = cython.cast(cython.pointer[uint32_t], self.longest.data)
        kept: cython.size_t = 0
        last_match: uint32_t = UINT32_MAX - 1
        for i in range(count):
            prefetch_entry(self.tally, key_at(self, active[min(i + AHEAD, count - 1)]))
            at = active[i]
            number = find_entry(self.tally, key_at(self, at)).number
            if number:
                longest[at], places[number - first_number] = number, at
                active[kept] = last_match
                kept += last_match + 1 == at
                last_match = at
        self.active.size = 4 * kept
        return 0


def key_at(substrings: Substrings, at: cython.size_t) -> uint64_t:
    """Of the substring that is one character longer than the longest so far."""
    parent = cython.cast(cython.pointer[uint32_t], substrings.longest.data)[at]
    chars = cython.cast(cython.pointer[uint32_t], substrings.chars.data)
    return pair_key(parent, chars[at + substrings.length])
