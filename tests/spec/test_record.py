import pickle

import pytest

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
