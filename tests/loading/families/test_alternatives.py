import random
import re

import zoo
from tokenizers import Regex
from tokenizers.pre_tokenizers import Split

from isotok.loading.families.alternatives import longest_of
from isotok.loading.formats.sentencepiece import USER_DEFINED, PieceFile
from isotok.regex import compile_regex


def assert_splits_as_the_flat_list(pieces, text):
    flat = "|".join(map(re.escape, sorted(pieces, key=len, reverse=True)))
    ours, theirs = (Split(Regex(pattern), "isolated") for pattern in (longest_of(pieces), flat))
    assert ours.pre_tokenize_str(text) == theirs.pre_tokenize_str(text), pieces


def test_random_pieces_split_as_their_flat_list():
    rng = random.Random(0)
    for _ in range(500):
        letters = rng.sample("ab:^-][&\\.|(?\n\t ▁😀", rng.randint(1, 5))
        pieces = ["".join(rng.choices(letters, k=rng.randint(1, 4))) for _ in range(12)]
        assert_splits_as_the_flat_list(pieces, "".join(rng.choices([*letters, "x"], k=60)))


def test_long_runs_are_not_nested_without_end():
    pieces = ["a" * length for length in range(1, 1500, 3)]
    assert_splits_as_the_flat_list(pieces, " ".join("a" * n for n in (3, 125, 126, 1400, 2000)))


def test_gemmas_pieces_get_an_automaton():
    pieces = PieceFile(zoo.read("native/sentencepiece/gemma3.model")).of_kind(USER_DEFINED)
    assert compile_regex(longest_of(pieces)) is not None
    assert_splits_as_the_flat_list(pieces, "".join(pieces[::7]) + "<unused6242><unused01>")
