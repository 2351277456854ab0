"""Corners of the reference that random pipelines seldom reach."""

import json

import tokenizers
from generate.patterns import charsmap, precompiled

import isotok


def test_an_unknown_token_that_is_a_fallback_byte_keeps_its_piece():
    vocab = [["<0xC3>", 0.0], ["<0xA9>", 0.0], ["a", -1.0]]
    model = {"type": "Unigram", "unk_id": 0, "byte_fallback": True, "vocab": vocab}
    source = json.dumps({"model": model})
    for text, tokens in [("aé", ["a", "<0xC3>", "<0xA9>"]), ("aè", ["a", "è"])]:
        assert tokenizers.Tokenizer.from_str(source).encode(text).tokens == tokens
        assert isotok.Tokenizer.from_str(source).encode(text).tokens == tokens


def test_a_deletion_at_the_start_is_not_charged_to_text_without_width():
    steps = [{"type": "Prepend", "prepend": ""}, precompiled(charsmap({"1": "", "s": "x"}))]
    model = {"type": "WordLevel", "vocab": {"?": 0, "1x": 1}, "unk_token": "?"}
    source = json.dumps({"normalizer": {"type": "Sequence", "normalizers": steps}, "model": model})
    expected = tokenizers.Tokenizer.from_str(source).encode("1s")
    actual = isotok.Tokenizer.from_str(source).encode("1s")
    assert (actual.ids, actual.offsets) == (expected.ids, expected.offsets) == ([1], [(0, 2)])


def test_merges_of_one_token_keep_their_order_where_the_unknown_token_is_a_part():
    vocab, merges = {"a": 0, "aa": 1, "aaa": 2}, [["aa", "a"], ["a", "aa"]]
    model = {"type": "BPE", "vocab": vocab, "merges": merges, "unk_token": "aa"}
    source = json.dumps({"model": model})
    assert tokenizers.Tokenizer.from_str(source).encode("a?a").ids == [0, 2]
    assert isotok.Tokenizer.from_str(source).encode("a?a").ids == [0, 2]
