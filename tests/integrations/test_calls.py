"""The short ways through the common calls, against the stock methods on a stock backend."""

import inspect
import pickle
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer, BatchEncoding, GPT2Tokenizer, TokenizersBackend

import isotok

WORDS = ["Hello", " world", "  ", "\n", "naïve", "中文", "[SEP]", "</s>", "<|im_end|>", "12", " ."]
TEXT = st.lists(st.sampled_from(WORDS), max_size=12).map("".join)
INPUTS = st.one_of(
    st.tuples(TEXT),
    st.tuples(TEXT, TEXT),
    st.tuples(st.lists(TEXT, max_size=3)),
    st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=3).map(
        lambda pairs: tuple(map(list, zip(*pairs, strict=True)))
    ),
)
SWITCH = st.sampled_from([True, False, None])
KEYWORDS = st.fixed_dictionaries(
    {},
    optional={
        "add_special_tokens": st.booleans(),
        "padding": st.sampled_from([True, False, "longest", "max_length", "do_not_pad"]),
        "truncation": SWITCH | st.sampled_from(["only_first", "longest_first", "do_not_truncate"]),
        "max_length": st.sampled_from([None, 0, 4, 8, 9, 64]),
        "pad_to_multiple_of": st.sampled_from([None, 4]),
        "padding_side": st.sampled_from([None, "left", "right"]),
        "return_tensors": st.sampled_from([None, "np"]),
        "return_token_type_ids": SWITCH,
        "return_attention_mask": SWITCH,
        "return_special_tokens_mask": st.booleans(),
        "return_offsets_mapping": st.booleans(),
        "return_length": st.sampled_from([False] * 7 + [True]),
        "split_special_tokens": SWITCH,
        "verbose": st.booleans(),
    },
)
ATTRIBUTES = st.fixed_dictionaries(
    {
        "model_max_length": st.sampled_from([6, 32, int(1e30)]),
        "truncation_side": st.sampled_from(["left", "right"]),
        "padding_side": st.sampled_from(["left", "right"]),
        "split_special_tokens": st.booleans(),
        "_pad_token_type_id": st.sampled_from([0, 3]),
    }
)


def plain(value):
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.flags.writeable, [row.tolist() for row in value]
    if isinstance(value, BatchEncoding):
        encodings = [(each.ids, each.offsets, each.word_ids) for each in value.encodings]
        fields = [(key, plain(field)) for key, field in value.items()]
        return sorted(vars(value)), fields, encodings, value.n_sequences
    return value


def outcome(tokenizer, method, inputs, keywords, attributes):
    """The result, the warnings, and what the call leaves behind."""
    vars(tokenizer).update(attributes, deprecation_warnings={})
    backend = tokenizer.backend_tokenizer
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = plain(method(tokenizer, *inputs, **keywords))
        except Exception:
            return "an error"
    left = backend.truncation, backend.padding, backend.encode_special_tokens
    return result, [str(each.message) for each in caught], left, tokenizer.deprecation_warnings


@pytest.mark.parametrize("name", ["bert-uncased", "smollm2", "t5"])
def test_encoding_calls_equal_stock(name, load, folder):
    stock_methods = {
        method: getattr(TokenizersBackend, method) for method in ("__call__", "encode")
    }
    stock, patched = load(folder(name), stages="class")

    @settings(max_examples=350)
    @given(st.sampled_from(list(stock_methods)), INPUTS, KEYWORDS, ATTRIBUTES)
    def check(method, inputs, keywords, attributes):
        call = inputs, keywords, attributes
        found = outcome(patched, getattr(TokenizersBackend, method), *call)
        assert found == outcome(stock, stock_methods[method], *call)

    check()


def python_functions_run_by(call):
    names = set()
    sys.setprofile(lambda frame, event, _: event == "call" and names.add(frame.f_code.co_name))
    try:
        call()
    finally:
        sys.setprofile(None)
    return names


def test_the_common_calls_skip_the_wrapper(load, folder):
    stock, patched = load(folder("smollm2"))
    calls = [
        lambda tok: tok("Hello"),
        lambda tok: tok(text="Hello", truncation=True, max_length=9, add_special_tokens=False),
        lambda tok: tok.encode("Hello", truncation=False, max_length=None),
        lambda tok: tok(["a", "b c"], padding=True, return_tensors="np"),
        lambda tok: tok.apply_chat_template([{"role": "user", "content": "Hi"}]),
    ]
    for call in calls:
        assert "_encode_plus" in python_functions_run_by(lambda: call(stock))  # noqa: B023
        assert "_encode_plus" not in python_functions_run_by(lambda: call(patched))  # noqa: B023
    assert "to_py_obj" not in python_functions_run_by(lambda: patched.batch_decode([[1], [2]]))
    assert "to_py_obj" not in python_functions_run_by(lambda: patched.decode([1, 2]))


@pytest.mark.parametrize("name", ["bert-uncased", "smollm2", "clip", "whisper"])
def test_decoding_calls_equal_stock(name, load, folder):
    stock_methods = [TokenizersBackend.decode, TokenizersBackend.batch_decode]
    stock, patched = load(folder(name))
    ids = stock.encode("Hello , world . Do n't 中 <|endoftext|> [SEP]")
    inputs = [ids, [ids, ids[:2]], [ids, []], [], ids[1], tuple(ids), np.array([ids]), [10**6]]
    inputs += [{"input_ids": ids}, [-1], [1.5], [True, 5]]
    options = [{}, {"skip_special_tokens": True}, {"clean_up_tokenization_spaces": True}]

    def outcomes(tokenizer):
        methods = [type(tokenizer).decode, type(tokenizer).batch_decode]
        return [outcome(tokenizer, m, [i], o, {}) for m in methods for i in inputs for o in options]

    found = outcomes(patched)
    isotok.unpatch_transformers()
    assert [TokenizersBackend.decode, TokenizersBackend.batch_decode] == stock_methods
    assert found == outcomes(stock)


def test_overridden_steps_still_run(folder):
    class Shouting(GPT2Tokenizer):
        def _encode_plus(self, text, *args, **kwargs):
            return super()._encode_plus(text.upper(), *args, **kwargs)

        def _decode(self, token_ids, **kwargs):
            return super()._decode(token_ids, **kwargs).lower()

    isotok.patch_transformers()
    usual, shouting = (kind.from_pretrained(folder("gpt2")) for kind in (GPT2Tokenizer, Shouting))
    loud = usual.encode("HELLO")
    assert shouting.encode("hello") == shouting("hello")["input_ids"] == loud
    assert shouting.batch_decode([loud]) == [shouting.decode(loud)] == ["hello"]
    usual._encode_plus = shouting._encode_plus
    assert usual.encode("hello") == loud


def test_a_call_sees_tokens_added_since_the_same_settings_were_used(load, folder):
    for tokenizer in load(folder("gpt2")):
        assert len(tokenizer.encode("<new>", max_length=5, truncation=True)) == 3
        tokenizer.add_tokens(["<new>"])
        assert tokenizer.encode("<new>", max_length=5, truncation=True) == [50257]


def test_threads_keep_their_own_max_length(load, folder):
    _, patched = load(folder("gpt2"))
    lengths = [1 + i % 7 for i in range(3000)]
    with ThreadPoolExecutor(4) as pool:
        rows = pool.map(lambda n: patched.encode("a b " * 300, max_length=n), lengths)
    assert [len(row) for row in rows] == lengths


def test_results_are_ordinary_batch_encodings(load, folder):
    stock, patched = load(folder("bert-uncased"))
    result = patched("Hello there", "again")
    assert pickle.loads(pickle.dumps(result)).tokens() == stock("Hello there", "again").tokens()
    assert BatchEncoding(dict(result), result.encodings[0]).char_to_token(7) == 2
    assert patched.pad([result, patched("a")]) == stock.pad(
        [stock("Hello there", "again"), stock("a")]
    )


def test_torch_tensors_equal_stock(load, folder):
    torch = pytest.importorskip("torch")
    stock, patched = load(folder("bert-uncased"))
    expected, found = (
        tok(["a", "b c"], ["d", "e"], padding=True, return_tensors="pt") for tok in (stock, patched)
    )
    torch.testing.assert_close(dict(found), dict(expected))


def test_signatures_are_kept(folder):
    def signatures():
        tokenizer = AutoTokenizer.from_pretrained(folder("bert-uncased"))
        names = ["__call__", "encode", "decode", "batch_decode", "_from_pretrained"]
        methods = [getattr(tokenizer, name) for name in names]
        return [(inspect.signature(method), method.__doc__) for method in methods]

    stock = signatures()
    isotok.patch_transformers()
    assert signatures() == stock
