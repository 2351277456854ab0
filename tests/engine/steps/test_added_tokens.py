"""Added tokens that overlap themselves and each other, so that most attempts fail midway."""

import random

import pytest
from differential import Pair, assert_same

FLAGS = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)


def spec_with(tokens):
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    added = [{"id": 0, "content": token, **FLAGS} for token in tokens]
    return {"model": model, "added_tokens": added}


@pytest.mark.parametrize("seed", range(150))
def test_the_leftmost_and_longest_wins(seed):
    rng = random.Random(seed)
    chars = rng.choice(["ab", "aaab", "aé中", "ab😀"])
    sizes = rng.choices([1, 2, 2, 3, 4, 6, 9, 15], k=rng.randint(1, 8))
    tokens = sorted({"".join(rng.choices(chars, k=size)) for size in sizes})
    parts = [*chars, "x", *(token[:end] for token in tokens for end in range(len(token) + 1))]
    texts = ["".join(rng.choices(parts, k=rng.randint(1, 30))) for _ in range(20)]
    assert_same(spec_with(tokens), Pair.fields, texts)


@pytest.mark.parametrize("others", [[], ["a"], ["aaa"]])
def test_a_long_token_that_keeps_almost_matching(others):
    texts = ["a" * 3001, "a" * 3001 + "b", "a" * 999 + "b"]
    assert_same(spec_with(["a" * 1000 + "b", *others]), Pair.fields, texts)
