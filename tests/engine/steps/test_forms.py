"""Marks are sorted by class, and those of one class keep their order."""

import random

import pytest
from differential import Pair, assert_same

# Marks from the lowest class to the highest, mostly two of each, and letters that take marks.
CHARS = "\u0334\u0335\u05b0\u0323\u0324\u0301\u0302\u0360\u0361\u0345" * 3 + "aệ"


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC", "NFKD"])
def test_runs_of_marks(form):
    rng = random.Random(form)
    vocab = {char: number for number, char in enumerate(dict.fromkeys("?" + CHARS))}
    model = {"type": "BPE", "vocab": vocab, "merges": [], "unk_token": "?"}
    texts = ["".join(rng.choices(CHARS, k=length)) for length in [2, 3, 10, 100] * 50]
    flood = "".join(rng.choices(CHARS[:10], k=20_000))
    spec = {"added_tokens": [], "normalizer": {"type": form}, "model": model}
    assert_same(spec, Pair.fields, [*texts, flood])
