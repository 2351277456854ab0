"""Runs the recipes of docs/decoding.md."""

import re
from pathlib import Path

import pytest
import zoo

import isotok

PAGE = (Path(__file__).parents[2] / "docs/decoding.md").read_text(encoding="utf-8")


def run_recipe(engine):
    pytest.importorskip(engine)
    tokenizer = isotok.Tokenizer.from_str(zoo.tokenizer_json("gpt2"))
    names = {"tokenizer": tokenizer, "ids": tokenizer.encode("Hello 中").ids, "eos": 50256}
    exec(re.search(rf"(import {engine}\n.*?)```", PAGE, re.DOTALL)[1], names)
    names["matcher"].reset()
    return names


def continuations(tokenizer):
    """The ids that can follow `Hello 中` in `Hello 中+`; GPT-2 has no token for two of 中."""
    pieces = enumerate(tokenizer.vocab_bytes())
    return {50256, *(i for i, piece in pieces if "中中".encode().startswith(piece))}


def test_llguidance_allows_exactly_the_tokens_that_fit():
    names = run_recipe("llguidance")
    names["matcher"].consume_tokens(names["ids"])
    allowed = {i for i, bias in enumerate(names["matcher"].compute_logit_bias()) if bias}
    assert allowed == continuations(names["tokenizer"])


def test_xgrammar_allows_exactly_the_tokens_that_fit():
    names = run_recipe("xgrammar")
    matcher = names["matcher"]
    assert all(map(matcher.accept_token, names["ids"]))
    allowed = {i for i in range(50257) if matcher.fork().accept_token(i)}
    assert allowed == continuations(names["tokenizer"])
