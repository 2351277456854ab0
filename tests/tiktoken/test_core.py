"""`Encoding` against tiktoken's own: the same results, and errors of the same types."""

import copy
import inspect
import pickle
import random

import numpy as np
import pytest
import tiktoken as reference
import zoo
from generate import SCALE, SEED

from isotok import tiktoken

NAMES = [
    "gpt2",
    "r50k_base",
    "p50k_base",
    "p50k_edit",
    "cl100k_base",
    "o200k_base",
    "o200k_harmony",
]
PARTS = [
    *("hello", " world", "He'LL", "12345", " ", "  ", "\n", "\r\n", "\t", "!!", "é", "中文", "😀"),
    *("\ud83d", "\ude00", "\u3000", "<|", "<|endoftext|>", "<|endofprompt|>", "<|fim_prefix|>"),
    *("<|reserved_200018|>", "[é]", "]x", "x"),
]


def outcome(encoding, method, *arguments, **options):
    try:
        result = getattr(encoding, method)(*arguments, **options)
    except Exception as error:
        # Callers read these two, and the other messages are the Rust binding's.
        is_read = isinstance(error, KeyError) or "disallowed special token" in str(error)
        return type(error), str(error).partition("\n")[0] if is_read else None
    if method == "encode_with_unstable":
        return result[0], sorted(map(list, result[1]))
    return (result.dtype, result.tolist()) if isinstance(result, np.ndarray) else result


def assert_same(ours, theirs, method, *arguments, **options):
    call = (method, *arguments)
    assert outcome(ours, *call, **options) == outcome(theirs, *call, **options), (call, options)


def assert_same_on_random_calls(ours, theirs, count):
    draw = random.Random(SEED)
    names = sorted(theirs.special_tokens_set)[:5]
    for _ in range(round(count * SCALE)):
        text = "".join(draw.choices(PARTS, k=draw.choice([0, 1, 2, 3, 8])))
        options = {
            "allowed_special": draw.choice(["all", set(), {draw.choice(names), "hello"}]),
            "disallowed_special": draw.choice(["all", "all", (), None, ["!!"], {names[0]}]),
        }
        for method in ("encode", "encode_to_numpy"):
            assert_same(ours, theirs, method, text, **options)
        options["disallowed_special"] = options["disallowed_special"] or ()
        assert_same(ours, theirs, "encode_batch", [text, "", "a b"], num_threads=1, **options)
        assert_same(ours, theirs, "encode_ordinary", text)
        assert_same(ours, theirs, "encode_single_token", text)
        data = text.encode(errors="surrogatepass")[: draw.randrange(1, 20)]
        assert_same(ours, theirs, "_encode_bytes", data)
        ids = theirs.encode(text, allowed_special="all")[draw.randrange(2) :]
        ids = [i for i in ids if i != 200018] + draw.choice([[], [], [], [299_999]])
        for method in ("decode", "decode_bytes", "decode_tokens_bytes", "decode_with_offsets"):
            assert_same(ours, theirs, method, ids)
        assert_same(ours, theirs, "decode", ids, errors=draw.choice(["strict", "ignore"]))


def test_a_custom_encoding(small, small_arguments):
    assert_same_on_random_calls(small, reference.Encoding(**small_arguments), 500)


@pytest.mark.usefixtures("filled_cache")
@pytest.mark.parametrize("name", NAMES)
def test_the_published_encodings(name):
    ours, theirs = tiktoken.get_encoding(name), reference.get_encoding(name)
    facts = "name n_vocab max_token_value eot_token special_tokens_set _special_tokens _pat_str"
    for fact in (*facts.split(), "_mergeable_ranks"):
        assert getattr(ours, fact) == getattr(theirs, fact)
    assert ours.token_byte_values() == theirs.token_byte_values()
    texts = [text for kind in ("code", "multilingual") for text in zoo.documents(kind, 50_000)]
    rows = theirs.encode_ordinary_batch(texts)
    assert ours.encode_ordinary_batch(texts) == rows
    assert ours.decode_batch(rows) == texts
    assert ours.decode_bytes_batch(rows) == [text.encode() for text in texts]
    assert_same_on_random_calls(ours, theirs, 100)


@pytest.mark.usefixtures("filled_cache")
@pytest.mark.parametrize("name", ["r50k_base", "cl100k_base"])
def test_unstable_ends(name):
    ours, theirs = tiktoken.get_encoding(name), reference.get_encoding(name)
    texts = ["", "hello fanta", "a\n\n", "a \n\t", "中文", "é\u3000\u3000", "a<|endoftext|>", "😀"]
    for text in [*texts, "<|endoftext|>\t\t", "\ud800"]:
        assert_same(ours, theirs, "encode_with_unstable", text, allowed_special="all")
    for piece in ("helloqqqq", b" \xec\x8b", "a b"):
        assert_same(ours, theirs, "_encode_single_piece", piece)


@pytest.mark.parametrize(
    ("method", "argument", "options"),
    [
        *((method, bad, {}) for method in ("encode", "encode_ordinary") for bad in (None, b"a", 1)),
        ("encode", ["a"], {}),
        ("encode", "a", {"allowed_special": ["[é]"]}),
        ("encode", "a", {"disallowed_special": "xa"}),
        ("encode_batch", "ab", {}),
        ("encode_batch", [("a", "b")], {}),
        ("encode_ordinary_batch", ["a"], {"num_threads": 0}),
        *(("decode", bad, {}) for bad in ([-1], [2**32], [1.0], "a", None, np.arange(4), (300,))),
        *(("decode_single_token_bytes", token, {}) for token in (5, 2**31, 299, -1)),
        *(("encode_single_token", token, {}) for token in (b"\xff\xff", b"hello", "[é]", 1)),
        *(("is_special_token", token, {}) for token in (5, 6, "a")),
    ],
)
def test_odd_arguments(small, small_arguments, method, argument, options):
    assert_same(small, reference.Encoding(**small_arguments), method, argument, **options)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"explicit_n_vocab": 266}, AssertionError),
        ({"pat_str": "("}, ValueError),
        ({"mergeable_ranks": {}}, ValueError),
        ({"mergeable_ranks": {"a": 0}}, TypeError),
        ({"special_tokens": {"a": -1}}, OverflowError),
    ],
)
def test_the_constructor_refuses_what_tiktoken_does(small_arguments, change, error):
    for library in (reference, tiktoken):
        with pytest.raises(error):
            library.Encoding(**small_arguments | change)


def test_every_public_name_is_there_with_its_parameters(small):
    def parameters(function):
        return [(p.name, p.kind) for p in inspect.signature(function).parameters.values()]

    for name, member in vars(reference.Encoding).items():
        if not name.startswith("_"):
            assert hasattr(small, name)
            if inspect.isfunction(member):
                assert parameters(getattr(tiktoken.Encoding, name)) == parameters(member)
    assert tiktoken.model.MODEL_TO_ENCODING == reference.model.MODEL_TO_ENCODING
    assert tiktoken.model.MODEL_PREFIX_TO_ENCODING == reference.model.MODEL_PREFIX_TO_ENCODING
    for model in [f"{prefix}x" for prefix in reference.model.MODEL_PREFIX_TO_ENCODING] + ["x"]:
        expected = outcome(reference, "encoding_name_for_model", model)
        assert outcome(tiktoken, "encoding_name_for_model", model)[0] == expected[0]
        assert model == "x" or tiktoken.encoding_name_for_model(model) == expected
    assert tiktoken.list_encoding_names() == reference.list_encoding_names() == NAMES


def test_pickles_hold_the_arguments_or_the_name(small, monkeypatch):
    text = "hello[é]"
    for again in (pickle.loads(pickle.dumps(small)), copy.deepcopy(small)):
        assert again.encode(text, allowed_special="all") == [259, 2**31]
    monkeypatch.setitem(tiktoken.registry.ENCODINGS, "small", small)
    assert len(pickle.dumps(small)) < 200
    assert pickle.loads(pickle.dumps(small)).encode("hello") == [259]
