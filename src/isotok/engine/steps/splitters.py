# cython: infer_types=True
"""The pre-tokenizers that are not a pattern and a behaviour."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.chars import CharTable, value_of
from cython.cimports.isotok.engine.steps.step import Splitter
from cython.cimports.isotok.engine.steps.text import Text, add_piece
from cython.cimports.isotok.native.buffers import refuse
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.utf8 import char_width, read_char

from isotok.engine.steps.chars import ranges_of_starts
from isotok.unicode import char_values


class UnicodeScripts(Splitter):
    """Cuts where the script changes. Characters of no script at the start are dropped."""

    def __init__(self) -> None:
        self.scripts = CharTable(ranges_of_starts(*char_values("script")))

    def split(self, text: Text, start: cython.size_t, end: cython.size_t) -> cython.int:
        current = 0
        at, start = start, end
        while at < end:
            char = read_char(text.data + at)
            script = value_of(self.scripts, char.code)
            if script and script != current:
                add_piece(text, start, at, NO_TOKEN)
                start, current = at, script
            at += char.width
        return add_piece(text, start, end, NO_TOKEN)


class FixedLength(Splitter):
    def __init__(self, length: int) -> None:
        self.length = length

    def split(self, text: Text, start: cython.size_t, end: cython.size_t) -> cython.int:
        if not self.length:
            refuse(b"FixedLength cannot split a text into pieces of length 0")
        while start < end:
            at, count = start, self.length
            while count and at < end:
                at += char_width(text.data[at])
                count -= 1
            add_piece(text, start, at, NO_TOKEN)
            start = at
        return 0
