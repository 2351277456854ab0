# cython: infer_types=True
"""A text on its way through the steps: UTF-8, the pieces it is split into, and where it came from.

A step writes the `new_` buffers and swaps them in. With `tracking` on, the first rewrite makes the
text `aligned`: from then on `spans` gives each byte's place in the input. A text that `continues`
is a later part of a long one, so its start is not a start. It `is_writable` while its bytes are
its own and no two pieces overlap.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.text import NEXT_TEXT, Piece, Span
from cython.cimports.isotok.native.buffers import Buffer, extend, refuse
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.kernel import kernel
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import Units, append_utf8, refuse_surrogate, units_in


def check_size(size: cython.size_t) -> cython.int:
    if size >> 31:
        refuse(b"the text has over 2 GiB of UTF-8 that cannot be encoded in parts")
    return 0


class Text:
    def __init__(self) -> None:
        self.bytes, self.spans, self.pieces = Buffer(), Buffer(), Buffer()
        self.new_bytes, self.new_spans, self.new_pieces = Buffer(), Buffer(), Buffer()
        self.scratch = Buffer()
        self.kernel = kernel()
        self.matching = 0
        self.aligned: cython.bint = False
        self.continues: cython.bint = False
        self.piece: cython.pointer[Piece] = cython.NULL

    def load(self, units: Units, tracking: cython.bint) -> cython.bint:
        """Starts over with a copy of the input. Returns False if it has a surrogate."""
        check_size(units.count)
        self.bytes.size = 0
        is_valid = append_utf8(self.kernel, self.bytes, units)
        check_size(self.bytes.size)
        self.view(self.bytes.data, self.bytes.size, tracking)
        self.is_writable = True
        return is_valid

    def join(self, units: Units) -> cython.bint:
        """Adds another text to a loaded one, behind an added token with the id NEXT_TEXT."""
        extend(self.bytes, 1)[0] = 0
        start = self.bytes.size
        is_valid = append_utf8(self.kernel, self.bytes, units)
        self.data, self.size = self.bytes.data, self.bytes.size
        room = extend(self.pieces, (2 if self.size > start else 1) * cython.sizeof(Piece))
        pieces = cython.cast(cython.pointer[Piece], room)
        pieces[0] = Piece(start - 1, start, NEXT_TEXT, 0, Span(start - 1, start))
        pieces[1] = Piece(start, self.size, NO_TOKEN, 0, Span(start, self.size))
        return is_valid

    def load_str(self, text: object, tracking: cython.bint) -> cython.int:
        if not self.load(units_in(text, 0, -1), tracking):
            refuse_surrogate(text)
        return 0

    def view(self, data: Bytes, size: cython.size_t, tracking: cython.bint) -> cython.int:
        """Starts over with UTF-8 that lies in another Buffer."""
        self.data, self.size, self.tracking = data, size, tracking
        self.aligned = self.continues = self.is_writable = False
        self.pieces.size = 0
        if size:
            piece = cython.cast(cython.pointer[Piece], extend(self.pieces, cython.sizeof(Piece)))
            piece[0] = Piece(0, size, NO_TOKEN, 0, Span(0, size))
        return 0
