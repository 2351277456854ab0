# cython: infer_types=True
"""ByteLevel's map from each byte to a character. Only printable ASCII stands for itself."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.rewriter import (
    Edit,
    Rewriter,
    is_in_step,
    keep,
    substitute,
)
from cython.cimports.isotok.engine.steps.separation import Separation
from cython.cimports.isotok.engine.steps.stand_ins import Encoded
from cython.cimports.isotok.engine.steps.text import Span, Text, span_at
from cython.cimports.isotok.native.alphabet import stand_in
from cython.cimports.isotok.native.buffers import reserve
from cython.cimports.isotok.native.simd import Bytes, store32
from cython.cimports.isotok.native.utf8 import char_width, write_char
from cython.cimports.libc.stdint import uint8_t


class StandIns(Rewriter):
    def __init__(self) -> None:
        super().__init__(positional=True, always_edits=True)
        self.encoded: Encoded
        for byte in range(256):
            write_char(cython.cast(cython.pointer[uint8_t], self.encoded + byte), stand_in(byte))

    def rewrite(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        keep(text, edit, start)
        while start < end and not is_in_step(text, edit):
            width = char_width(text.data[start])
            text.scratch.size = 0
            image = reserve(text.scratch, 2 * width)
            size = self.spell(text.data + start, width, image)
            substitute(text, edit, start, start + width, image, size)
            start += width
            keep(text, edit, start)
        return self.write_rest(text, edit, start, end) if start < end else 0

    def spell(
        self, data: Bytes, size: cython.size_t, out: cython.pointer[uint8_t]
    ) -> cython.size_t:
        written: cython.size_t = 0
        for i in range(size):
            encoded = self.encoded[data[i]]
            store32(out + written, encoded)
            written += 1 + (encoded > 0xFF)
        return written

    def write_rest(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        """For a text that is in step: the stand-ins of a character all get its span."""
        out = reserve(text.new_bytes, 2 * (end - start))
        size = self.spell(text.data + start, end - start, out)
        text.new_bytes.size += size
        edit.read = edit.cursor = end
        if not text.tracking:
            return 0
        room = reserve(text.new_spans, size * cython.sizeof(Span))
        spans = cython.cast(cython.pointer[Span], room)
        text.new_spans.size += size * cython.sizeof(Span)
        while start < end:
            span, width = span_at(text, start), char_width(text.data[start])
            for i in range(8):
                spans[i] = span
            spans += 2 * width if self.encoded[text.data[start]] > 0xFF else 1
            start += width
        return 0

    def separation(self) -> Separation | None:
        return Separation()
