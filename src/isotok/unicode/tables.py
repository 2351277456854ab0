"""Reads single tables from tables.bin, which scripts/generate_unicode_tables.py writes.

The file is a line with the index's size, the index (a line of "kind:name offset size" for each
table), and the tables. Numbers in tables are little-endian uint32.

    set     a CharSet's edges
    values  the starts of the ranges, then one byte for each range
    map     UTF-8 entries with NUL between them: a character, then the text that it maps to

Surrogates never occur in text, so sets and values treat them like their neighbour U+D7FF.
"""

import sys
from array import array
from collections.abc import Sequence
from functools import cache

from isotok.unicode.charset import CharSet

# Not pathlib, which takes longer to import than a small tokenizer takes to load.
PATH = __file__.rpartition("tables")[0] + "tables.bin"


def read_table(kind: str, name: str) -> bytes:
    """Raises KeyError if there is no such table."""
    with open(PATH, "rb") as file:  # noqa: PTH123
        index = file.read(int(file.readline()))
        key = f"\n{kind}:{name} ".encode()
        found = index.find(key)
        if found < 0:
            raise KeyError(f"no Unicode {kind} is named {name!r}")
        offset, size = index[found + len(key) : index.index(b"\n", found + 1)].split()
        file.seek(int(offset), 1)
        return file.read(int(size))


def _numbers(data: bytes) -> Sequence[int]:
    numbers = array("I", data)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def _entries(name: str) -> list[str]:
    return read_table("map", name).decode().split("\0")


@cache
def char_set(name: str) -> CharSet:
    """The characters that one of the reference's stages singles out.

    whitespace, numeric, punctuation   Strip and WhitespaceSplit; Digits; Punctuation and Bert
    bert_removed, bert_chinese         BertNormalizer's clean_text and handle_chinese_chars
    bert_accent                        what its strip_accents removes from decomposed text
    combining_mark                     StripAccents
    rust_word, rust_space              \\w and \\s for Whitespace and added tokens
    nmt_removed, nmt_space             Nmt

    Oniguruma's classes go by their spelling: \\s, [\\w], [[:alpha:]], \\p{lu} (in lower case).
    """
    return CharSet(_numbers(read_table("set", name)))


@cache
def char_map(name: str) -> dict[int, str]:
    """What "lowercase", "canonical" or "compatible" makes of each character that it changes.

    The last two are full decompositions, without the Hangul syllables. The dict is shared.
    """
    return {ord(entry[0]): entry[1:] for entry in _entries(name)}


@cache
def compositions() -> dict[tuple[int, int], int]:
    """The pairs that NFC composes, without Hangul. The dict is shared."""
    return {(ord(entry[1]), ord(entry[2])): ord(entry[0]) for entry in _entries("composed")}


@cache
def char_values(name: str) -> tuple[Sequence[int], bytes]:
    """The starts of ranges (from 0) and each range's value.

    combining_class  0 for starters and for characters that decompose, else the class's rank
    script           0 for what UnicodeScripts joins to any script, else a number for each script
    grapheme         0 Other, 1 CR, 2 LF, 3 Control, 4 Extend, 5 ZWJ, 6 Regional_Indicator,
                     7 Prepend, 8 SpacingMark, 9 L, 10 V, 11 T, 12 LV, 13 LVT,
                     14 Extended_Pictographic, 15 InCB=Consonant, 16 Extend with InCB=Linker,
                     17 Extend with InCB=None
    """
    data = read_table("values", name)
    split = len(data) // 5 * 4
    return _numbers(data[:split]), data[split:]
