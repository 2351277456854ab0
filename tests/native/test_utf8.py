import array
import random

import pyarrow
import pytest
import tokenizers
import zoo

import isotok
from isotok.engine.models import compile_model
from isotok.engine.pipeline import MATCH_ALL, Pipeline
from isotok.engine.steps.stages import Stages
from isotok.spec import models


@pytest.mark.parametrize("limit", [0x100, 0x10000, 0x110000])
@pytest.mark.parametrize("gap", [0, 1, 40])
def test_every_code_point_is_transcoded(limit, gap):
    step = 1 if gap < 40 else 13
    text = ("x" * gap).join(chr(c) for c in range(0, limit, step) if not 0xD800 <= c < 0xE000)
    assert Stages().normalize(text) == text


def test_bytes_are_refused_exactly_if_they_are_not_utf8():
    pipeline = Pipeline(compile_model(models.WordLevel(vocab={"<unk>": 0})), Stages(), [])
    whole = [text.encode() for text in ("a", "a" * 125, "a" * 130, "é", "中", "😀")]
    lone = [bytes([byte]) for byte in bytes.fromhex("808f909fa0bfc0c1c2e0edeff0f4f5ff")]
    rng = random.Random(0)
    for number in range(20_000):
        data = b"".join(rng.choices(lone + whole * 4 * (number % 2), k=rng.randrange(6)))
        arguments = data, array.array("q", [0, len(data)]), MATCH_ALL, 0, b"", b""
        if data.decode(errors="ignore").encode() == data:
            assert len(pipeline.encode_utf8_batch(*arguments)[0]) == 4 * bool(data)
        else:
            with pytest.raises(ValueError, match="text 0: it is not valid UTF-8"):
                pipeline.encode_utf8_batch(*arguments)


@pytest.mark.parametrize("name", ["qwen3", "llama2", "bert-uncased"])
def test_a_long_row_of_bytes_is_divided_without_changing_its_ids(name):
    source = zoo.tokenizer_json(name)
    text = "".join(zoo.documents("multilingual", 400_000))
    expected = tokenizers.Tokenizer.from_str(source).encode(text).ids
    ids, starts = isotok.Tokenizer.from_str(source).encode_batch_flat(pyarrow.array([text]))
    assert (ids.tolist(), starts.tolist()) == (expected, [0, len(expected)])
