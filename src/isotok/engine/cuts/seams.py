# cython: infer_types=True
"""Finds places where a long text can be divided, for threads and for stopping early.

A seam is tried on the characters around it. Each of the first steps must separate there. The
context on each side is then narrowed to where the step also separates, so that what it makes of
that context is what it makes of it in the whole text, and handed to the next step. In the end the
two characters that meet must have a safe cut between them.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.cuts.cutter import Cutter, has_cut
from cython.cimports.isotok.engine.cuts.seams import CONTEXT as CONTEXT
from cython.cimports.isotok.engine.cuts.seams import REACH, SECTION, TRIES, Range
from cython.cimports.isotok.engine.steps.separation import Separation, separates
from cython.cimports.isotok.engine.steps.step import Chain, Step
from cython.cimports.isotok.engine.steps.text import Text, piece_count, pieces_of
from cython.cimports.isotok.native.buffers import Buffer, append
from cython.cimports.isotok.native.ids import NO_TOKEN
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.strings import UTF8, Units, append_utf8, units_between
from cython.cimports.isotok.native.utf8 import (
    char_width,
    is_continuation,
    previous_char,
    read_char,
)
from cython.cimports.isotok.native.validation import is_utf8
from cython.cimports.isotok.results.lists import list_items
from cython.cimports.libc.stdint import uint32_t


class SeamScratch:
    """One thread's memory for finding seams."""

    def __init__(self) -> None:
        self.text = Text()
        self.nearby, self.left, self.right = Buffer(), Buffer(), Buffer()


def load_nearby(scratch: SeamScratch, text: Units, at: cython.size_t) -> cython.Py_ssize_t:
    """Copies the text from a little before `at` as UTF-8. Returns where that starts, or -1 if it
    is not valid, which the encoder will report."""
    start: cython.size_t = min(at - min(at, CONTEXT), text.count)
    end: cython.size_t = min(at + REACH, text.count)
    scratch.nearby.size = 0
    if text.kind == UTF8:
        data = cython.cast(Bytes, text.data)
        while start < end and is_continuation(data[start]):
            start += 1
        while start < end < text.count and is_continuation(data[end]):
            end -= 1
        if not is_utf8(data + start, end - start):
            return -1
    is_valid = append_utf8(scratch.text.kernel, scratch.nearby, units_between(text, start, end))
    return cython.cast(cython.Py_ssize_t, start) if is_valid else -1


def last_char(side: Buffer) -> uint32_t:
    return read_char(side.data + previous_char(side.data, side.size)).code


def trusted_part(separation: Separation, side: Buffer, is_left: cython.bint) -> Range:
    """From the seam to the farthest place where the step separates. Empty if there is none."""
    part = Range(0, 0)
    before = read_char(side.data)
    at: cython.size_t = before.width
    while at < side.size:
        after = read_char(side.data + at)
        if separates(separation, before.code, after.code):
            if is_left:
                return Range(at, side.size)
            part.end = at
        before = after
        at += after.width
    return part


def pass_through(
    step: Step, separation: Separation, text: Text, side: Buffer, is_left: cython.bint
) -> cython.bint:
    """Replaces one side's context by what the step makes of it, if that is one piece of text."""
    part = trusted_part(separation, side, is_left)
    text.load(Units(side.data + part.start, part.end - part.start, UTF8), False)
    text.continues = True
    step.apply(text)
    piece = pieces_of(text)
    if piece_count(text) != 1 or piece.token != NO_TOKEN:
        return False
    side.size = 0
    append(side, text.data + piece.start, piece.end - piece.start)
    return True


def keeps_seam(step: Step, separation: Separation, scratch: SeamScratch) -> cython.bint:
    """Whether the step separates the two sides, and both can be taken through it."""
    return (
        separates(separation, last_char(scratch.left), read_char(scratch.right.data).code)
        and pass_through(step, separation, scratch.text, scratch.left, True)
        and pass_through(step, separation, scratch.text, scratch.right, False)
    )


class Seams:
    """A text is a str's storage, or UTF-8 that need not be valid. Places count its units."""

    def __init__(self, first_steps: Chain, cutter: Cutter, are_allowed: bool) -> None:
        self.steps, self.cutter = first_steps, cutter
        self.separations = tuple([step.separation() for step in first_steps.steps])
        self.separation_items = list_items(self.separations)
        self.are_possible = are_allowed and cutter.has_cuts and None not in self.separations

    def section_count(self, size: cython.size_t) -> cython.size_t:
        return max(size // SECTION, 1) if self.are_possible else 1

    def find_section(
        self,
        scratch: SeamScratch,
        text: Units,
        number: cython.size_t,
        matching: cython.int,
        section: cython.pointer[Range],
    ) -> cython.int:
        """Each thread can work this out for itself. A section starts at the seam that is found at
        its number times SECTION; if there is none it is empty, and the one before it longer."""
        start: cython.size_t = self.find(scratch, text, number * SECTION, matching) if number else 0
        section[0] = Range(start, start)
        if start or not number:
            section.end = text.count
            for later in range(number + 1, self.section_count(text.count)):
                if end := self.find(scratch, text, later * SECTION, matching):
                    section.end = end
                    break
        return 0

    def find(
        self, scratch: SeamScratch, text: Units, at: cython.size_t, matching: cython.int
    ) -> cython.Py_ssize_t:
        """A seam at or soon after `at`, or zero."""
        start = load_nearby(scratch, text, at) if self.are_possible else -1
        if start < 0 or not scratch.nearby.size:
            return 0
        data, before = scratch.nearby.data, read_char(scratch.nearby.data)
        place: cython.size_t = 0
        unit: cython.size_t = start
        tries: cython.size_t = 0
        while place + before.width < scratch.nearby.size and tries < TRIES:
            place += before.width
            unit += before.width if text.kind == UTF8 else 1
            after = read_char(data + place)
            if unit >= at and has_cut(self.cutter, before.code, after.code):
                if self.is_seam(scratch, place, matching):
                    return unit
                tries += 1
            before = after
        return 0

    def is_seam(
        self, scratch: SeamScratch, place: cython.size_t, matching: cython.int
    ) -> cython.bint:
        """For a place in the nearby text."""
        data, start, end = scratch.nearby.data, place, place
        for _ in range(CONTEXT):
            start = previous_char(data, start) if start else 0
            end += char_width(data[end]) if end < scratch.nearby.size else 0
        scratch.left.size = scratch.right.size = 0
        append(scratch.left, data + start, place - start)
        append(scratch.right, data + place, end - place)
        scratch.text.matching = matching
        for i in range(self.steps.count):
            step, separation = self.steps.items[i], self.separation_items[i]
            if not keeps_seam(
                cython.cast(Step, step), cython.cast(Separation, separation), scratch
            ):
                return False
        return has_cut(self.cutter, last_char(scratch.left), read_char(scratch.right.data).code)
