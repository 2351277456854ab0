import copy
import json
import pickle

import pytest
import tokenizers
import zoo
from hypothesis import given, settings
from hypothesis import strategies as st
from twins import FAILED, agree, load, names

import isotok

FLAGS = ("single_word", "lstrip", "rstrip", "normalized", "special")
contents = st.sampled_from(["", "a", "ab", "Bc", "<s>", "<M>x", " b", "new", "É"])
options = st.fixed_dictionaries({}, optional=dict.fromkeys(FLAGS, st.booleans()))
tokens = st.lists(st.tuples(contents, st.none() | options), max_size=3)
steps = st.one_of(
    st.tuples(st.sampled_from(["add_tokens", "add_special_tokens"]), tokens),
    st.tuples(st.just("normalizer"), st.sampled_from([None, "Lowercase", "NFD"])),
    st.tuples(st.just("encode_special_tokens"), st.booleans()),
)


def apply(tok, name, value):
    library = isotok if isinstance(tok, isotok.Tokenizer) else tokenizers
    if name == "normalizer":
        tok.normalizer = value and getattr(tokenizers.normalizers, value)()
    elif name == "encode_special_tokens":
        tok.encode_special_tokens = value
    else:
        made = [c if flags is None else library.AddedToken(c, **flags) for c, flags in value]
        return getattr(tok, name)(made), repr(made)
    return None


def vocabulary(tok):
    ids = list(range(tok.get_vocab_size() + 2))
    return [
        [(tok.get_vocab(flag), tok.get_vocab_size(flag)) for flag in (True, False)],
        repr(tok.get_added_tokens_decoder()),
        [tok.id_to_token(i) for i in ids],
        [tok.token_to_id(token) for token in ("a", "Bc", "bc", "new", "<s>", "")],
        [tok.decode(ids, skip) for skip in (True, False)],
        json.loads(tok.to_str())["added_tokens"],
        tok.encode("ab Bc bc<s> <m>x<M>x newÉ b"),
    ]


@settings(max_examples=250)
@given(names, st.lists(steps, min_size=1, max_size=4))
def test_any_series_of_additions(name, series):
    twins = load(name)
    for step in series:
        agree(twins, lambda tok, step=step: apply(tok, *step))
    expected = agree(twins, vocabulary)
    assert expected != FAILED
    agree((twins[0], pickle.loads(pickle.dumps(twins[1]))), vocabulary)


def test_added_tokens_keep_their_ids_under_a_new_model():
    def change(tok):
        tok.model = tokenizers.models.WordLevel({"u": 0, "<s>": 1}, "u")
        return tok.add_tokens(["new"]), *vocabulary(tok)[:-1]

    assert agree(load(), change) != FAILED


@given(contents, options)
def test_added_token_looks_like_the_reference(content, flags):
    theirs, ours = tokenizers.AddedToken(content, **flags), isotok.AddedToken(content, **flags)
    assert (repr(ours), str(ours)) == (repr(theirs), str(theirs))
    assert ours.__getstate__() == theirs.__getstate__()
    assert ours == theirs
    assert {ours} == {copy.copy(ours), pickle.loads(pickle.dumps(ours))}
    assert ours != isotok.AddedToken(content + "x", **flags)


def test_tokens_of_the_reference_are_taken():
    reference, ours = load()
    for tok in (reference, ours):
        tok.add_special_tokens([tokenizers.AddedToken("new", rstrip=True)])
    agree((reference, ours), vocabulary)


@pytest.mark.parametrize("bad", ["new", ["new", 3], ["new", "\ud800"]])
def test_a_refused_addition_adds_nothing(bad):
    tok = load()[1]
    with pytest.raises((TypeError, ValueError)):
        tok.add_tokens(bad)
    assert tok.token_to_id("new") is None


@pytest.mark.parametrize("name", ["gpt2", "bert-uncased", "llama2"])
def test_decoding_is_the_same_before_and_after_the_table_is_made_again(name):
    source = zoo.tokenizer_json(name)
    twins = tokenizers.Tokenizer.from_str(source), isotok.Tokenizer.from_str(source)
    agree(twins, lambda tok: (tok.add_tokens(["Naïve"]), tok.add_special_tokens(["<x>"])))
    ids = [*twins[0].encode("a Naïve <x> 中文😀").ids, 10**7]
    for _ in range(60):
        agree(
            twins, lambda tok: [tok.decode(ids[i:], skip) for i in (0, 3) for skip in (True, False)]
        )
    assert twins[1]._state.assembly.decoding


def test_editing_a_listed_token_changes_neither_the_tokenizer_nor_another_listing():
    tok = isotok.Tokenizer(isotok.models.BPE())
    tok.add_tokens(["a"])
    edited, other = (tok.get_added_tokens_decoder()[0] for _ in range(2))
    edited.content, edited.special = "b", True
    assert (edited.content, edited.special) == ("b", True)
    assert other == tok.get_added_tokens_decoder()[0] == isotok.AddedToken("a")


def test_an_added_token_keeps_its_id_when_a_new_model_has_it_too():
    def ids(lib):
        tok = lib.Tokenizer(lib.models.WordLevel({"a": 0, "b": 1}, "a"))
        tok.add_tokens(["b", "c"])
        before = list(map(tok.token_to_id, "abcd"))
        tok.model = lib.models.WordLevel({"c": 0, "a": 1, "d": 2, "b": 3}, "a")
        tok.add_tokens(["e"])
        return before, list(map(tok.token_to_id, "abcde")), tok

    *ours, tok = ids(isotok)
    assert ours == list(ids(tokenizers)[:2])
    assert list(map(pickle.loads(pickle.dumps(tok)).token_to_id, "abcde")) == ours[1]


def test_tokens_added_one_by_one_are_found_after_any_number_of_false_starts():
    ours, theirs = (lib.Tokenizer(lib.models.BPE({"é": 0}, [])) for lib in (isotok, tokenizers))
    for count in range(12):
        for tok in ours, theirs:
            tok.add_tokens([f"éé{count}", f"éé{count}é"])
        text = f"{'ééx' * count}éé{count}é éé{count}"
        assert ours.encode(text).ids == theirs.encode(text).ids
