"""Added tokens that overlap themselves and each other, so that most attempts fail midway."""

import json
import random

import pytest
import tokenizers
from differential import Pair, assert_same
from generate import seeds

import isotok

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


def test_tokens_that_are_added_one_at_a_time():
    """Each step starts from the last one's keys, and is indexed only when a text needs that."""
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    spec = json.dumps({"normalizer": {"type": "Lowercase"}, "model": model})
    for rng in map(random.Random, seeds(60)):
        libraries = isotok, tokenizers
        both = [library.Tokenizer.from_str(spec) for library in libraries]
        for content in {"".join(rng.choices("abc", k=rng.randint(1, 4))): 0 for _ in range(12)}:
            flags = {name: rng.random() < 0.3 for name in ("normalized", "single_word", "rstrip")}
            for library, tokenizer in zip(libraries, both, strict=True):
                tokenizer.add_tokens([library.AddedToken(content, **flags)])
            if rng.random() < 0.6:
                text = "".join(rng.choices("abcAB  ", k=rng.choice([1, 30])))
                ours, theirs = (tokenizer.encode(text) for tokenizer in both)
                assert (ours.ids, ours.offsets) == (theirs.ids, theirs.offsets)
