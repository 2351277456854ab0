"""Splits after ByteLevel run on the bytes themselves, and hand the model parts of characters."""

import pytest
from differential import Pair, assert_same
from generate import seeds
from generate.cases import Case
from generate.models import bpe
from generate.stages import byte_level, splits_of_stand_ins

WIDE = "é²я中丮の😀𐐀"


@pytest.mark.parametrize("share", range(2))
def test_splits_inside_characters(share):
    for case in map(Case, seeds(400)[share::2]):
        rng = case.rng
        case.chars = [" ", "a", *rng.sample(WIDE, 3)]
        case.words = ["".join(rng.choices(case.chars[1:], k=k)) for k in (1, 2, 3, 5, 9, 30, 60)]
        stages = [byte_level(rng), *splits_of_stand_ins(rng, case.chars)]
        case.spec = {"pre_tokenizer": {"type": "Sequence", "pretokenizers": stages}}
        case.spec["model"] = bpe(rng, case.sample_pieces() or ["a"], is_byte_level=True)
        assert_same(case.spec, Pair.fields, [case.text(length) for length in (1, 5, 40, 400, 400)])
