# cython: infer_types=True
"""Finds matches with Oniguruma, for the patterns that have no automaton."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.backtracker import FreeRegion, NewRegion, RunRegex
from cython.cimports.isotok.engine.steps.matcher import Matcher, Search
from cython.cimports.isotok.engine.steps.text import Span
from cython.cimports.isotok.native.buffers import Buffer, out_of_memory, refuse
from cython.cimports.isotok.native.utf8 import is_continuation

from isotok.regex.oniguruma import Program, error_message


def give_up(code: cython.int) -> cython.int:
    with cython.gil:
        raise ValueError(f"a regex gave up on this text: {error_message(code)}")


class Backtracker(Matcher):
    def __init__(self, pattern: str) -> None:
        super().__init__(None)
        self.program = program = Program(pattern)
        self.regex, self.run = program.regex, program.search
        self.new_region, self.free_region = program.region_new, program.region_free

    def find(
        self, search: cython.pointer[Search], at: cython.size_t, scratch: Buffer
    ) -> cython.bint:
        data, size = search.data, search.size
        region = cython.cast(NewRegion, self.new_region)()
        if not region:
            out_of_memory()
        regex = cython.cast(cython.p_void, self.regex)
        code = cython.cast(RunRegex, self.run)(regex, data, size, at, region, 0)
        if code >= 0:
            search.found = Span(region.starts[0], region.ends[0])
        cython.cast(FreeRegion, self.free_region)(region)
        if code < -1:
            give_up(code)
        if code < 0:
            return False
        found = search.found
        if not at <= found.start <= found.end <= size:
            refuse(b"a regex gave a match that overlaps the one before it")
        for edge in range(2):
            place = found.end if edge else found.start
            if place < size and is_continuation(data[place]):
                refuse(b"a regex gave a match that holds only a part of a character")
        return True
