# cython: infer_types=True
"""The tokens of texts, which go through the engine again when more than their ids is read."""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.isotok.encoding.settings import (
    BYTE_OFFSETS,
    CHAR_OFFSETS,
    NO_DETAIL,
    WITH_SPANS,
    WITH_SPANS_AND_WORDS,
    CallSettings,
)
from cython.cimports.isotok.encoding.source import Source, new_numbers, numbers, pack_numbers
from cython.cimports.isotok.encoding.trimming import Margins
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t


def text_source(settings: CallSettings, text: Any, seed: uint64_t) -> TextSource:
    """One that still lacks its ids."""
    source: TextSource = TextSource.__new__(TextSource)
    source.settings, source.text, source.seed, source.cut = settings, text, seed, -1
    return source


def batch_source(settings: CallSettings, texts: Any, seed: uint64_t) -> BatchSource:
    """One that still lacks its ids and starts."""
    source: BatchSource = BatchSource.__new__(BatchSource)
    source.settings, source.text, source.seed, source.cut = settings, texts, seed, -1
    return source


def in_bytes(spans: Any, text: str) -> bytes:
    positions = [0, *accumulate(map(len, map(str.encode, text)))]
    return pack_numbers([positions[edge] for edge in memoryview(spans).cast("I")])


class TextSource(Source):
    """`cut` is where encoding stopped early, so that the ids are those of one end; or else -1."""

    if TYPE_CHECKING:
        settings: CallSettings
        text: Any
        seed: int
        cut: int
        spellings: dict[int, dict[int, str]] | None

    def spans(self) -> cython.pointer[cython.const[uint32_t]]:
        self.need(WITH_SPANS)
        return numbers(self.packed_spans)

    def words(self) -> cython.pointer[cython.const[uint32_t]]:
        self.need(WITH_SPANS_AND_WORDS)
        return numbers(self.packed_words)

    def need(self, details: cython.int) -> cython.int:
        if self.settings.expected < details and self.settings.detail == CHAR_OFFSETS:
            self.settings.expected = details
        if (self.packed_spans if details == WITH_SPANS else self.packed_words) is not None:
            return 0
        if self.settings.detail == NO_DETAIL:
            return self.keep_details(bytes(8 * self.size), b"\xff" * (4 * self.size))
        return self.trace(details)

    def trace(self, details: cython.int) -> cython.int:
        settings, text = self.settings, self.traced_text()
        with_words: cython.bint = details == WITH_SPANS_AND_WORDS
        _, spans, words = settings.pipeline.details(text, settings.matching, self.seed, with_words)
        skipped: cython.Py_ssize_t = len(spans) // 8 - self.size
        if skipped:
            spans, words = spans[8 * skipped :], words and words[4 * skipped :]
        if settings.detail == BYTE_OFFSETS:
            spans = in_bytes(spans, text)
        return self.keep_details(spans, words)

    def traced_text(self) -> str:
        """Offsets and word ids depend on all that comes before, and on nothing after a cut."""
        text: str = self.text
        return text if self.cut < 0 or self.settings.from_end else text[: self.cut]

    def add_tokens(
        self, tokens: list[str], start: cython.Py_ssize_t, count: cython.Py_ssize_t
    ) -> cython.int:
        if self.settings.detail == NO_DETAIL:
            tokens += [""] * count
            return 0
        strings = self.settings.token_strings()
        for index in range(start, start + count):
            token = strings.find(self.ids[index])
            tokens.append(self.spelling(index) if token is None else token)
        return 0

    def margins(self, index: cython.Py_ssize_t) -> Margins:
        margins = Margins(0, 0)
        if self.settings.detail == NO_DETAIL:
            return margins
        if self.settings.token_strings().find_margins(self.ids[index], cython.address(margins)):
            return margins
        return Source.margins(self, index)

    def spelling(self, index: cython.Py_ssize_t) -> str:
        """The string of a token whose id does not tell it."""
        token = self.spellings_in(0).get(index - self.size)
        return token or self.settings.pipeline.model.id_to_token(self.ids[index]) or ""

    def spellings_in(self, number: cython.Py_ssize_t) -> dict[int, str]:
        """For one of its texts. The last token has the index -1, even after an early stop."""
        with cython.critical_section(self):
            if self.spellings is None:
                self.spellings = {}
        if number not in self.spellings:
            pipeline, matching = self.settings.pipeline, self.settings.matching
            text, seed = self.text_number(number), self.seed + number
            count = pipeline.count(text, matching, seed)
            found = pipeline.spellings(text, matching, seed)
            self.spellings[number] = {index - count: token for index, token in found.items()}
        return self.spellings[number]

    def text_number(self, number: cython.Py_ssize_t) -> str:
        return self.traced_text()

    def whole(self) -> Source:
        if self.cut < 0:
            return self
        source = text_source(self.settings, self.text, self.seed)
        source.set_ids(self.settings.pipeline.encode(self.text, self.settings.matching, self.seed))
        return source


class BatchSource(TextSource):
    """Several texts back to back, each with the next seed. A list of words is one.

    Unless other words are given, a token's word is the number of its text.
    """

    def set_starts(self, packed: Any) -> cython.int:
        """Takes the int64 edges of the texts in the ids of a batch that may have more."""
        self.packed_starts = packed
        self.starts = cython.cast(cython.pointer[int64_t], numbers(packed))
        self.count: cython.Py_ssize_t = len(packed) // 8 - 1
        return 0

    def start(self, number: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return self.starts[number] - self.starts[0]

    def need(self, details: cython.int) -> cython.int:
        if details == WITH_SPANS or self.settings.detail == NO_DETAIL:
            return TextSource.need(self, details)
        return self.keep_details(None, self.text_numbers()) if self.packed_words is None else 0

    def text_numbers(self) -> bytes:
        packed = new_numbers(self.size)
        words = numbers(packed)
        for number in range(self.count):
            for index in range(self.start(number), self.start(number + 1)):
                words[index] = number
        return packed

    def trace(self, details: cython.int) -> cython.int:
        settings = self.settings
        spans: Any = settings.pipeline.detail_batch(self.text, settings.matching, self.seed, False)[
            2
        ]
        if settings.detail == BYTE_OFFSETS:
            parts = [spans[8 * self.start(i) : 8 * self.start(i + 1)] for i in range(self.count)]
            spans = b"".join([in_bytes(parts[i], self.text[i]) for i in range(self.count)])
        return self.keep_details(spans, None)

    def spelling(self, index: cython.Py_ssize_t) -> str:
        low: cython.Py_ssize_t = 0
        high = self.count
        while high - low > 1:  # the last text that starts at or before the token
            middle = (low + high) // 2
            low, high = (middle, high) if self.start(middle) <= index else (low, middle)
        token = self.spellings_in(low).get(index - self.start(high))
        return token or self.settings.pipeline.model.id_to_token(self.ids[index]) or ""

    def text_number(self, number: cython.Py_ssize_t) -> str:
        return str(self.text[number])  # which also reads a scalar of Arrow
