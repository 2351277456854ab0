"""Three faults that other engines have shipped."""

import json

import pytest
import tokenizers
import zoo
from generate.models import STAND_INS

from isotok import Tokenizer

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
CARRIAGE_RETURN = "č"


def load(model, **stages):
    text = json.dumps({"model": model, **stages})
    return Tokenizer.from_str(text), tokenizers.Tokenizer.from_str(text)


def assert_ids_on_every_path(tokenizer, text, ids):
    for _ in ("memo miss", "memo hit"):
        assert tokenizer.encode(text).ids == ids
        assert tokenizer.encode_ordinary(text) == ids
        assert tokenizer.count(text) == len(ids)
        assert [row.ids for row in tokenizer.encode_batch([text, text])] == [ids, ids]
        assert [row.ids for row in tokenizer.encode_batch_fast([text])] == [ids]
        assert tokenizer.encode_batch_flat([text, text])[0].tolist() == ids + ids
        assert tokenizer.encode(text, truncation=1).ids == ids[:1]


@pytest.mark.parametrize("ignore_merges", [False, True])
@pytest.mark.parametrize("repeats", [1, 30, 50_000])
def test_a_byte_with_no_token_is_dropped_and_its_neighbours_merge(ignore_merges, repeats):
    tokens = [char for char in STAND_INS if char != CARRIAGE_RETURN] + ["ab"]
    vocab = {token: number for number, token in enumerate(tokens)}
    model = {"type": "BPE", "vocab": vocab, "merges": ["a b"], "ignore_merges": ignore_merges}
    tokenizer, reference = load(model, pre_tokenizer=BYTE_LEVEL | {"use_regex": False})
    text, ids = "a\rb\r\n" * repeats, [vocab["ab"], vocab["Ċ"]] * repeats
    assert reference.encode(text).ids == ids
    assert_ids_on_every_path(tokenizer, text, ids)
    assert_ids_on_every_path(tokenizer, "\r" * repeats, [])


@pytest.mark.parametrize(
    "text", ["\x04", "a\x04b", "--\x04--", "The end.\x04.. " * 20_000], ids=len
)
def test_smollm2_drops_the_byte_that_it_lacks(text):
    tokenizer = Tokenizer.from_str(zoo.tokenizer_json("smollm2"))
    reference = tokenizers.Tokenizer.from_str(zoo.tokenizer_json("smollm2"))
    assert reference.encode("\x04").ids == []
    assert_ids_on_every_path(tokenizer, text, reference.encode(text).ids)


@pytest.mark.parametrize(
    "merges",
    [
        ["a b", "ab c"],
        ["#version: 0.2", "a b", "ab c"],
        ["a b", "#version: 0.2 - again", "ab c"],
        [["a", "b"], ["ab", "c"]],
    ],
)
def test_merges_come_as_strings_or_as_pairs(merges):
    vocab = {"a": 0, "b": 1, "c": 2, "ab": 3, "abc": 4}
    for tokenizer in load({"type": "BPE", "vocab": vocab, "merges": merges}):
        assert tokenizer.encode("abcab").ids == [4, 3]


def test_merges_as_pairs_may_hold_spaces_or_look_like_a_version_line():
    tokens = [*"#version a", "#version", " a", " a a", "#version a"]
    vocab = {token: number for number, token in enumerate(tokens)}
    merges = [["#version", " a"], [" ", "a"], [" a", " a"]]
    for tokenizer in load({"type": "BPE", "vocab": vocab, "merges": merges}):
        assert tokenizer.encode(" a a a").tokens == [" a a", " a"]
        assert json.loads(tokenizer.to_str())["model"]["merges"] == merges


VOCAB = {"?": 0, "a": 1, "b": 2, "ab": 3, "##b": 4}
WORD_PIECE = {"unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 9}
MODELS = {
    "BPE": ({"vocab": VOCAB, "merges": ["a b"]}, [3, 2]),
    "WordPiece": ({"vocab": VOCAB, **WORD_PIECE}, [3, 4]),
    "WordLevel": ({"vocab": VOCAB, "unk_token": "?"}, [0]),
    "Unigram": (
        {"vocab": [[token, -(len(token) ** 2)] for token in VOCAB], "unk_id": 0},
        [1, 2, 2],
    ),
}


@pytest.mark.parametrize("has_type", [True, False])
@pytest.mark.parametrize("kind", MODELS)
def test_the_algorithm_comes_from_the_model_section(kind, has_type, tmp_path):
    model, ids = MODELS[kind]
    path = tmp_path / "tokenizer.json"
    path.write_text(json.dumps({"model": ({"type": kind} if has_type else {}) | model}))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "LlamaTokenizerFast"}')
    for library in (Tokenizer, tokenizers.Tokenizer):
        assert library.from_file(str(path)).encode("abb").ids == ids
