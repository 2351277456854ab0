"""Fills a cache folder with OpenAI's files, so that neither library downloads one."""

import hashlib
import json
from base64 import b64encode

import pytest
import zoo
from folders import VOCAB

from isotok import tiktoken
from isotok.loading import openai
from isotok.native.alphabet import STAND_INS


def token_bytes(token):
    return bytes(map(STAND_INS.index, token))


def published_files():
    vocabulary = zoo.read("native/vocab-merges/gpt2/vocab.json")
    tokens = map(token_bytes, list(json.loads(vocabulary))[:-1])
    r50k = b"".join(b"%b %d\n" % (b64encode(token), rank) for rank, token in enumerate(tokens))
    spaces = b"".join(b"%b %d\n" % (b64encode(b" " * n), 50255 + n) for n in range(2, 26))
    return {
        "gpt-2/encodings/main/encoder.json": vocabulary,
        "gpt-2/encodings/main/vocab.bpe": zoo.read("native/vocab-merges/gpt2/merges.txt"),
        "encodings/r50k_base.tiktoken": r50k,
        "encodings/p50k_base.tiktoken": r50k + spaces,
        "encodings/cl100k_base.tiktoken": zoo.read("native/tiktoken/cl100k_base.tiktoken"),
        "encodings/o200k_base.tiktoken": zoo.read("native/tiktoken/o200k_base.tiktoken"),
    }


@pytest.fixture(scope="session")
def filled_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiktoken")
    for path, content in published_files().items():
        name = hashlib.sha1(f"{openai.SERVER}/{path}".encode()).hexdigest()
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def filled_cache(filled_folder, monkeypatch):
    def refuse(address):
        raise AssertionError(f"{address} is not in the cache, or has another hash")

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(filled_folder))
    monkeypatch.setattr("tiktoken.load.read_file", refuse)
    monkeypatch.setattr("isotok.loading.tiktoken_cache.read_file", refuse)


@pytest.fixture
def small_arguments():
    return {
        "name": "small",
        "pat_str": r" ?\p{L}++|\p{N}{1,3}+|\s++$|\s+(?!\S)|[^\p{L}\p{N}]+",
        "mergeable_ranks": {token_bytes(token): rank for token, rank in VOCAB.items()},
        "special_tokens": {"<|endoftext|>": 300, "[é]": 2**31, "]x": 5},
    }


@pytest.fixture
def small(small_arguments):
    return tiktoken.Encoding(**small_arguments)
