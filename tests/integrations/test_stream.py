"""The DecodeStream that the patch puts into `tokenizers.decoders`."""

import copy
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
