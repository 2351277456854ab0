import copy
import pickle
import random

import numpy as np
import pytest
import tokenizers
from decoder_cases import (
    COMMON,
    FALLBACK,
    ID,
    TOKENS,
    UNKNOWN,
    both,
    chain,
    decoders,
    metaspace,
    ours,
    outcome,
    random_ids,
    spelled,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from isotok.decoders import DecodeStream


def compare_streams(rng, pairs):
    """Feeds both streams the same ids, now and then in lists or through another tokenizer."""
    seed, skip = random_ids(rng, rng.choice([0, 0, 1, 4])), rng.random() < 0.5
    stream, expected = DecodeStream(seed, skip), tokenizers.decoders.DecodeStream(seed, skip)
    tokenizer, reference = pairs[0]
    ids = random_ids(rng, 16)
    while ids:
        if rng.random() < 0.1:
            tokenizer, reference = rng.choice(pairs)
        size = rng.choice([None] * 12 + [0, 2, 4])
        step, ids = (ids[0], ids[1:]) if size is None else (ids[:size], ids[size:])
        want = outcome(expected.step, reference, step)
        assert outcome(stream.step, tokenizer, step) == want
        if want == ("refused",):
            return


@settings(max_examples=600)
@given(decoders, st.integers())
def test_any_chain_streams_as_the_reference(decoder, seed):
    rng, pairs = random.Random(seed), [both(decoder)]
    for _ in range(15):
        compare_streams(rng, pairs)


@settings(max_examples=200)
@given(decoders, decoders, st.integers())
def test_the_tokenizer_may_change_between_steps(first, second, seed):
    rng, pairs = random.Random(seed), [both(first), both(second)]
    for tokenizer in pairs[1]:
        tokenizer.add_special_tokens(["▁"])
        tokenizer.add_tokens([f"new{i}" for i in range(len(TOKENS), UNKNOWN + 1)])
    for _ in range(15):
        compare_streams(rng, pairs)


def test_sees_tokens_added_between_steps():
    tokenizer, stream = ours(COMMON["metaspace"]), DecodeStream(skip_special_tokens=True)
    assert [stream.step(tokenizer, ID["▁a"]) for _ in range(3)] == ["a", " a", " a"]
    assert stream.step(tokenizer, len(TOKENS)) is None
    tokenizer.add_tokens(["new"])
    assert stream.step(tokenizer, ID["▁a"]) == "new a"


QUIET_RUNS = [
    *((decoder, UNKNOWN, "") for decoder in COMMON.values()),
    *((decoder, ID["<s>"], "") for decoder in COMMON.values()),
    (COMMON["word-piece"], ID["##"], ""),
    (COMMON["ctc"], ID["<pad>"], ""),
    (COMMON["byte-level"], ID["ÿ"], "\ufffd"),
    (COMMON["metaspace"], ID["\ufffd"], "\ufffd"),
    (COMMON["fallback-strip"], ID["<0xFF>"], "\ufffd"),
    (COMMON["fallback-regex"], ID["<0xE4>"], "\ufffd"),
    (chain(FALLBACK, metaspace()), ID["<0xFF>"], "\ufffd"),
]


@pytest.mark.parametrize("start", [[], [ID["b"]]])
@pytest.mark.parametrize(("decoder", "quiet_id", "held"), QUIET_RUNS)
def test_long_runs_without_text_are_not_decoded_again(decoder, quiet_id, held, start):
    """Decoding all the waiting ids at each step would take minutes."""
    tokenizer, count = ours(decoder), 300_000
    stream = DecodeStream(skip_special_tokens=True)
    stream.step(tokenizer, [*start, quiet_id])
    stream.flush()
    assert not any(stream.step(tokenizer, quiet_id) for _ in range(count))
    assert stream.flush() == (held * count or None)


@pytest.mark.parametrize(
    ("name", "whole", "cut"),
    [
        ("byte-level", [ID["ä¸Ń"]], ID["ä¸"]),
        ("fallback-strip", spelled("中"), ID["<0xE4>"]),
    ],
)
def test_flush_gives_a_cut_character_once(name, whole, cut):
    tokenizer, stream = ours(COMMON[name]), DecodeStream()
    assert stream.flush() is None
    assert stream.step(tokenizer, whole) == "中"
    assert stream.flush() is None
    assert stream.step(tokenizer, cut) is None
    assert pickle.loads(pickle.dumps(stream)).flush() == "\ufffd"
    assert stream.flush() == "\ufffd"
    assert stream.flush() is None
    assert stream.step(tokenizer, ID[" a"]) == " a"


class Named(DecodeStream):
    def __init__(self, name):
        super().__init__(skip_special_tokens=True)
        self.name = name

    def step(self, tokenizer, id):
        return self.name, super().step(tokenizer, id)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda stream: pickle.loads(pickle.dumps(stream))]
)
def test_copies_of_a_subclass_go_their_own_way(clone):
    tokenizer, stream = ours(COMMON["byte-level"]), Named("x")
    for token in ("a", "a", "a", "ä¸"):
        stream.step(tokenizer, ID[token])
    other = clone(stream)
    assert other.step(tokenizer, [ID["<s>"], ID["Ń"]]) == ("x", "中")
    assert stream.step(tokenizer, ID["a"]) == ("x", "\ufffda")


@pytest.mark.parametrize("bad", [-1, 2**32, 2**70, 1.0, "a", None, [3, -1], [3, "a"], {3}])
def test_a_bad_id_is_a_type_error_and_changes_nothing(bad):
    tokenizer, stream = ours(None), DecodeStream()
    assert [stream.step(tokenizer, ID["a"]) for _ in range(2)] == ["a", " a"]
    with pytest.raises(TypeError, match="integer or a list of integers"):
        stream.step(tokenizer, bad)
    assert stream.step(tokenizer, ID["b"]) == " b"


@pytest.mark.parametrize("ids", [np.int64(3), np.array(3), np.array([3]), (3,)])
def test_takes_numpy_ids(ids):
    assert DecodeStream().step(tokenizer=ours(None), id=ids) == TOKENS[3]


@pytest.mark.parametrize("tokenizer", [None, "gpt2", both(None)[1]])
def test_refuses_other_tokenizers(tokenizer):
    with pytest.raises(TypeError):
        DecodeStream().step(tokenizer, 3)


def test_refuses_to_be_entered_during_a_step():
    class Intruder:
        def __index__(self):
            return stream.step(tokenizer, 3)

    tokenizer, stream = ours(None), DecodeStream()
    with pytest.raises(RuntimeError, match="one thread at a time"):
        stream.step(tokenizer, Intruder())
    assert stream.step(tokenizer, 3) == TOKENS[3]
