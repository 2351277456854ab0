"""Case, decompositions, compositions and combining classes."""

from functools import cache
from itertools import pairwise

from tokenizers.normalizers import NFC, NFD, NFKD, Lowercase, Normalizer

from unicode_tables.probing import EVERY_CHAR, changes, normalize_each

HIGHEST_CLASS_MARK = "\u0345"
LOWEST_CLASS_MARK = "\u0334"


@cache
def decompositions(form: type[Normalizer]) -> dict[str, str]:
    return changes(form())


def without_hangul(mapping: dict[str, str]) -> dict[str, str]:
    return {char: text for char, text in mapping.items() if not "\uac00" <= char <= "\ud7a3"}


def composed_pairs() -> dict[str, str]:
    """NFC builds a composite from left to right, so its last step adds the last character."""
    compose = NFC().normalize_str
    return {
        char: compose(parts[:-1]) + parts[-1]
        for char, parts in without_hangul(decompositions(NFD)).items()
        if compose(parts) == char
    }


def combining_classes() -> dict[str, int]:
    decomposing = decompositions(NFD)
    # Only a starter keeps these two marks from changing places.
    texts = [HIGHEST_CLASS_MARK + c + LOWEST_CLASS_MARK for c in EVERY_CHAR if c not in decomposing]
    results = zip(texts, normalize_each(NFD(), texts), strict=True)
    reorder = NFD().normalize_str
    marks = reorder("".join(text[1] for text, result in results if text != result))
    ranks = {marks[0]: 1}
    for lower, mark in pairwise(marks):
        ranks[mark] = ranks[lower] + (reorder(mark + lower) != mark + lower)
    return ranks


MAPS = {
    "lowercase": lambda: changes(Lowercase()),
    "canonical": lambda: without_hangul(decompositions(NFD)),
    "compatible": lambda: without_hangul(decompositions(NFKD)),
    "composed": composed_pairs,
}
VALUES = {"combining_class": combining_classes}
