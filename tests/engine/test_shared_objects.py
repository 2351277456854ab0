"""Results are built from objects that are shared or used again. No caller may notice."""

import gc
import json
import random
import sys

import pytest
import tokenizers

from isotok import Tokenizer

WORDS = ["a", "bb", "ccc", "dddd"]
SPEC = json.dumps(
    {
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {
            "type": "WordLevel",
            "vocab": dict(zip(WORDS, [0, 300, 70_000, 3_000_000], strict=True)),
            "unk_token": "a",
        },
    }
)


@pytest.fixture(scope="module")
def both():
    return Tokenizer.from_str(SPEC), tokenizers.Tokenizer.from_str(SPEC)


def test_what_a_caller_keeps_never_changes(both):
    rng = random.Random(0)
    kept = []
    for _ in range(300):
        text = " ".join(rng.choices(WORDS, k=rng.choice([3, 100, 129, 257, 3000])))
        ours, theirs = (tokenizer.encode(text) for tokenizer in both)
        step = rng.choice([1, 7, 1000])
        if rng.random() < 0.3:
            kept.append((ours, theirs, ours.offsets[::step], step))
        assert ours.offsets == theirs.offsets
    for ours, theirs, offsets, step in kept:
        assert (ours.ids, offsets) == (theirs.ids, theirs.offsets[::step])


def test_offsets_that_are_used_again_hash_as_new_ones(both):
    for text in ("a bb ccc", "dddd a bb", "ccc ccc a"):
        assert set(both[0].encode(text).offsets) == set(both[1].encode(text).offsets)


def test_more_and_larger_offsets_than_are_kept(both):
    text = "a dddd " * 80_000
    for _ in range(2):
        assert both[0].encode(text).offsets == both[1].encode(text).offsets


def test_packed_ids_that_are_used_again_hash_as_new_ones(both):
    pipeline = both[0]._state.assembly.pipeline
    for word in WORDS:
        packed = pipeline.encode(f"{word} " * 200, 0, 0)
        assert hash(packed) == hash(bytes(bytearray(packed)))
        del packed


def test_a_list_of_ids_is_an_ordinary_list(both):
    ids, expected = (tokenizer.encode("bb ccc dddd " * 99).ids for tokenizer in both)
    for each in (ids, expected):
        each += range(1000)
        del each[5:50]
    assert ids == expected


def test_shared_ints_outlive_their_lists_and_others_do_not(both):
    for _ in range(1000):
        both[0].encode("bb ccc " * 10).ids.clear()
    gc.collect()
    ids = both[0].encode("bb ccc dddd").ids
    assert ids == [300, 70_000, 3_000_000]
    assert sys.getrefcount(ids.pop()) <= 2
