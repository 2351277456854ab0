"""An argument is obeyed or refused, never taken and then ignored."""

import asyncio

import numpy as np
import pytest
from twins import BERT, load

import isotok
from isotok.decoders import DecodeStream

FLAGS = {
    "add_special_tokens": [
        lambda tok, flag: tok.encode("a", add_special_tokens=flag),
        lambda tok, flag: tok.encode_batch(["a"], add_special_tokens=flag),
        lambda tok, flag: tok.encode_batch_fast(["a"], add_special_tokens=flag),
        lambda tok, flag: tok.encode_batch_flat(["a"], flag),
        lambda tok, flag: tok.count("a", flag),
        lambda tok, flag: tok.chunk("a", 9, add_special_tokens=flag),
        lambda tok, flag: tok.post_process(tok.encode("a"), None, flag),
        lambda tok, flag: tok.post_processor.process(tok.encode("a"), None, flag),
        lambda tok, flag: asyncio.run(tok.async_encode("a", add_special_tokens=flag)),
    ],
    "is_pretokenized": [
        lambda tok, flag: tok.encode(["a"], is_pretokenized=flag),
        lambda tok, flag: tok.encode_batch([["a", "b"]], flag),
        lambda tok, flag: tok.encode_batch_fast([["a", "b"]], flag),
        lambda tok, flag: tok.encode_batch_flat([["a", "b"]], is_pretokenized=flag),
        lambda tok, flag: asyncio.run(tok.async_encode_batch([["a", "b"]], flag)),
    ],
    "encode_special_tokens": [
        lambda tok, flag: tok.encode("a", encode_special_tokens=flag),
        lambda tok, flag: setattr(tok, "encode_special_tokens", flag),
    ],
    "skip_special_tokens": [
        lambda tok, flag: tok.decode([0], flag),
        lambda tok, flag: tok.decode_batch([[0]], flag),
        lambda tok, flag: asyncio.run(tok.async_decode_batch([[0]], flag)),
        lambda tok, flag: DecodeStream(skip_special_tokens=flag),
    ],
    "with_added_tokens": [isotok.Tokenizer.get_vocab, isotok.Tokenizer.get_vocab_size],
    "is_pair": [
        isotok.Tokenizer.num_special_tokens_to_add,
        lambda tok, flag: tok.post_processor.num_special_tokens_to_add(flag),
    ],
    "pretty": [isotok.Tokenizer.to_str],
    "growing_offsets": [lambda tok, flag: isotok.Encoding.merge([], flag)],
    "offsets": [lambda tok, flag: tok.encode_batch_flat(["a"], offsets=flag)],
    "word_ids": [lambda tok, flag: tok.encode_batch_flat(["a"], word_ids=flag)],
}


@pytest.mark.parametrize("name", FLAGS)
def test_a_flag_must_be_a_bool_even_after_an_equal_one(name):
    tok = load(post_processor=BERT)[1]
    for call in FLAGS[name]:
        call(tok, True)
        call(tok, np.True_)
        for wrong in ("false", 1):
            with pytest.raises(TypeError, match=f"`{name}` must be a bool"):
                call(tok, wrong)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ({"truncation": 2}, {"truncation": 2.0}),
        ({"truncation": 1}, {"truncation": True}),
        ({"truncation": {"max_length": 2}}, {"truncation": {"max_length": 2.0}}),
        ({"padding": {"length": 4}}, {"padding": {"length": 4.0}}),
        ({"padding": False}, {"padding": 0}),
    ],
)
def test_a_wrong_setting_is_refused_after_an_equal_right_one(right, wrong):
    tok = load()[1]
    tok.encode("a", **right)
    with pytest.raises(TypeError, match="must be"):
        tok.encode("a", **wrong)


def test_a_setting_that_can_change_is_read_at_each_call():
    tok, limit = load()[1], np.array(2)
    assert [len(tok.encode("a a a", truncation=each)) for each in (limit, False, 0)] == [2, 3, 0]
    limit -= 1
    assert len(tok.encode("a a a", truncation=limit)) == 1


@pytest.mark.parametrize(
    ("batch", "options", "message"),
    [
        ([("a", "b"), ("a", "b\ud800")], {}, r"^text 1: .*D800.*second of the pair"),
        ([("a", "b"), "a", ("\ud800", "b")], {}, r"^text 2: .*D800.*position 0$"),
        ([["a", "b"], ["a", "b", "\ud800"]], {"is_pretokenized": True}, r"^text 1: .*word 2"),
        ([("a", "b"), "a " * 999 + "\ud800"], {"truncation": 2}, r"^text 1: .*1998"),
        ([("a", "b"), ("a", None)], {}, "^text 1: .*NoneType"),
        (
            [("a", "b c"), ("a a a", "b")],
            {"truncation": {"max_length": 3, "strategy": "only_second"}},
            "^text 1: Truncation error",
        ),
    ],
)
def test_an_error_in_a_batch_names_the_callers_row(batch, options, message):
    tok = load()[1]
    for call in tok.encode_batch, tok.encode_batch_flat:
        with pytest.raises((ValueError, TypeError), match=message):
            call(batch, **options)


def test_an_error_in_a_chunked_array_counts_the_rows_of_all_chunks():
    pa = pytest.importorskip("pyarrow")
    broken = pa.array([b"a", b"\xff"]).view(pa.string())
    with pytest.raises(ValueError, match=r"^text 3: .*UTF-8"):
        load()[1].encode_batch_flat(pa.chunked_array([pa.array(["a", "b"]), broken]))


def test_a_model_pads_with_its_own_token():
    model = isotok.ModelTokenizer(load()[1])
    for token in "<s>", "<m>":
        model.pad_token = token
        padded = model.encode("a", padding={"length": 2})
        assert (padded.ids[1], padded.tokens[1]) == (model.pad_token_id, token)
    model.enable_padding()
    assert (model.padding["pad_id"], model.padding["pad_token"]) == (model.pad_token_id, "<m>")
    assert model.encode("a", padding={"length": 2, "pad_id": 0}).ids[1] == 0
