# cython: infer_types=True
"""Extended grapheme clusters, by the rules of Unicode's annex 29."""

from __future__ import annotations

import cython
from cython.cimports.isotok.engine.steps.chars import CharTable, value_of
from cython.cimports.isotok.engine.steps.graphemes import (
    CONSONANT,
    CONTROL,
    CR,
    EXTEND,
    LF,
    LINKER,
    LV,
    LVT,
    NON_JOINING_EXTEND,
    OTHER,
    PICTOGRAPH,
    PREPEND,
    REGIONAL,
    SPACING_MARK,
    ZWJ,
    L,
    T,
    V,
)
from cython.cimports.isotok.native.simd import Bytes
from cython.cimports.isotok.native.utf8 import read_char


def is_extend(kind: cython.int) -> cython.bint:
    return kind in (EXTEND, LINKER, NON_JOINING_EXTEND)


def may_join(kind: cython.int) -> cython.bint:
    """False for kinds of which any two in a row are in different clusters."""
    return kind not in (OTHER, CONTROL, LV, LVT, PICTOGRAPH, CONSONANT)


def always_joins(before: cython.int, after: cython.int) -> cython.bint:
    if before in (CR, LF, CONTROL) or after in (CR, LF, CONTROL):
        return before == CR and after == LF
    return (
        is_extend(after)
        or after in (ZWJ, SPACING_MARK)
        or before == PREPEND
        or (before == L and after in (L, V, LV, LVT))
        or (before in (LV, V) and after in (V, T))
        or (before in (LVT, T) and after == T)
    )


def grapheme_end(
    kinds: CharTable, data: Bytes, at: cython.size_t, end: cython.size_t
) -> cython.size_t:
    """The end of the cluster that starts at `at`."""
    start = at
    before: cython.int = OTHER
    in_emoji: cython.bint = False  # after a pictograph and any Extend
    joins_emoji: cython.bint = False
    in_conjunct: cython.bint = False  # after a consonant and any joining Extend
    joins_consonant: cython.bint = False
    joins_flag: cython.bint = False
    while at < end:
        char = read_char(data + at)
        kind: cython.int = value_of(kinds, char.code)
        if at > start and not (
            always_joins(before, kind)
            or (kind == PICTOGRAPH and joins_emoji)
            or (kind == CONSONANT and joins_consonant)
            or (kind == REGIONAL and joins_flag)
        ):
            break
        joins_emoji = in_emoji and kind == ZWJ
        in_emoji = kind == PICTOGRAPH or (in_emoji and is_extend(kind))
        extends_conjunct = in_conjunct and kind in (EXTEND, ZWJ, LINKER)
        joins_consonant = extends_conjunct and (joins_consonant or kind == LINKER)
        in_conjunct = kind == CONSONANT or extends_conjunct
        joins_flag = kind == REGIONAL and not joins_flag
        before = kind
        at += char.width
    return at
