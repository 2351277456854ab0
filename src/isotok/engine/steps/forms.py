# cython: infer_types=True
"""NFC, NFD, NFKC and NFKD.

A character that is not `active` is a starter, is its own normal form and never combines with what
comes before it. Nothing reorders or composes across its start, so only each run of active
characters, with the one before it, is normalized.
"""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.chars import CharTable, next_marked, value_of
from cython.cimports.isotok.engine.steps.forms import (
    CHANGES,
    CLASS_BITS,
    COMBINES,
    LEAD_COUNT,
    LEADS,
    SYLLABLE_COUNT,
    SYLLABLES,
    TAIL_COUNT,
    TAILS,
    VOWEL_COUNT,
    VOWELS,
    ClassStarts,
    Component,
)
from cython.cimports.isotok.engine.steps.rewriter import Edit, Rewriter, emit, keep
from cython.cimports.isotok.engine.steps.separation import Separation
from cython.cimports.isotok.engine.steps.text import Text
from cython.cimports.isotok.native.buffers import Buffer, append, extend, reserve
from cython.cimports.isotok.native.strings import Strings, string_at
from cython.cimports.isotok.native.utf8 import previous_char, read_char
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset

from isotok.engine.steps.chars import ranges_of_points, ranges_of_starts
from isotok.unicode import char_map, char_values, compositions


def active_ranges(decompositions: dict[int, str], composes: bool) -> list[tuple[int, int, int]]:
    classes = ranges_of_starts(*char_values("combining_class"))
    flags = {code: value for start, end, value in classes if value for code in range(start, end)}
    stable = set()
    if composes:
        vowels, tails = range(VOWELS, VOWELS + VOWEL_COUNT), range(TAILS + 1, TAILS + TAIL_COUNT)
        for code in {second for _, second in compositions()}.union(vowels, tails):
            flags[code] = flags.get(code, 0) | COMBINES
        canonical = char_map("canonical")
        stable = {
            code
            for code in compositions().values()
            if decompositions[code] == canonical[code] and ord(canonical[code][0]) not in flags
        }
    for code in decompositions.keys() - stable:
        flags[code] = flags.get(code, 0) | CHANGES
    syllables = (SYLLABLES, SYLLABLES + SYLLABLE_COUNT, 0 if composes else CHANGES)
    return [*ranges_of_points(flags), syllables]


def sort_marks(
    marks: cython.pointer[Component], count: cython.size_t, room: cython.pointer[Component]
) -> None:
    """A counting sort, which is stable, and linear in a flood of marks."""
    lowest = highest = marks.combining_class
    for i in range(count):
        room[i], kind = marks[i], marks[i].combining_class
        lowest, highest = min(lowest, kind), max(highest, kind)
    starts = cython.declare(ClassStarts)
    memset(starts + lowest, 0, 4 * (highest - lowest + 2))
    for i in range(count):
        starts[room[i].combining_class + 1] += 1
    for kind in range(lowest, highest):
        starts[kind + 1] += starts[kind]
    for i in range(count):
        marks[starts[room[i].combining_class]] = room[i]
        starts[room[i].combining_class] += 1


def reorder(scratch: Buffer) -> cython.int:
    """Sorts each run of marks among the components by combining class."""
    components = cython.cast(cython.pointer[Component], scratch.data)
    count = scratch.size // cython.sizeof(Component)
    start: cython.size_t = 0
    is_sorted: cython.bint = True
    for at in range(count + 1):
        if at == count or not components[at].combining_class:
            if not is_sorted:
                reserve(scratch, (at - start) * cython.sizeof(Component))
                components = cython.cast(cython.pointer[Component], scratch.data)
                sort_marks(components + start, at - start, components + count)
            start, is_sorted = at + 1, True
        elif at > start and components[at].combining_class < components[at - 1].combining_class:
            is_sorted = False
    return 0


class UnicodeForm(Rewriter):
    def __init__(self, *, compatible: bool, composes: bool) -> None:
        super().__init__(positional=True, always_edits=True)
        decompositions = char_map("compatible" if compatible else "canonical")
        self.composes = composes
        self.active = CharTable(active_ranges(decompositions, composes))
        self.decompositions = Strings()
        for image in decompositions.values():
            self.decompositions.add(image, 0, -1)
        numbers = [(code, code + 1, number) for number, code in enumerate(decompositions, 1)]
        self.decomposition_numbers = CharTable(numbers)
        self.pairs = Buffer()
        if composes:
            entry: uint64_t
            for entry in sorted([a << 42 | b << 21 | c for (a, b), c in compositions().items()]):
                append(self.pairs, cython.address(entry), 8)

    def rewrite(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        at = next_marked(self.active, text.data, start, end)
        while at < end:
            first = previous_char(text.data, at) if self.composes and at > start else at
            last_class = 0
            is_normal: cython.bint = True  # marks in order that neither change nor combine
            while at < end:
                char = read_char(text.data + at)
                flags = value_of(self.active, char.code)
                if not flags:
                    break
                is_normal &= last_class <= flags <= CLASS_BITS
                last_class = flags
                at += char.width
            if not is_normal:
                self.normalize_run(text, edit, first, at)
            at = next_marked(self.active, text.data, at, end)
        return 0

    def normalize_run(
        self, text: Text, edit: Edit, start: cython.size_t, end: cython.size_t
    ) -> cython.int:
        text.scratch.size = 0
        at = start
        while at < end:
            char = read_char(text.data + at)
            self.decompose(text.scratch, char.code)
            at += char.width
        reorder(text.scratch)
        components = cython.cast(cython.pointer[Component], text.scratch.data)
        count = text.scratch.size // cython.sizeof(Component)
        if self.composes:
            count = self.recompose(components, count)
        at = start
        same: cython.size_t = 0
        while same < count and at < end and not components[same].change:
            char = read_char(text.data + at)
            if char.code != components[same].code:
                break
            at += char.width
            same += 1
        if same < count or at < end:
            keep(text, edit, at)
            edit.read = end
            for i in range(same, count):
                emit(text, edit, components[i].code, components[i].change)
        return 0

    def decompose(self, components: Buffer, code: uint32_t) -> cython.int:
        syllable: uint32_t = code - SYLLABLES
        if syllable < SYLLABLE_COUNT:
            self.add_component(components, LEADS + syllable // (VOWEL_COUNT * TAIL_COUNT), 0)
            self.add_component(components, VOWELS + syllable // TAIL_COUNT % VOWEL_COUNT, 1)
            if syllable % TAIL_COUNT:
                self.add_component(components, TAILS + syllable % TAIL_COUNT, 1)
            return 0
        number = value_of(self.decomposition_numbers, code)
        if not number:
            return self.add_component(components, code, 0)
        image = string_at(self.decompositions, number - 1)
        at: cython.size_t = 0
        while at < image.size:
            char = read_char(image.data + at)
            self.add_component(components, char.code, at > 0)
            at += char.width
        return 0

    def add_component(self, components: Buffer, code: uint32_t, change: cython.int) -> cython.int:
        component = cython.cast(
            cython.pointer[Component], extend(components, cython.sizeof(Component))
        )
        component[0] = Component(value_of(self.active, code) & CLASS_BITS, code, change)
        return 0

    def recompose(
        self, components: cython.pointer[Component], count: cython.size_t
    ) -> cython.size_t:
        starter: cython.pointer[Component] = cython.NULL
        kept: cython.size_t = 0
        for i in range(count):
            component = components[i]
            last = components + kept - 1
            if starter and (starter == last or last.combining_class < component.combining_class):
                code = self.composite(starter.code, component.code)
                if code:
                    starter.code = code
                    starter.change += component.change - 1
                    continue
            if not component.combining_class:
                starter = components + kept
            components[kept] = component
            kept += 1
        return kept

    def composite(self, first: uint32_t, second: uint32_t) -> uint32_t:
        """The character that two compose to, or zero."""
        if not value_of(self.active, second) & COMBINES:
            return 0
        lead: uint32_t = first - LEADS
        vowel: uint32_t = second - VOWELS
        if lead < LEAD_COUNT and vowel < VOWEL_COUNT:
            return SYLLABLES + (lead * VOWEL_COUNT + vowel) * TAIL_COUNT
        syllable: uint32_t = first - SYLLABLES
        tail: uint32_t = second - TAILS
        if syllable < SYLLABLE_COUNT and not syllable % TAIL_COUNT and 0 < tail < TAIL_COUNT:
            return first + tail
        key = cython.cast(uint64_t, first) << 21 | second
        pairs = cython.cast(cython.pointer[uint64_t], self.pairs.data)
        low: cython.size_t = 0
        count: cython.size_t = self.pairs.size // 8
        while count > 1:
            low += count // 2 if pairs[low + count // 2] >> 21 <= key else 0
            count -= count // 2
        return pairs[low] & 0x1FFFFF if pairs[low] >> 21 == key else 0

    def separation(self) -> Separation | None:
        return Separation(not_after=self.active)
