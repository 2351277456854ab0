import random

import pytest
from decoder_cases import COMMON, ID, description, ours, random_ids, spelled
from hypothesis import given
from hypothesis import strategies as st

from isotok.decoders import DecodeStream
from isotok.decoding.shortcuts import Shortcuts
from isotok.spec import parse_spec


@pytest.mark.parametrize("name", COMMON)
def test_published_chains_take_the_short_ways(name):
    shortcuts = Shortcuts(parse_spec(description(COMMON[name])).decoder)
    assert shortcuts.folded == (name != "ctc")
    assert shortcuts.appends == (name not in ("ctc", "word-ends"))


@given(st.booleans(), st.booleans(), st.booleans(), st.integers())
def test_sentencepiece_shortcuts_equal_its_steps(fallback, dummy_prefix, trims, seed):
    decoder = {"type": "SentencePiece", "unk_piece": "<pad>", "unk_surface": " ⁇ "}
    decoder |= {"byte_fallback": fallback, "add_dummy_prefix": dummy_prefix}
    decoder |= {"remove_extra_whitespaces": trims}
    # Inside a Sequence it runs stage by stage.
    fast, slow = ours(decoder), ours({"type": "Sequence", "decoders": [decoder]})
    rng = random.Random(seed)
    valid = [spelled("中"), spelled(" "), *([ID[token]] for token in ("▁", "▁a", "<pad>", "<s>"))]
    for _ in range(10):
        ids = [ID["▁"]] * rng.choice([0, 1, 7]) + [i for r in rng.choices(valid, k=6) for i in r]
        ids += random_ids(rng, rng.choice([0, 2, 12]))
        assert fast.decode(ids) == slow.decode(ids)
        stream, pieces = DecodeStream(skip_special_tokens=True), []
        for count, token_id in enumerate(ids, 1):
            pieces.append(stream.step(fast, token_id) or "")
            text = slow.decode(ids[:count])
            assert text.endswith("\ufffd") or "".join(pieces) == text
