"""The short ways between ids, tokens and text, under the patch and after it."""

import copy
import inspect
import pickle

import numpy as np
import pytest
from transformers import BertTokenizer, TokenizersBackend

import isotok

TEXT = "Hello,  naïve 中文 world . Isn't\n</s> [SEP]"
VOCAB = {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "a": 3, "##b": 4}


def results(tok):
    ids, tokens = tok.encode(TEXT), tok.tokenize(TEXT)
    return [
        (ids, tokens, tok.tokenize(""), tok.tokenize(TEXT, TEXT, add_special_tokens=True)),
        [tok.convert_ids_to_tokens(each) for each in (ids, ids[0], np.array(ids), [], [10**8])],
        tok.convert_ids_to_tokens(ids, skip_special_tokens=True),
        [tok.convert_tokens_to_ids(t) for t in (tokens, tokens[0], "?!?!x", ["?!?!x"], (), [])],
        [tok.convert_tokens_to_string(each) for each in (tokens, tokens[1:], ["?!中"], [])],
        (tok.decode(ids), tok.batch_decode([ids])),
    ]


@pytest.mark.parametrize("name", ["gpt2", "bert-uncased", "t5", "clip"])
def test_conversions_are_those_of_stock(load, folder, name):
    stock, patched = load(folder(name), stages="class")
    under_the_patch = results(patched)
    isotok.unpatch_transformers()
    assert under_the_patch == results(patched) == results(stock)


def unpatched(kind=BertTokenizer):
    isotok.patch_transformers()
    tok = kind(vocab=VOCAB)
    isotok.unpatch_transformers()
    return tok


def test_a_tokenizer_keeps_its_short_ways_after_the_patch(monkeypatch):
    tok = unpatched()
    assert inspect.signature(tok.encode) == inspect.signature(BertTokenizer(vocab=VOCAB).encode)
    assert tok.encode("Ab") == [1, 3, 4, 2]
    tok.backend_tokenizer.normalizer.lowercase = False
    assert tok.encode.short_way and tok.encode("Ab") == [1, 0, 2]
    monkeypatch.setattr(TokenizersBackend, "encode", lambda self, text: "theirs")
    assert tok.encode("a") == "theirs"


def as_datasets_copies(tok):
    other = object.__new__(type(tok))
    vars(other).update(copy.deepcopy(vars(tok), {id(tok): other}))
    return copy.copy(other)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t)), as_datasets_copies]
)
def test_a_copy_does_not_use_the_methods_of_its_original(clone):
    tok = unpatched()
    other = clone(tok)
    other.truncation_side = "left"
    assert other.encode("ab", truncation=True, max_length=3) == [1, 4, 2]
    assert tok.encode("ab", truncation=True, max_length=3) == [1, 3, 2]


def test_a_class_that_copies_itself_keeps_nothing():
    class Own(BertTokenizer):
        def __getstate__(self):
            return vars(self).copy()

    assert "encode" not in vars(unpatched(Own))
