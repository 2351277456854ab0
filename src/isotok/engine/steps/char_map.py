# cython: infer_types=True
"""Normalizers that look at one character at a time."""

from __future__ import annotations

from collections.abc import Iterable

import cython
from cython.cimports.isotok.engine.steps.char_map import FIRST_IMAGE as FIRST_IMAGE
from cython.cimports.isotok.engine.steps.char_map import PAD as PAD
from cython.cimports.isotok.engine.steps.char_map import REMOVE as REMOVE
from cython.cimports.isotok.engine.steps.char_map import TO_SPACE as TO_SPACE
from cython.cimports.isotok.engine.steps.chars import CharTable, next_marked, value_of
from cython.cimports.isotok.engine.steps.rewriter import Edit, Rewriter, may_overwrite, substitute
from cython.cimports.isotok.engine.steps.separation import Separation
from cython.cimports.isotok.engine.steps.text import Text
from cython.cimports.isotok.native.kernel import AsciiTable, set_ascii
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import Strings, string_at
from cython.cimports.isotok.native.utf8 import read_char, write_char
from cython.cimports.libc.stdint import uint8_t, uint64_t


class CharMap(Rewriter):
    """Applies an action to ranges of characters, or replaces each by its image."""

    def __init__(
        self, ranges: Iterable[tuple[int, int, int]] = (), images: dict[int, str] | None = None
    ) -> None:
        super().__init__(positional=True, always_edits=True)
        self.images = Strings()
        actions = list(ranges)
        for code, image in (images or {}).items():
            actions.append((code, code + 1, FIRST_IMAGE + self.images.count))
            self.images.add(image, 0, -1)
        self.actions = CharTable(actions)
        # ASCII that becomes other ASCII, which has no action, is overwritten in bulk.
        self.flips: AsciiTable
        self.has_flips: cython.bint = False
        for code in range(0x80):
            image = " " if self.actions[chr(code)] == TO_SPACE else (images or {}).get(code, "")
            is_flip = len(image) == 1 and image.isascii() and not self.actions[image]
            set_ascii(cython.address(self.flips), code, code ^ ord(image) if is_flip else 0)
            self.has_flips |= is_flip

    def rewrite(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        room: uint64_t = 0
        made = cython.cast(cython.pointer[uint8_t], cython.address(room))
        if self.has_flips and may_overwrite(text):
            piece = cython.cast(cython.pointer[uint8_t], text.data) + start
            text.kernel.flip(cython.address(self.flips), piece, end - start)
        at = next_marked(self.actions, text.data, start, end)
        while at < end:
            char = read_char(text.data + at)
            action = value_of(self.actions, char.code)
            image: Bytes = made
            size: cython.size_t = 0
            if action >= FIRST_IMAGE:
                stored = string_at(self.images, action - FIRST_IMAGE)
                image, size = stored.data, stored.size
            elif action == TO_SPACE:
                size = write_char(made, 0x20)
            elif action == PAD:
                made[0] = made[char.width + 1] = 0x20
                size = write_char(made + 1, char.code) + 2
            substitute(text, edit, at, at + char.width, image, size)
            at = next_marked(self.actions, text.data, at + char.width, end)
        return 0

    def separation(self) -> Separation | None:
        return Separation()
