import json
import re

import pytest
import zoo
from hypothesis import given, settings
from hypothesis import strategies as st
from matching import assert_well_formed, dfa_search, outcome, reference_outcome
from tokenizers import Regex
from unicode_tables.regex_classes import SPELLINGS

from isotok.regex import compile_regex

CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
LEAD = r"[^\r\n\p{L}\p{N}]?"
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
POPULAR = {
    "gpt2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    "tiktoken r50k": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$"
    r"|\s+(?!\S)|\s",
    "tiktoken cl100k": rf"'(?i:[sdmt]|ll|ve|re)|{LEAD}+\p{{L}}++|\p{{N}}{{1,3}}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    "tiktoken o200k": f"{LEAD}{UPPER}*{LOWER}+{CONTRACTION}?|{LEAD}{UPPER}+{LOWER}*{CONTRACTION}?"
    rf"|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{SPACES}",
    "qwen 3.5": rf"{CONTRACTION}|{LEAD}[\p{{L}}\p{{M}}]+|\p{{N}}"
    rf"| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+[\r\n]*|{SPACES}",
    "bloom": " ?[^(\\s|[.,!?…。，、।۔،])]+",
    "falcon": r"[\p{P}\$\+<=>\^~\|`]+",
    "deepseek words": r"\s?[A-Za-zµÀ-ÖØ-öø-ƺ𐐀-𐑏]+|\s?[!-/:-~！-／：-～‘-‟　-。]+"
    r"|\s+$|[一-龥ࠀ-一가-퟿]+",
    "superbpe": r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]{2,}[\r\n/]*| +(?!\S)",
    "seed": rf"(?:'[sS]|'[tT]|'[rR][eE])|{LEAD}\p{{L}}+| ?[^\s\p{{L}}\p{{N}}\r\n]+|{SPACES}",
    "phrases": rf"{CONTRACTION}|{LEAD}(?:\p{{L}}\p{{M}}*(?: \p{{L}}\p{{M}}*)*)+|\p{{N}}|{SPACES}",
    "chameleon": r"(IMGIMG)((A|B|C|D|E|F|G|H|I){1,4})Z|<sentinel:[0-9]+>|([\t\n]|    |  )",
    "spaces": " {2,}",
}
TEXT = (
    " I'LL we'ſ They'Re  12345 中文かなabcDEF\r\n\n  x!!/\n e\u0301 ▁ 😀\u200d ²½ 𐐀\x1c\x85\t\t"
    "    IMGIMGABZ <sentinel:12> a b c.\n\n  "
)


def assert_matches_reference(pattern, dfa, texts):
    for text in texts:
        assert outcome(dfa_search(dfa, text), text) == reference_outcome(pattern, text), text


@pytest.mark.parametrize("pattern", POPULAR.values(), ids=POPULAR)
def test_popular_patterns(pattern):
    dfa = compile_regex(pattern)
    assert_well_formed(dfa)
    assert_matches_reference(pattern, dfa, [TEXT, TEXT[::-1]])


def test_patterns_of_the_zoo():
    texts = [TEXT, *(zoo.documents(name)[0][:1500] for name in ("english", "code", "chinese"))]
    field = re.compile(rb'"Regex": ?("(?:[^"\\]|\\.)*")')
    files = (zoo.read(f"tokenizers/{name}/tokenizer.json") for name in zoo.NAMES)
    patterns = {json.loads(found) for file in files for found in field.findall(file)}
    assert len(patterns) > 10
    for pattern in patterns:
        dfa = compile_regex(pattern)
        if r"\1" in pattern:
            assert dfa is None
        else:
            assert_matches_reference(pattern, dfa, texts)


@pytest.mark.parametrize(
    ("pattern", "text", "matches"),
    [
        ("a|ab", "ab", ["a"]),
        ("a{1,3}+", "aaaaa", ["aaaaa"]),
        ("a{2}?b", "ab aab", ["b", "aab"]),
        ("a{2,2}?b", "ab aab", ["aab"]),
        ("a{,2}", "aaa", ["aa", "a"]),
        ("a{x}", "a{x}", ["a{x}"]),
        ("a++a|a", "aa", ["a", "a"]),
        ("(?>a{1,2})a", "aa aaa", ["aaa"]),
        ("<.+?>", "<a><b>", ["<a>", "<b>"]),
        ("^a|b$", "ab\nab\nba", ["a", "b", "a", "b"]),
        (r"\n^", "a\nb\n", ["\n"]),
        ("(?m)a.", "a\n", ["a\n"]),
        (r"\h+", "fg 9", ["f", "9"]),
        ("(?i:'s|k)", "'ſ\u212a", ["'ſ", "\u212a"]),
        ("(?i)(?<=k)a", "\u212aAka", ["A", "a"]),
        ("(?i)[^s]", "sſSt", ["t"]),
        (r"(?i)\p{Lu}", "aA", ["A"]),
        ("(?i)’s", "’S", ["’S"]),
        ("a(?i)b|c", "c aC", ["aC"]),
        (r"\s", "\x1c\x85", ["\x85"]),
        (r"\w", "²\u200d", ["²"]),
        (r"[\w]", "²a", ["a"]),
        (r"\b.", "a²-", ["a", "-"]),
        ("[]a-c-e]+", "]b-ed", ["]b-e"]),
        (r"[\p{L}&&[^\p{Han}]]+", "aé中", ["aé"]),
        (r"a(?=b|\z)", "ac ab a", ["a", "a"]),
    ],
)
def test_onigurumas_own_readings(pattern, text, matches):
    dfa = compile_regex(pattern)
    assert_matches_reference(pattern, dfa, [text])
    assert [text[start:end] for start, end in outcome(dfa_search(dfa, text), text)[0]] == matches


def test_every_named_class_in_every_position():
    for spelling in SPELLINGS:
        for pattern in (spelling, f"[^{spelling}]", spelling.replace(r"\p", r"\P")):
            assert_matches_reference(pattern, compile_regex(pattern), [TEXT])


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"(a)\1", "(?=ab)", "(?<=ab)", r"a\Z", "(?>ab|a)", "(?:a*)*", r"\p{Cherokee}", "(?x) a"),
        # Oniguruma's answers here are not those of plain backtracking over single characters.
        *("(?i)ss", "(?i)s(?:t)", "(?i)[ß]", "(?i)é", "a{3,1}", "(?:ab){1}+", "(?:a+?)*"),
        *(r"(?m)\b.*", "(?=b).*b", "[^[^[:^ascii:]]]", r"\xc3\xa9"),
        # Malformed.
        *(
            "(",
            ")",
            "[a",
            "[]",
            "[b-a]",
            r"[\w-a]",
            "*",
            "^*",
            "\\",
            "(?<!(a))",
            "(?<1>a)",
            "\ud800",
        ),
        # Too large.
        "(" * 2000 + ")" * 2000,
        "[" * 2000 + "a" + "]" * 2000,
        "(?:(?:a{999}b){999}c){999}",
        "[ab]*a[ab]{20}",
        "a{3000}",
        "|".join(map(chr, range(0x4E00, 0x4F2C))),
        r"[\p{L}\p{N}]" * 400,
    ],
    ids=lambda pattern: ascii(pattern[:20]),
)
def test_left_to_oniguruma(pattern):
    assert compile_regex(pattern) is None


ALPHABET = "aabbsAKé中 \n1²-ſ\u212a"
letters = st.sampled_from("aaabbbsAké中 \n1")
named = st.sampled_from(
    [
        r"\s",
        r"\S",
        r"\w",
        r"\W",
        r"\d",
        r"\h",
        r"\p{L}",
        r"\P{Lu}",
        r"\p{^Han}",
        r"\x61",
        r"\u00e9",
        r"\-",
    ]
)
brackets = st.recursive(
    letters | named | st.sampled_from(["a-s", "1-中", "[:upper:]", "[:^ascii:]"]),
    lambda inner: st.builds(
        lambda opener, joint, parts: f"{opener}{joint.join(parts)}]",
        st.sampled_from(["[", "[^"]),
        st.sampled_from(["", "", "&&"]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=4,
).map("[{}]".format)
singles = st.one_of(letters, letters, named, brackets, st.just("."))
looks = st.sampled_from([r"^", r"$", r"\A", r"\z", r"\b", r"\B", r"(?i)", r"(?m)"]) | st.builds(
    lambda kind, options: f"(?{kind}{'|'.join(options)})",
    st.sampled_from(["=", "!", "<=", "<!"]),
    st.lists(singles, min_size=1, max_size=2),
)
REPEATS = "? * + ?? *? +? ?+ *+ ++ {2} {2}? {,2} {2,} {1,2} {1,2}? {1,2}+"
repeats = st.sampled_from([""] * 8 + REPEATS.split())


def choices(atoms):
    chains = st.lists(
        st.builds(str.__add__, atoms, repeats) | atoms | looks, min_size=1, max_size=3
    )
    return st.lists(chains.map("".join), min_size=1, max_size=3).map("|".join)


def groups(body):
    return st.builds("({}{})".format, st.sampled_from(["", "?:", "?i:", "?m:", "?<n>"]), body)


patterns = choices(st.one_of(singles, singles, groups(choices(singles))))


def test_random_patterns():
    compiled = []

    @settings(max_examples=500)
    @given(patterns, st.randoms(use_true_random=True))
    def check(pattern, chance):
        if dfa := compile_regex(pattern):
            compiled.append(pattern)
            assert_well_formed(dfa)
            texts = ["".join(chance.choices(ALPHABET, k=size)) for size in (1, 3, 10, 100)]
            assert_matches_reference(pattern, dfa, texts)

    check()
    assert len(compiled) > 250


FRAGMENTS = [*"ab()[]{}|*+?^$.\\-&:,12<>=!'imxpu", "(?", "[^", "&&", "[:", ":]", r"\p{", "L}", "{1"]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join))
def test_garbage_is_refused_or_read_as_the_reference_reads_it(pattern):
    dfa = compile_regex(pattern)
    try:
        Regex(pattern)
    except Exception:
        assert dfa is None
    if dfa:
        assert_matches_reference(pattern, dfa, ["aab-" + pattern])
