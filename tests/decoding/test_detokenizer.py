import array
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tokenizers
from decoder_cases import (
    COMMON,
    ID,
    TOKENS,
    both,
    decoders,
    description,
    ours,
    outcome,
    random_ids,
    spelled,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import isotok
from isotok.decoding.chain import decode_tokens


@settings(max_examples=600)
@given(decoders, st.integers())
def test_any_chain_decodes_as_the_reference(decoder, seed):
    tokenizer, reference = both(decoder)
    rng = random.Random(seed)
    for count in [0, 1, 2, 3, 5, 30] * 6:
        ids, skip = random_ids(rng, count), rng.random() < 0.5
        assert outcome(tokenizer.decode, ids, skip) == outcome(reference.decode, ids, skip), ids


@settings(max_examples=300)
@given(decoders.filter(bool), st.lists(st.sampled_from(TOKENS) | st.text("a .'n#▁Ġ¡ÿŃń\xad")))
def test_token_strings_decode_as_the_reference(decoder, tokens):
    tokenizer, reference = both(decoder)
    assert outcome(tokenizer.decoder.decode, tokens) == outcome(reference.decoder.decode, tokens)


@pytest.mark.parametrize("tokens", ["ab", [1], [b"a"]])
def test_token_strings_must_be_strings(tokens):
    with pytest.raises(TypeError, match=r"must be a .*str"):
        decode_tokens(None, tokens)


@pytest.mark.parametrize("decoder", COMMON.values(), ids=COMMON)
def test_threads_decode_long_texts(decoder):
    tokenizer, reference = both(decoder)
    ids = random_ids(random.Random(0), 40_000)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(tokenizer.decode, [ids] * 4)) == {reference.decode(ids)}


def test_batches_equal_single_calls():
    tokenizer = ours(COMMON["fallback-strip"])
    rng = random.Random(0)
    rows = [random_ids(rng, count) for count in (3, 0, 1000, 1)] * 300
    assert tokenizer.decode_batch(rows) == [tokenizer.decode(row) for row in rows]
    grid = np.arange(60).reshape(6, 10).T
    assert tokenizer.decode_batch(grid) == tokenizer.decode_batch(grid.tolist())


DTYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4", "f4", "?", "O"]
INPUTS = [
    *([value] for value in (-1, 2**32 - 1, 2**32, 2**70, 1.0, "a", None, True, np.int64(3))),
    *("ab", "", b"\x03\x04", 5, None, (3, 4), range(9), {3}, {3: 4}, array.array("I", [3])),
    *(np.arange(9).astype(dtype)[::-2] for dtype in DTYPES),
    *(np.array([3, -1]).astype(dtype) for dtype in DTYPES),
    *(np.array(values) for values in (3, [], [[3, 4]], [2**32 + 3], [2**32 - 1])),
    np.frombuffer(b"\0" + array.array("I", [3, 4]).tobytes(), np.uint32, offset=1),
    np.array([3], "M8[s]"),
]


@pytest.mark.parametrize("ids", INPUTS, ids=repr)
def test_takes_and_refuses_what_the_reference_does(ids):
    tokenizer, reference = both(None)
    try:
        expected = reference.decode(ids)
    except (TypeError, OverflowError) as error:
        with pytest.raises(type(error)):
            tokenizer.decode(ids)
    else:
        assert tokenizer.decode(ids) == expected


def test_survives_an_id_that_empties_its_list():
    class Saboteur:
        def __index__(self):
            ids.clear()
            return ID["b"]

    ids = [ID["a"], Saboteur(), *[ID["a"]] * 1000]
    assert ours(None).decode(ids) == "a b"


@pytest.mark.parametrize("blank", ["", "x"])
@given(seed=st.integers())
def test_runs_of_fallback_bytes_in_longer_texts(blank, seed):
    """They are checked only if the text is invalid, unless a token is empty."""
    text = description(COMMON["fallback-strip"], [blank, *TOKENS[1:]])
    tokenizer, reference = isotok.Tokenizer.from_str(text), tokenizers.Tokenizer.from_str(text)
    rng = random.Random(seed)
    ids = spelled("".join(rng.choices("é中▁ A", k=rng.choice([8, 200]))))
    for token in rng.choices(["", "a", "<s>", "b" * 16], k=2):
        ids.insert(rng.randrange(len(ids)), ID[token])
        assert tokenizer.decode(ids) == reference.decode(ids)
