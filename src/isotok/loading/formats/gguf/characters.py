"""Characters as llama.cpp classes them: by Unicode 15.1, where the reference has 16.0."""

import re
from functools import cache

from isotok.spec import normalizers
from isotok.unicode import CharSet, char_map, char_set

_NEW_IN_16 = """
    897 1B4E-1B4F 1B7F 1C89-1C8A 2427-2429 31E4-31E5 A7CB-A7CD A7DA-A7DC 105C0-105F3 10D40-10D65
    10D69-10D85 10D8E-10D8F 10EC2-10EC4 10EFC 11380-11389 1138B 1138E 11390-113B5 113B7-113C0 113C2
    113C5 113C7-113CA 113CC-113D5 113D7-113D8 113E1-113E2 116D0-116E3 11BC0-11BE1 11BF0-11BF9 11F5A
    13460-143FA 16100-16139 16D40-16D79 18CFF 1CC00-1CCF9 1CD00-1CEB3 1E5D0-1E5FA 1E5FF 1F8B2-1F8BB
    1F8C0-1F8C1 1FA89 1FA8F 1FABE 1FAC6 1FADC 1FADF 1FAE9 1FBCB-1FBEF
"""
_FIRST_SYLLABLE, _FIRST_CONSONANT, _CONSONANTS, _SYLLABLES_EACH = 0xAC00, 0x1100, 19, 588


@cache
def _too_new() -> CharSet:
    ranges = [item.split("-") for item in _NEW_IN_16.split()]
    return CharSet(edge for ends in ranges for edge in (int(ends[0], 16), int(ends[-1], 16) + 1))


def _ranges(chars: CharSet) -> list[str]:
    """Each as its first and its last character."""
    return [chr(a) + chr(b - 1) for a, b in zip(chars.edges[::2], chars.edges[1::2], strict=True)]


@cache
def _category(name: str) -> str:
    new = _ranges(_too_new() & char_set(f"\\p{{{name.lower()}}}"))
    members = "".join(["-".join(dict.fromkeys(ends)) for ends in new])
    return f"[\\p{{{name}}}&&[^{members}]]"


def with_old_categories(pattern: str) -> str:
    return re.sub(r"\\p\{(.)\}", lambda found: _category(found[1]), pattern)


def bert_normalizer(lowercase: bool, strip_accents: bool) -> normalizers.CharacterMap:
    """To strip accents, llama.cpp keeps the first character of each decomposition, Hangul's too."""
    known = ~(char_set(r"\p{cn}") | _too_new() | CharSet.between(0xD800, 0xDFFF))
    removed = (char_set(r"\p{c}") - char_set(r"\s")) | CharSet.of("\ufffd")
    images: dict[int, str] = {}
    entries = []
    if strip_accents:
        removed |= char_set(r"\p{m}")
        images = {code: text[0] for code, text in char_map("canonical").items()}
        for number in range(_CONSONANTS):
            first = _FIRST_SYLLABLE + number * _SYLLABLES_EACH
            entries.append(f"{first:c}{first + _SYLLABLES_EACH - 1:c}{_FIRST_CONSONANT + number:c}")
    if lowercase:
        lower = {code: text[0] for code, text in char_map("lowercase").items()}
        images = lower | {code: lower.get(ord(char), char) for code, char in images.items()}
    kept = known - removed
    entries += [f"{code:c}{code:c}{image}" for code, image in images.items() if code in kept]
    return normalizers.CharacterMap((*entries, *_ranges(removed & known)))
