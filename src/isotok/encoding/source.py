# cython: infer_types=True
"""Where an encoding's tokens are kept: columns of packed uint32, which runs refer to."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.isotok.encoding.source import NO_WORD, numbers
from cython.cimports.isotok.encoding.trimming import Margins, margins_of
from cython.cimports.libc.stdint import uint32_t

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Details = Callable[[str], Any]


def new_numbers(count: cython.Py_ssize_t) -> bytes:
    """Room for `count` uint32, for the caller to fill."""
    if count >> 32 and count > sys.maxsize // 8:
        raise MemoryError
    return PyBytes_FromStringAndSize(cython.NULL, 4 * count)


def pack_numbers(values: Sequence[int | None]) -> bytes:
    items = tuple(values)
    packed = new_numbers(len(items))
    for i in range(len(items)):
        value = items[i]
        numbers(packed)[i] = NO_WORD if value is None else cython.cast(uint32_t, value)
    return packed


def pack_spans(offsets: Any) -> bytes:
    if type(offsets) is bytes:
        return offsets
    return pack_numbers([edge for span in offsets for edge in span])


def source_from_lists(
    ids: Sequence[int], tokens: Sequence[str], offsets: Sequence[Any], word_ids: Sequence[Any]
) -> Source:
    return Source(pack_numbers(ids), pack_spans(offsets), pack_numbers(word_ids), list(tokens))


def special_source(ids: Sequence[int], tokens: Sequence[str]) -> Source:
    """Tokens that come from no text."""
    return Source(pack_numbers(ids), bytes(8 * len(ids)), b"\xff" * (4 * len(ids)), list(tokens))


class Source:
    """Tokens given outright. Subclasses work out all but the ids when they are asked.

    Spans are a start and an end for each token. A source that `repeats` has one token, which
    stands for any number of them.
    """

    if TYPE_CHECKING:
        packed_ids: Any
        packed_spans: Any
        packed_words: Any
        repeats: bool

    def __init__(self, ids: bytes, spans: bytes, words: bytes, strings: list[str]) -> None:
        self.set_ids(ids)
        self.keep_details(spans, words)
        self.strings = strings

    def set_ids(self, packed: Any) -> cython.int:
        self.packed_ids = packed
        self.ids = numbers(packed)
        self.size: cython.Py_ssize_t = len(packed) // 4
        return 0

    def keep_details(self, spans: Any, words: Any) -> cython.int:
        """Either may be None. A column is stored only once, as another thread may be reading it."""
        if (spans is not None and len(spans) != 8 * self.size) or (
            words is not None and len(words) != 4 * self.size
        ):
            raise ValueError("an encoding's ids, offsets and word ids differ in number")
        with cython.critical_section(self):
            if self.packed_spans is None and spans is not None:
                self.packed_spans = spans
            if self.packed_words is None and words is not None:
                self.packed_words = words
        return 0

    def spans(self) -> cython.pointer[cython.const[uint32_t]]:
        return numbers(self.packed_spans)

    def words(self) -> cython.pointer[cython.const[uint32_t]]:
        return numbers(self.packed_words)

    def add_tokens(
        self, tokens: list[str], start: cython.Py_ssize_t, count: cython.Py_ssize_t
    ) -> cython.int:
        tokens += self.strings * count if self.repeats else self.strings[start : start + count]
        return 0

    def margins(self, index: cython.Py_ssize_t) -> Margins:
        """The white space at the ends of a token."""
        tokens: list[str] = []
        self.add_tokens(tokens, index, 1)
        return margins_of(tokens[0] if tokens else "")

    def whole(self) -> Source:
        """With the tokens that an early stop has left out."""
        return self


class LazySource(Source):
    def __init__(self, ids: bytes, details: Details) -> None:
        """`details` gives the list of "tokens", "offsets" or "word_ids". Offsets may be packed."""
        self.set_ids(ids)
        self.details = details

    def spans(self) -> cython.pointer[cython.const[uint32_t]]:
        if self.packed_spans is None:
            self.keep_details(pack_spans(self.details("offsets")), None)
        return numbers(self.packed_spans)

    def words(self) -> cython.pointer[cython.const[uint32_t]]:
        if self.packed_words is None:
            self.keep_details(None, pack_numbers(self.details("word_ids")))
        return numbers(self.packed_words)

    def add_tokens(
        self, tokens: list[str], start: cython.Py_ssize_t, count: cython.Py_ssize_t
    ) -> cython.int:
        if self.strings is None:
            strings = list(self.details("tokens"))
            with cython.critical_section(self):
                if self.strings is None:
                    self.strings = strings
        return Source.add_tokens(self, tokens, start, count)
