"""Predicts from each table what the reference does with every code point."""

import random
import re
from collections import defaultdict
from functools import cache
from itertools import groupby, pairwise, product

import pytest
from tokenizers import Regex, normalizers, pre_tokenizers
from unicode_tables.probing import EVERY_CHAR
from unicode_tables.regex_classes import SPELLINGS, table_name
from unicode_tables.segmentation import graphemes, replacing
from unicode_tables.stages import bert, pieces

from isotok.unicode import char_map, char_set, char_values, compositions

WITHOUT_HANGUL = re.sub("[\uac00-\ud7a3]", "", EVERY_CHAR)


def between(start, end):
    return EVERY_CHAR[start - 2048 * (start > 0xD800) : end - 2048 * (end > 0xD800)]


def runs(chars):
    """EVERY_CHAR in runs: non-members at even places, members at odd ones."""
    return [between(*span) for span in pairwise([0, *chars.edges, 0x110000])]


def members(name):
    return "".join(runs(char_set(name))[1::2])


def turning(name, template):
    return {ord(char): template.replace("_", char) for char in members(name)}


@cache
def values(name):
    """The values that are not 0."""
    starts, data = char_values(name)
    ranges = zip(pairwise([*starts, 0x110000]), data, strict=True)
    return {char: value for span, value in ranges if value for char in between(*span)}


def assert_same(actual, expected):
    # Pytest would take minutes to print the difference of a million characters.
    if actual != expected:
        pairs = zip(actual, expected, strict=False)
        first = next((pair for pair in pairs if pair[0] != pair[1]), "their lengths")
        pytest.fail(f"the first difference is {first!a:.200}")


def reordered(text):
    rank = values("combining_class").get
    marks = "".join(values("combining_class"))
    return re.sub(f"[{marks}]{{2,}}", lambda run: "".join(sorted(run[0], key=rank)), text)


@pytest.mark.parametrize(
    ("normalizer", "mapping"),
    [
        (normalizers.Lowercase(), lambda: char_map("lowercase")),
        (normalizers.StripAccents(), lambda: turning("combining_mark", "")),
        (normalizers.Nmt(), lambda: turning("nmt_space", " ") | turning("nmt_removed", "")),
        (bert(clean_text=True), lambda: turning("whitespace", " ") | turning("bert_removed", "")),
        (bert(handle_chinese_chars=True), lambda: turning("bert_chinese", " _ ")),
    ],
    ids=["lowercase", "strip_accents", "nmt", "clean_text", "chinese"],
)
def test_maps_of_single_characters(normalizer, mapping):
    assert_same(EVERY_CHAR.translate(mapping()), normalizer.normalize_str(EVERY_CHAR))


@pytest.mark.parametrize(
    ("name", "form"), [("canonical", normalizers.NFD), ("compatible", normalizers.NFKD)]
)
def test_decompositions(name, form):
    expected = form().normalize_str(WITHOUT_HANGUL)
    assert_same(reordered(WITHOUT_HANGUL.translate(char_map(name))), expected)


def test_bert_accents():
    stripped = normalizers.NFD().normalize_str(EVERY_CHAR).translate(turning("bert_accent", ""))
    assert_same(stripped, bert(strip_accents=True).normalize_str(EVERY_CHAR))


def test_combining_classes():
    undecomposed = WITHOUT_HANGUL.translate(dict.fromkeys(char_map("canonical")))
    marks = "".join(values("combining_class"))
    # Each character between marks of a low class, then all marks in both orders.
    text = "\u0334".join(undecomposed) + marks + marks[::-1]
    assert_same(reordered(text), normalizers.NFD().normalize_str(text))
    text = "\u0345".join(undecomposed)
    assert_same(reordered(text), normalizers.NFD().normalize_str(text))


def test_compositions():
    compose = normalizers.NFC().normalize_str
    for (first, second), composite in compositions().items():
        assert compose(chr(first) + chr(second)) == chr(composite)
    stable = [code for code, parts in char_map("canonical").items() if compose(parts) == chr(code)]
    assert sorted(compositions().values()) == stable


@pytest.mark.parametrize(
    ("name", "splitter", "kept"),
    [
        ("whitespace", pre_tokenizers.WhitespaceSplit(), slice(None, None, 2)),
        ("punctuation", pre_tokenizers.Punctuation("removed"), slice(None, None, 2)),
        ("numeric", pre_tokenizers.Digits(individual_digits=False), slice(None)),
    ],
)
def test_sets_that_split(name, splitter, kept):
    assert_same(runs(char_set(name))[kept], pieces(splitter, EVERY_CHAR))


def test_rust_word_and_space():
    words = char_set("rust_word")
    others = ~words - char_set("rust_space")
    expected = pieces(pre_tokenizers.Whitespace(), EVERY_CHAR)
    assert_same(sorted(runs(words)[1::2] + runs(others)[1::2]), expected)
    assert "a" in words


def test_scripts():
    script = values("script").get
    examples = {value: char for char, value in values("script").items()}.values()
    pairs = "".join(map("".join, product(examples, repeat=2)))
    text = EVERY_CHAR + pairs + "".join(random.Random(0).sample(list(values("script")), 50_000))
    by_script = groupby((i for i, c in enumerate(text) if script(c)), lambda i: script(text[i]))
    starts = [next(indices) for _, indices in by_script]
    expected = pieces(pre_tokenizers.UnicodeScripts(), text)
    assert_same([text[start:end] for start, end in pairwise([*starts, None])], expected)
    # A character of no script must not pass for one of its neighbour's.
    text = "".join(char for char in EVERY_CHAR if not script(char))
    assert pieces(pre_tokenizers.UnicodeScripts(), text) == []
    text = "".join(sorted(values("script"), key=script))
    foreign = pieces(
        pre_tokenizers.UnicodeScripts(), "\u1681".join(re.sub("[\u1680-\u169f]", "", text))
    )
    assert max(map(len, foreign)) == 1


def test_grapheme_classes_of_every_code_point():
    assert_same(sorted(values("grapheme").items()), sorted(graphemes().items()))


# Annex 29's extended clusters, over one letter for each value of the table.
GRAPHEME_LETTERS = "ornceZRpsLVTvtXCkx"
CLUSTER = re.compile(
    "rn|[rnc]|p*(?:L*(?:V+|vV*|t)T*|L+|T+|RR|X(?:[ekx]*ZX)*|C(?:[eZ]*k[ekZ]*C)+|[^rnc])[ekxZs]*"
)


def test_grapheme_classes_predict_clusters():
    chance = random.Random(0)
    by_value = defaultdict(list, {0: list("aé中\U00010000")})
    for char, value in values("grapheme").items():
        by_value[value].append(char)
    shortest = [min(set(chars) - {"\0"}) for chars in by_value.values()]
    letters = {ord(c): GRAPHEME_LETTERS[value] for value in by_value for c in by_value[value]}
    pool = shortest * 20 + [chance.choice(chars) for chars in by_value.values() for _ in range(5)]
    text = "".join(chance.choices(pool + list("\u0301\u094d\u200d") * 80, k=60_000))
    clusters = [text[slice(*match.span())] for match in CLUSTER.finditer(text.translate(letters))]
    for char in shortest:
        expected = "".join(
            "!" if part[0] == char and len(part.encode()) < 6 else part.replace(char, "!")
            for part in clusters
        )
        assert_same(expected, replacing(char).normalize_str(text))


def without(pattern, text):
    return normalizers.Replace(Regex(pattern), "").normalize_str(text)


def test_word_class_outside_brackets():
    assert_same(members(r"\w"), without(r"\W+", EVERY_CHAR))


def test_regex_classes():
    """Characters that the same tables hold are tried together, on all those classes at once."""
    spellings = [spelling for spelling in SPELLINGS if spelling != r"\w"]
    flips = defaultdict(set, {0: set(), 0x110000: set()})
    for spelling in spellings:
        for edge in char_set(table_name(spelling)).edges:
            flips[edge].add(spelling)
    groups = defaultdict(str)
    holders = frozenset()
    for start, end in pairwise(sorted(flips)):
        holders ^= flips[start]
        groups[holders] += between(start, end)
    assert sum(map(len, groups.values())) == len(EVERY_CHAR)
    for holders, text in groups.items():
        others = "".join(spelling for spelling in spellings if spelling not in holders)
        assert_same(without(f"(?:(?![{others}])[{'&&'.join(holders)}])+", text), "")


def test_unknown_name():
    with pytest.raises(KeyError, match="no Unicode set is named 'lowercase'"):
        char_set("lowercase")
