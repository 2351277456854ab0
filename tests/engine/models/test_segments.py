"""Unigram's kept segments against the reference, where rounding decides between two paths."""

import random

from differential import Pair, assert_same
from generate import seeds

# Sums of these tie on paper, and as doubles only at some places in a text.
SCORES = [-0.1, -0.2, -0.3, -0.4, -0.7, -1.1]


def words(rng, letters, count):
    return ["".join(rng.choices(letters, k=rng.randint(1, 4))) for _ in range(count)]


def test_a_segment_has_the_same_tokens_wherever_it_stands():
    for rng in map(random.Random, seeds(150)):
        unknown = rng.choice(["<unk>", ",", "a,"])
        pieces = dict.fromkeys([unknown, *"ab .", *words(rng, "aabé", 12), " a"])
        model = {
            "type": "Unigram",
            "unk_id": 0,
            "vocab": [[piece, rng.choice(SCORES)] for piece in pieces],
        }
        parts = [*words(rng, "aabé", 12), *" .,?中"]
        texts = ["".join(rng.choices(parts, k=count)) for count in (10, 600, 601)]
        assert_same({"model": model}, Pair.fields, texts)
