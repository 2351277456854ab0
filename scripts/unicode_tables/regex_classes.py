"""Oniguruma's named classes. A pattern that names any other is left to Oniguruma."""

from functools import partial

from tokenizers import Regex
from tokenizers.normalizers import Replace

from unicode_tables.probing import CODE_POINTS, EVERY_CHAR, SURROGATES

CATEGORIES = """
    L Letter  LC Cased_Letter  Lu Uppercase_Letter  Ll Lowercase_Letter  Lt Titlecase_Letter
    Lm Modifier_Letter  Lo Other_Letter  M Mark  Mn Nonspacing_Mark  Mc Spacing_Mark
    Me Enclosing_Mark  N Number  Nd Decimal_Number  Nl Letter_Number  No Other_Number
    P Punctuation  Pc Connector_Punctuation  Pd Dash_Punctuation  Ps Open_Punctuation
    Pe Close_Punctuation  Pi Initial_Punctuation  Pf Final_Punctuation  Po Other_Punctuation
    S Symbol  Sm Math_Symbol  Sc Currency_Symbol  Sk Modifier_Symbol  So Other_Symbol
    Z Separator  Zs Space_Separator  Zl Line_Separator  Zp Paragraph_Separator
    C Other  Cc Control  Cf Format  Cs Surrogate  Co Private_Use  Cn Unassigned
"""
SCRIPTS = """
    Arabic Armenian Bengali Bopomofo Common Cyrillic Devanagari Ethiopic Georgian Greek Gujarati
    Gurmukhi Han Hangul Hebrew Hiragana Inherited Kannada Katakana Khmer Lao Latin Malayalam
    Mongolian Myanmar Oriya Sinhala Tamil Telugu Thai Tibetan
"""
PROPERTIES = """
    Alphabetic Any Cased Emoji Emoji_Modifier Emoji_Presentation Extended_Pictographic Ideographic
    Lowercase Uppercase White_Space
"""
POSIX = "alnum alpha ascii blank cntrl digit graph lower print punct space upper xdigit"


def members(spelling: str) -> list[int]:
    # Each run of members becomes a mark that rising code points cannot spell.
    gaps = Replace(Regex(spelling + "+"), "ba").normalize_str(EVERY_CHAR).split("ba")
    edges = {0, CODE_POINTS}
    for gap in filter(None, gaps):
        end = ord(gap[-1]) + 1
        edges ^= {ord(gap[0]), SURROGATES.stop if end == SURROGATES.start else end}
    return sorted(edges)


def table_name(spelling: str) -> str:
    return spelling.lower().replace("_", "")


SPELLINGS = [
    *(r"\s", r"\d", r"\h", r"\w", r"[\w]"),
    *(f"[[:{name}:]]" for name in [*POSIX.split(), "word"]),
    *(f"\\p{{{name}}}" for name in f"{CATEGORIES} {SCRIPTS} {PROPERTIES} {POSIX}".split()),
]
SETS = {table_name(spelling): partial(members, spelling) for spelling in SPELLINGS}
