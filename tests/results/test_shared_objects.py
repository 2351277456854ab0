"""Results are built from objects that are shared or used again. No caller may notice."""

import gc
import json
import operator
import random
import sys
import weakref

import pytest
import tokenizers
from processes import isolated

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


def test_large_offsets_that_meet_share_an_int():
    spec = json.dumps(json.loads(SPEC) | {"pre_tokenizer": {"type": "Whitespace"}})
    text = " " * 600_000 + "a,bb ccc."
    offsets = Tokenizer.from_str(spec).encode(text).offsets
    assert offsets == tokenizers.Tokenizer.from_str(spec).encode(text).offsets
    shared, unshared = offsets[0][1], offsets[0][0]
    assert sys.getrefcount(shared) == sys.getrefcount(unshared) + 1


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


def test_lists_that_callers_keep_change_or_drop(both):
    rng = random.Random(0)
    changes = [list.clear, list.pop, list.sort, len, len, lambda ids: ids.extend([object()] * 3)]
    kept = []
    for _ in range(3000):
        words = rng.choice([WORDS, WORDS[:3], WORDS[:3]])
        text = " ".join(rng.choices(words, k=rng.choice([1, 8, 9, 10, 11, 33, 40, 600])))
        ids, expected = (tokenizer.encode(text).ids for tokenizer in both)
        assert ids == expected
        if rng.random() < 0.3:
            kept.append((rng.choice([ids, iter(ids)]), expected))
        else:
            rng.choice(changes)(ids)
    assert all(list(ids) == expected for ids, expected in kept)


class Stranger:
    def __init__(self, tokenizer):
        self.tokenizer = tokenizer

    def __del__(self):
        assert self.tokenizer.encode("a bb ccc").ids == [0, 300, 70_000]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("how", ["collection", "later calls"])
def test_what_a_caller_puts_into_a_list_is_released(both, how):
    ids = both[0].encode("a bb ccc").ids
    ids[1] = Stranger(both[0])
    stranger = weakref.ref(ids[1])
    del ids
    if how == "collection":
        gc.collect()
    for _ in range(300 if how == "later calls" else 0):
        assert both[0].encode("ccc bb a").ids == [70_000, 300, 0]
    assert stranger() is None


def test_shared_ints_outlive_their_lists_and_others_do_not(both):
    for _ in range(1000):
        both[0].encode("bb ccc " * 10).ids.clear()
    gc.collect()
    ids = both[0].encode("bb ccc dddd").ids
    assert ids == [300, 70_000, 3_000_000]
    assert sys.getrefcount(ids.pop()) <= 2


@isolated
def test_shared_ints_are_ordinary_ints():
    """In a new process, so that the row of ints has yet to grow."""
    values = [0, 1, 256, 257, 1024, 1025, 5000, 4999, (1 << 19) - 1, 1 << 19]
    model = {"type": "WordLevel", "vocab": {str(n): n for n in values}, "unk_token": "0"}
    tokenizer = Tokenizer.from_str(json.dumps(json.loads(SPEC) | {"model": model}))
    for end in range(len(values) + 1):
        ids = tokenizer.encode(" ".join(map(str, values[:end]))).ids
        assert [(type(n), repr(n), hash(n), -n) for n in ids] == [
            (int, repr(n), n, -n) for n in values[:end]
        ]
    assert all(map(operator.is_, ids[:3], values))


def test_offsets_that_came_with_the_ids_follow_truncation_and_pairs():
    both = Tokenizer.from_str(SPEC), tokenizers.Tokenizer.from_str(SPEC)
    for direction in ("left", "right"):
        for texts in [("a bb ccc",), ("bb a", "ccc dddd a"), ("a bb " * 3,), ("a bb " * 50, "a")]:
            for tokenizer in both:
                tokenizer.enable_truncation(4, direction=direction)
            for _ in range(2):
                assert both[0].encode(*texts).offsets == both[1].encode(*texts).offsets
