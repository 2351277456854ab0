"""Patterns in tiktoken's syntax give tiktoken's pieces, or are refused."""

import os
import random

import pytest
import tiktoken

import isotok
from isotok.loading.formats.rank_table import ranks_of
from isotok.loading.formats.ranks import ranked_spec
from isotok.loading.formats.split_patterns import oniguruma_pattern
from isotok.unicode import char_map

SEED = int(os.environ.get("ISOTOK_TEST_SEED", "0"))
SCALE = int(os.environ.get("ISOTOK_TEST_SCALE", "1"))
BYTES = {bytes([byte]): byte for byte in range(256)}


def assert_same(pattern, texts):
    """Each short part of a text is a token, so the ids show the pieces."""
    parts = {text[a:b].encode() for text in texts for b in range(len(text) + 1) for a in range(b)}
    ranks = BYTES | {part: rank for rank, part in enumerate(sorted(parts - BYTES.keys()), 256)}
    ours = isotok.Tokenizer(ranked_spec(ranks_of(ranks), oniguruma_pattern(pattern), {}))
    theirs = tiktoken.Encoding("t", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    for twin in (ours, isotok.Tokenizer.from_str(ours.to_str())):
        for text in texts:
            assert twin.encode(text).ids == theirs.encode(text), (pattern, text)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"'(?i)s|\p{L}+|[\s\S]", "it's the end"),
        (r"(?:a(?i)b|c)d|.", "aBdCdcD"),
        (r"[[:alpha:]]+|[[:punct:]]+|[[:^digit:]]", "été$+«٣1"),
        (r"\w+|.", "a²b\u200dc"),
        (r".\b|\<..", "a² b\u200dc de"),
        (r"(?i)ss|ß|k+|\p{Lu}+|.", "ßẞSſKk\u212aabǅ"),
        (r"(?m)^a+|b+$|(?s:c.)", "aa\naabb\nc\nbb"),
        (r"^a+|b+$", "aa\naabb\nbb\n"),
        (r"[a-z--aeiou]+|[\p{L}&&[^a-z]]+", "strengthÉé"),
        (r"a{1,2}+a|b{2}?c|d{,2}e|f{2}{3}|g{|.", "aaaaa cbbc dde ff{3}g{"),
        (r"\xe9\U000000e8\u{e7}\pL\PL\h+", "éèça 0aFg"),
        (r"(?P<run>.)\1*", "aabccc"),
        (r"[]a-]+|[--/]+|[a&b]+", "]a-./&b"),
    ],
)
def test_what_oniguruma_reads_differently(pattern, text):
    assert_same(pattern, [text])


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"a\Z", r"\Ga", r"a\Kb", r"\R", "(?x)a b", "(?U)a+", "[a~~b]", r"\p{Punct}"),
        *("(a*)*b", "(?:a+?)*b", "((?i)a)b", r"(a)+\1", "(?<=a+)b", "a{3,2}", "(a", "[a", "a)"),
        *("a*|b", "(" * 500),
    ],
)
def test_what_has_no_exact_counterpart_is_refused(pattern):
    with pytest.raises(ValueError, match=r"cannot be run as tiktoken runs it: .* at position"):
        oniguruma_pattern(pattern)


def test_every_character_folds_as_in_tiktoken():
    cased = {chr(code) for code in char_map("lowercase")} | set(
        "".join(char_map("lowercase").values())
    )
    cased |= {char for char in map(chr, range(0x10000)) if char.upper() != char}
    text = "".join(sorted(cased))
    # If two characters fold together in only one of the two, some class holds just one of them.
    for bit in range(len(text).bit_length()):
        for value in (0, 1):
            members = "".join(char for i, char in enumerate(text) if i >> bit & 1 == value)
            pattern = f"(?i)[{members}]"
            ours = isotok.Tokenizer(ranked_spec(ranks_of(BYTES), oniguruma_pattern(pattern), {}))
            theirs = tiktoken.Encoding(
                "t", pat_str=pattern, mergeable_ranks=BYTES, special_tokens={}
            )
            assert ours.decode(ours.encode(text).ids) == theirs.decode(theirs.encode(text))


ATOMS = r"""a a b s K é . \n \s \S \w \W \d \pL \p{Lu} \P{Ll} \p{^L} \xe9 \- { } ] - ^ $ \b \B
    \< \> \A \z (?i) (?-i) (?m) (?s) \1""".split()  # noqa: SIM905
MEMBERS = r"""a b s a-k K é - ] ^ & && -- \] \w \W \S \pL \P{Lu} [:alpha:] [:^lower:] [^a] [b\n]
    :""".split()  # noqa: SIM905
OPENERS = "( ( (?: (?: (?i: (?-i: (?s: (?m: (?> (?= (?! (?<= (?<!".split()  # noqa: SIM905
COUNTS = [""] * 14 + "? * + + {2} {1} {1,2} {,2} {2,} {0} {,}".split()  # noqa: SIM905


def random_pattern(rng, depth=0):
    def item():
        kind = rng.random()
        if kind < 0.2 and depth < 3:
            atom = f"{rng.choice(OPENERS)}{random_pattern(rng, depth + 1)})"
        elif kind < 0.4:
            atom = (
                f"[{rng.choice(['', '', '^'])}{''.join(rng.choices(MEMBERS, k=rng.randint(1, 4)))}]"
            )
        else:
            atom = rng.choice(ATOMS)
        count = rng.choice(COUNTS)
        return atom + count + rng.choice(["", "", "", "?", "+", "?+"]) * bool(count)

    chains = ("".join(item() for _ in range(rng.randint(1, 3))) for _ in range(rng.randint(1, 2)))
    return "|".join(chains)


def test_random_patterns():
    rng, compared = random.Random(SEED), 0
    for _ in range(500 * SCALE):
        pattern = random_pattern(rng) + rng.choice(["", r"|[\s\S]"])
        texts = ["".join(rng.choices("aaabbAsSſkKéÉ \n\n1²-]{&:", k=12)) for _ in range(4)]
        try:
            oniguruma_pattern(pattern)
            tiktoken.Encoding("t", pat_str=pattern, mergeable_ranks=BYTES, special_tokens={})
        except ValueError:
            continue
        assert_same(pattern, texts)
        compared += 1
    assert compared > 100 * SCALE
