"""Scripts, as UnicodeScripts sees them, and grapheme classes, as Precompiled does."""

import struct
from collections.abc import Sequence

from tokenizers.normalizers import Precompiled
from tokenizers.pre_tokenizers import UnicodeScripts

from unicode_tables.probing import EVERY_CHAR, normalize_each
from unicode_tables.stages import pieces

CR, LF, CONTROL, EXTEND, ZWJ, REGIONAL, PREPEND, SPACING_MARK = range(1, 9)
L, V, T, LV, LVT, PICTOGRAPH, CONSONANT, LINKER, PLAIN_EXTEND = range(9, 18)

ACUTE, JOINER, NUMBER_SIGN, COPYRIGHT, KA, VIRAMA = "\u0301\u200d\u0600\xa9\u0915\u094d"
JAMO_L, JAMO_V, JAMO_T = "\u1100\u1161\u11a8"


def scripts() -> dict[str, int]:
    splitter = UnicodeScripts()
    numbers = {}
    examples = []
    for run in pieces(splitter, EVERY_CHAR):
        alike = (e for e in examples if len(pieces(splitter, e + run[0])) == 1)
        example = next(alike, run[0])
        if example not in examples:
            examples.append(example)
        # With a foreign letter between them, only the run's characters of no script start no piece.
        foreign = "α" if len(pieces(splitter, "a" + example)) == 1 else "a"
        members = [piece[0] for piece in pieces(splitter, foreign.join(run))[::2]]
        numbers |= dict.fromkeys(members, examples.index(example) + 1)
    return numbers


def replacing(char: str) -> Precompiled:
    """A normalizer whose one rule replaces `char` with "!": a double-array trie of one path."""
    key = char.encode()
    units = [0] * 256 * (len(key) + 2)
    units[0] = 256 << 10
    for depth, byte in enumerate(key, 1):
        position = 256 * depth + byte
        units[position] = (position ^ 256 * (depth + 1)) << 10 | (depth == len(key)) << 8 | byte
    units[256 * (len(key) + 1)] = 1 << 31
    return Precompiled(struct.pack(f"<{len(units) + 1}I", 4 * len(units), *units) + b"!\0")


def swallowing(chars: Sequence[str], template: str, first: str) -> set[str]:
    """The characters that, put in the template, make `first` and the next one a whole grapheme.

    A grapheme under 6 bytes is replaced whole by the rule for its first character, so the text gets
    shorter exactly then.
    """
    texts = [template.replace("_", char) for char in chars]
    results = normalize_each(replacing(first), texts, separator="\x01")
    return {
        char
        for char, text, result in zip(chars, texts, results, strict=True)
        if len(result) == len(text) - 1
    }


def joining(chars: Sequence[str], before: str, last: str) -> set[str]:
    """The characters that, put in `before`, make `last` continue the grapheme."""
    texts = [before.replace("_", char) + last + ACUTE for char in chars]
    results = normalize_each(replacing(last), texts, separator="\x01")
    return {char for char, result in zip(chars, results, strict=True) if result.endswith(ACUTE)}


def graphemes() -> dict[str, int]:
    # CR and LF have a rule of their own. A flag's halves never fit in 5 bytes with anything else.
    values = {"\r": CR, "\n": LF} | dict.fromkeys(map(chr, range(0x1F1E6, 0x1F200)), REGIONAL)

    def assign(chars: set[str], value: int) -> None:
        for char in chars:
            values.setdefault(char, value)

    marks = sorted(swallowing(EVERY_CHAR, "a_", "a"))
    assign(joining(marks, COPYRIGHT + "_", COPYRIGHT), ZWJ)
    assign(joining(marks, KA + "_", KA), LINKER)
    assign(joining(marks, KA + VIRAMA + "_", KA), EXTEND)
    assign(joining(marks, COPYRIGHT + "_" + JOINER, COPYRIGHT), PLAIN_EXTEND)
    assign(set(marks), SPACING_MARK)

    rest = [char for char in EVERY_CHAR if char not in values]
    assign(swallowing(rest, "_" + ACUTE + ACUTE, ACUTE), CONTROL)
    assign(joining(rest, "_" + JOINER, COPYRIGHT), PICTOGRAPH)
    assign(joining(rest, "_" + VIRAMA, KA), CONSONANT)
    before_vowel = sorted(joining(rest, "_", JAMO_V))
    assign(joining(before_vowel, "_", "a"), PREPEND)
    assign(joining(before_vowel, "_", JAMO_L), L)
    assign(swallowing(before_vowel, NUMBER_SIGN + JAMO_V + "_", NUMBER_SIGN), LV)
    assign(set(before_vowel), V)
    before_final = sorted(joining(rest, "_", JAMO_T))
    assign(swallowing(before_final, NUMBER_SIGN + JAMO_T + "_", NUMBER_SIGN), LVT)
    assign(set(before_final), T)
    return values


VALUES = {"script": scripts, "grapheme": graphemes}
