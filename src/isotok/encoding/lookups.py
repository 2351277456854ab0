# cython: infer_types=True
"""From tokens to words, characters and sequences, and back.

The reference scans a sequence from its start for the first token that fits. Offsets and words are
nearly sorted, but not surely. Their running maximum is, so a binary search on it skips just the
tokens that cannot fit, and the same scan goes on from there.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.encoding.layout import Layout
from cython.cimports.isotok.encoding.source import NO_WORD, new_numbers, numbers
from cython.cimports.libc.stdint import uint32_t, uint64_t

if TYPE_CHECKING:
    from isotok.encoding.layout import Ranges


def sequence_ids(layout: Layout) -> list[int | None]:
    ids: list[int | None] = [None] * layout.length
    for sequence in range(len(layout.ranges) or 1):
        start, stop = layout.ranges.get(sequence, (0, layout.length))
        ids[start:stop] = [sequence] * (stop - start)
    return ids


def token_to_sequence(ranges: Ranges, length: cython.Py_ssize_t, token: uint64_t) -> int | None:
    if not ranges:  # the reference allows one too many
        return 0 if token <= cython.cast(uint64_t, length) else None
    start: uint64_t
    stop: uint64_t
    for sequence, (start, stop) in ranges.items():
        if start <= token < stop:
            return sequence
    return None


def lookups_of(layout: Layout) -> Lookups:
    if layout.index is None:
        lookups = Lookups(layout)
        with cython.critical_section(layout):
            if layout.index is None:
                layout.index = lookups
    return cython.cast(Lookups, layout.index)


class Bounds:
    """For each token of one sequence, the extremes up to it (`highest_`) or from it on (`lowest_`).

    A word counts as its id plus one here, and no word as zero.
    """

    def __init__(self, lookups: Lookups, start: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> None:
        self.start, self.stop, self.words_stop = start, stop, start
        count = stop - start
        self.packed = new_numbers(3 * count)
        self.highest_end = numbers(self.packed)
        self.lowest_start = self.highest_end + count
        self.highest_word = self.lowest_start + count
        spans, words = lookups.spans + 2 * start, lookups.words + start
        end: uint32_t = 0
        word: uint32_t = 0
        for i in range(count):
            end = max(end, spans[2 * i + 1])
            if words[i] != NO_WORD:
                word = max(word, words[i] + 1)
                self.words_stop = start + i + 1
            self.highest_end[i], self.highest_word[i] = end, word
        lowest: uint32_t = NO_WORD
        for i in range(count - 1, -1, -1):
            if spans[2 * i] < spans[2 * i + 1]:  # an empty span holds no character
                lowest = min(lowest, spans[2 * i])
            self.lowest_start[i] = lowest

    def first_above(
        self, highest: cython.pointer[cython.const[uint32_t]], value: uint64_t
    ) -> cython.Py_ssize_t:
        low: cython.Py_ssize_t = 0
        high = self.stop - self.start
        while low < high:
            middle = (low + high) // 2
            if highest[middle] > value:
                high = middle
            else:
                low = middle + 1
        return self.start + low


class Lookups:
    def __init__(self, layout: Layout) -> None:
        self.packed_words = layout.packed_words()  # first, since that pass gives the spans too
        self.packed_spans = layout.packed_spans()
        self.words, self.spans = numbers(self.packed_words), numbers(self.packed_spans)
        self.length, self.ranges = layout.length, layout.ranges
        self.bounds: dict[int | None, Bounds] = {}

    def bounds_of(self, sequence: Any) -> Bounds:
        """As in the reference, a sequence that is not there stands for all the tokens."""
        key = sequence if sequence in self.ranges else None
        bounds = self.bounds.get(key)
        if bounds is None:
            start, stop = self.ranges.get(sequence, (0, self.length))
            bounds = self.bounds[key] = Bounds(self, start, stop)
        return bounds

    def is_in_sequence(self, token: uint64_t) -> cython.bint:
        if token >= cython.cast(uint64_t, self.length):
            return False
        return token_to_sequence(self.ranges, self.length, token) is not None

    def token_to_chars(self, token: uint64_t) -> tuple[int, int] | None:
        if not self.is_in_sequence(token):
            return None
        return self.spans[2 * token], self.spans[2 * token + 1]

    def token_to_word(self, token: uint64_t) -> int | None:
        if not self.is_in_sequence(token) or self.words[token] == NO_WORD:
            return None
        return self.words[token]

    def word_to_tokens(self, word: uint32_t, sequence: Any) -> tuple[int, int] | None:
        bounds = self.bounds_of(sequence)
        first = bounds.first_above(bounds.highest_word, word)
        if first == bounds.stop or self.words[first] != word:
            return None
        last = first
        for token in range(first + 1, bounds.words_stop):
            if self.words[token] == word:
                last = token
            elif word < self.words[token] < NO_WORD:
                break
        return first, last + 1

    def word_to_chars(self, word: uint32_t, sequence: Any) -> tuple[int, int] | None:
        tokens: Any = self.word_to_tokens(word, sequence)
        if tokens is None:
            return None
        first: cython.Py_ssize_t = tokens[0]
        stop: cython.Py_ssize_t = tokens[1]
        return self.spans[2 * first], self.spans[2 * stop - 1]

    def char_to_token(self, position: uint64_t, sequence: Any) -> int | None:
        bounds = self.bounds_of(sequence)
        for token in range(bounds.first_above(bounds.highest_end, position), bounds.stop):
            if bounds.lowest_start[token - bounds.start] > position:
                break
            if self.spans[2 * token] <= position < self.spans[2 * token + 1]:
                return token
        return None
