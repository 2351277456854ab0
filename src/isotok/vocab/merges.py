# cython: infer_types=True
"""A BPE's merges, read from either of their forms and kept in a tenth of a list's memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import cython
from cython.cimports.isotok.native.buffers import Buffer, append, refuse
from cython.cimports.isotok.native.strings import Slice, Strings, string_at
from cython.cimports.isotok.vocab.merges import Spelling
from cython.cimports.isotok.vocab.packing import string_buffers, strings_from
from cython.cimports.isotok.vocab.vocabulary import Vocabulary

from isotok import pickles
from isotok.errors import SpecError


class Merges:
    """Pairs of tokens in rank order, from `"a b"` strings or from `["a", "b"]` pairs."""

    def __init__(self, merges: Sequence[object] = ()) -> None:
        self.parts = Strings()
        self.spellings: Buffer | None = None
        self.source: Vocabulary | None = None
        self.derive: Callable[[], Merges] | None = None
        self.ranked_count = 0
        as_lines = len(merges) > 0 and isinstance(merges[0], str)
        index: cython.Py_ssize_t = 0
        try:
            for merge in merges:
                if isinstance(merge, str) != as_lines:
                    raise ValueError("merges must be all strings or all pairs of strings")
                if as_lines:
                    self.add_line(cython.cast(str, merge))
                else:
                    self.add_pair(merge)
                index += 1
        except (TypeError, ValueError) as error:
            raise SpecError(f"model.merges[{index}]", str(error)) from None

    def add_line(self, line: str) -> cython.int:
        if line.startswith("#version"):
            return 0
        space: cython.Py_ssize_t = line.find(" ")
        if space < 0 or line.find(" ", space + 1) >= 0:
            raise ValueError(f"expected two tokens with one space between them, not {line!r:.80}")
        self.parts.add(line, 0, space)
        return self.parts.add(line, space + 1, -1)

    def add_pair(self, pair: object) -> cython.int:
        if not isinstance(pair, (list, tuple)) or len(pair) != 2:
            raise ValueError(f"expected a pair of strings, not {pair!r:.80}")
        self.parts.add(pair[0], 0, -1)
        return self.parts.add(pair[1], 0, -1)

    def __len__(self) -> int:
        if (derive := self.derive) is not None:
            derived: Merges = derive()
            with cython.critical_section(self):
                if self.derive is not None:
                    self.spellings, self.derive = derived.spellings, None
        if self.spellings is None:
            return self.parts.count // 2
        return self.spellings.size // cython.sizeof(Spelling)

    def part(self, index: cython.size_t) -> Slice:
        """Each merge has its left part and then its right. `len` must have been called."""
        if self.spellings is None:
            return string_at(self.parts, index)
        spelling = cython.cast(cython.pointer[Spelling], self.spellings.data)[index // 2]
        strings = cython.cast(Vocabulary, self.source).strings
        return string_at(strings, spelling.right if index % 2 else spelling.left)

    def all_parts(self) -> Strings:
        count: cython.size_t = 2 * len(self)
        with cython.critical_section(self):
            parts = self.parts
        if parts.count < count:
            parts = Strings()
            for index in range(count):
                part = self.part(index)
                append(parts.bytes, part.data, part.size)
                if parts.bytes.size >> 30:
                    refuse(b"the merges of these tokens would hold more than 1 GiB of text")
                parts.close()
            with cython.critical_section(self):
                self.parts = parts
        return parts

    def __iter__(self) -> Iterator[tuple[str, str]]:
        text = self.all_parts()
        return iter([(text.text(i), text.text(i + 1)) for i in range(0, text.count, 2)])

    def buffers(self) -> tuple[bytes, bytes]:
        return string_buffers(self.all_parts())

    @staticmethod
    def from_buffers(text: bytes, ends: bytes) -> Merges:
        merges = Merges()
        merges.parts = strings_from(text, ends)
        if merges.parts.count % 2:
            raise ValueError("the last merge has only one token")
        return merges

    @staticmethod
    def _restore(*buffers: bytes) -> Merges:
        return Merges.from_buffers(*buffers)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Merges) and self.buffers() == other.buffers())

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(Merges, *self.buffers())

    def __repr__(self) -> str:
        return f"<{len(self)} merges>"
