"""The DecodeStream that the patch puts into `tokenizers.decoders`."""

import copy
import pickle
import random
import sys
import types

import pytest
import tokenizers
from tokenizers.decoders import DecodeStream as StockStream

import isotok


@pytest.mark.parametrize("name", ["gpt2", "mistral-v1"])
def test_it_takes_both_kinds_of_backend(name, load, folder):
    stock, patched = (tok.backend_tokenizer for tok in load(folder(name)))
    ids = stock.encode("Hello 🙂𝄞 wörld</s><|endoftext|> 中").ids

    def pieces(kind, backend):
        stream = kind(ids=ids[:2], skip_special_tokens=True)
        texts = [stream.step(backend, token_id) for token_id in ids[2:5]]
        twin = copy.copy(stream)
        texts += [stream.step(backend, token_id) for token_id in [*ids[5:], 10**6]]
        with pytest.raises(TypeError):
            stream.step(backend, -1)
        return texts, twin.step(backend, ids[5:])

    expected = pieces(StockStream, stock)
    assert pieces(tokenizers.decoders.DecodeStream, stock) == expected
    assert pieces(tokenizers.decoders.DecodeStream, patched) == expected


def test_it_reaches_modules_that_imported_the_name(monkeypatch):
    module = types.ModuleType("early_importer")
    module.DecodeStream = StockStream
    monkeypatch.setitem(sys.modules, module.__name__, module)
    isotok.patch_transformers()
    assert module.DecodeStream is tokenizers.decoders.DecodeStream is not StockStream
    isotok.unpatch_transformers()
    assert module.DecodeStream is tokenizers.decoders.DecodeStream is StockStream


@pytest.mark.parametrize("name", ["gpt2", "mistral-v1"])
def test_it_may_change_its_kind_of_backend_at_any_step(name, load, folder):
    backends = [tok.backend_tokenizer for tok in load(folder(name))]
    ids = backends[0].encode("Hello 🙂𝄞 wörld</s><|endoftext|> 中𝄞 x").ids
    rng = random.Random(0)
    for seed in [*range(6)] * 10:
        stock, stream = (
            k(ids[:seed], True) for k in (StockStream, tokenizers.decoders.DecodeStream)
        )
        for token_id in ids[seed:]:
            assert stream.step(rng.choice(backends), token_id) == stock.step(backends[0], token_id)


def test_it_keeps_only_the_last_ids(load, folder):
    backend = load(folder("gpt2"))[1].backend_tokenizer
    stream = tokenizers.decoders.DecodeStream()
    for token_id in range(1000, 6000):
        stream.step(backend, token_id)
    assert len(pickle.dumps(stream)) < 500
    assert pickle.loads(pickle.dumps(stream)).step(backend, 995) == " world"
