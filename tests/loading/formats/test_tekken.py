import base64

import pytest
from folders import native_file, sample_texts, write
from mistral_common.tokens.tokenizers.base import SpecialTokenPolicy
from mistral_common.tokens.tokenizers.tekken import Tekkenizer

import isotok
from isotok.errors import SpecError


def test_the_real_file_runs_as_in_mistral_common(tmp_path):
    path = native_file(tmp_path, "tekken/tekken.json")
    ours, theirs = isotok.load(path), Tekkenizer.from_file(path)
    texts = sample_texts(["<s>", "[INST]", "<SPECIAL_500>"])
    expected = [theirs.encode(text, bos=False, eos=False) for text in texts]
    assert [encoding.ids for encoding in ours.encode_batch(texts)] == expected
    assert ours.decode_batch(expected) == list(map(theirs.decode, expected))
    ids = list(range(1100))
    assert ours.decode(ids, False) == theirs.decode(ids, SpecialTokenPolicy.KEEP)
    assert ours.decode(ids) == theirs.decode(ids)
    assert ours.get_vocab_size() == theirs.n_words
    assert (ours.bos_token_id, ours.pad_token_id) == (theirs.bos_id, theirs.pad_id)


def small(**changes):
    tokens = [bytes([byte]) for byte in range(256)] + [b"ab", b"abc"]
    config = {"pattern": r"\S+|\s", "default_vocab_size": 260, "default_num_special_tokens": 3}
    return {
        "config": config | {"version": "v13"},
        "vocab": [
            {"rank": rank, "token_bytes": base64.b64encode(token).decode(), "token_str": None}
            for rank, token in enumerate(tokens)
        ],
        "special_tokens": [{"rank": 0, "token_str": "[GO]", "is_control": True}],
    } | changes


def test_a_newer_file_lists_its_special_tokens_and_a_template_can_use_them(tmp_path):
    ours = isotok.load(write(tmp_path, {"tekken_240911.json": small()}) / "tekken_240911.json")
    assert ours.encode("abc").ids == [259, 102]
    assert ours.decode([0, 1], False) == "[GO]<SPECIAL_1>"
    messages = [{"role": "user", "content": "[GO]"}]
    encoding = ours.encode_chat(messages, chat_template="[GO]{{ messages[0].content }}")
    assert encoding.ids == [0, *(byte + 3 for byte in b"[GO]")]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"special_tokens": None}, "special_tokens: expected an array"),
        ({"special_tokens": [{"rank": 1, "token_str": "a"}]}, r"special_tokens\[0\]"),
        ({"vocab": []}, "default_vocab_size"),
        ({"vocab": small()["vocab"][::-1]}, r"vocab\[0\]"),
        ({"config": {}}, "config.pattern"),
    ],
)
def test_a_fault_is_named_by_its_path(tmp_path, changes, message):
    with pytest.raises(SpecError, match=message):
        isotok.load(write(tmp_path, {"tekken.json": small(**changes)}))
