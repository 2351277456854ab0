import pickle

import numpy as np
import pytest

from isotok import SpecError, spec
from isotok.spec import Pattern, decoders, pre_tokenizers


def test_records_are_values():
    step = pre_tokenizers.Metaspace("_", split=False)
    assert step == pre_tokenizers.Metaspace(split=False, prepend_scheme="always", replacement="_")
    assert step != decoders.Metaspace("_", split=False)
    assert len({step, pickle.loads(pickle.dumps(step)), step.replace(split=True)}) == 2
    assert repr(step) == "Metaspace(replacement='_', prepend_scheme='always', split=False)"
    with pytest.raises(AttributeError, match="immutable"):
        step.split = True


@pytest.mark.parametrize(
    ("args", "named"),
    [(["a"], {}), (["a", True, 1], {}), (["a", True], {"text": "b"}), (["a"], {"regex": True})],
)
def test_wrong_arguments(args, named):
    with pytest.raises(TypeError, match="Pattern takes"):
        Pattern(*args, **named)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: spec.Padding(4, "left"), "Padding.direction: expected one of Left, Right"),
        (lambda: spec.Padding(4.0), "Padding.strategy: expected a whole number"),
        (lambda: spec.Padding().replace(pad_id=-1), "Padding.pad_id"),
        (lambda: spec.Padding(pad_token="\ud800"), "lone surrogate"),
        (lambda: spec.Truncation(512), "Truncation.direction"),
        (lambda: spec.AddedToken("a", special="false"), "AddedToken.special: expected true or"),
        (lambda: pre_tokenizers.Metaspace("_", "Never"), "expected one of first, never, always"),
        (lambda: pre_tokenizers.Metaspace("__"), "a single character"),
        (lambda: pre_tokenizers.Split(" ", "Removed", False), "Split.pattern"),
        (lambda: pre_tokenizers.Sequence([decoders.Fuse()]), r"\[0\]: .* isotok.spec.pre_tok"),
        (lambda: spec.processors.BertProcessing((1, "a"), ("b", 2)), r"sep\[0\]"),
        (lambda: spec.models.BPE({"a": 0}, [], dropout=2), "from 0 to 1"),
        (lambda: spec.models.WordLevel({"a": "0"}), r"vocab\['a'\]: expected an id"),
        (lambda: spec.models.Unigram({"a": 0}), "expected an array"),
        (lambda: spec.Spec(decoders.Fuse()), "Spec.model"),
    ],
)
def test_constructors_check_their_fields(make, cause):
    with pytest.raises(SpecError, match=cause):
        make()


def test_constructors_take_lists_and_the_integers_of_numpy():
    steps = decoders.Sequence([decoders.Strip(" ", np.int64(1), 0)])
    assert repr(steps) == "Sequence(decoders=(Strip(content=' ', start=1, stop=0),))"
    assert list(spec.models.BPE({"a": 0, "aa": 1}, [("a", "a")]).merges) == [("a", "a")]
