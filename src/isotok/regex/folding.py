"""What a character or a class matches under (?i), where that is one character for another."""

from functools import cache

from isotok.regex.syntax import UnsupportedError
from isotok.unicode import CharSet, char_set

# Oniguruma lets these match the single characters ß, ẞ, ﬅ, ﬆ, ﬀ, ﬁ, ﬂ, ﬃ and ﬄ.
LIGATURES = ("ss", "st", "ff", "fi", "fl")

_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_THIRD_CASES = {"k": "\u212a", "s": "\u017f"}


def fold_char(char: str) -> CharSet:
    if not char.isascii() and char in _has_wider_folds():
        raise UnsupportedError("case folding beyond ASCII")
    return CharSet.of(_cases(char) if char.isascii() else char)


def fold_class(chars: CharSet) -> CharSet:
    if chars and chars.edges[-1] > 0x80 and chars & _has_wider_folds():
        raise UnsupportedError("case folding beyond ASCII")
    letters = (letter for letter in _ALPHABET if letter in chars or letter.upper() in chars)
    return chars | CharSet.of("".join(map(_cases, letters)))


def _cases(char: str) -> str:
    return char.lower() + char.upper() + _THIRD_CASES.get(char.lower(), "")


@cache
def _has_wider_folds() -> CharSet:
    """Cased characters, and the marks and modifiers in folds such as ǰ to j and a caron."""
    involved = CharSet.union(map(char_set, (r"\p{cased}", r"\p{mn}", r"\p{lm}")))
    return involved - CharSet.between(0, 0x7F)
