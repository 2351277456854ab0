"""Patterns whose scans read far ahead, and so would read the same text again and again."""

import json
import random

import pytest
import tokenizers
from folders import BYTE_LEVEL, VOCAB
from generate import SCALE, SEED
from processes import isolated

import isotok
from isotok.regex import compile_regex

# Each with a text that it reads to the end from every place.
FAR_READERS = {
    r"\s+$": " ",
    r"\s*[\r\n]+|\s": "\u3000",
    r"a*b|a": "a",
    r"(?:aaa)+b|(?:aa)+c|": "a",
    r"(?:é{70})+b|é(?=b)": "é",
    r"(?<=a)[aé ]+?b|\b": "aé ",
    r"\(.*\)": "(",
}


def specs(pattern):
    model = {"type": "BPE", "vocab": VOCAB, "merges": []}
    split = {
        "type": "Split",
        "pattern": {"Regex": pattern},
        "behavior": "Isolated",
        "invert": False,
    }
    replace = {"type": "Replace", "pattern": {"Regex": pattern}, "content": ""}
    to_bytes = BYTE_LEVEL | {"use_regex": False}
    yield {"model": model, "normalizer": replace, "pre_tokenizer": to_bytes}
    for steps in ([split, to_bytes], [to_bytes, split]):
        yield {"model": model, "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}


@pytest.mark.parametrize("pattern", FAR_READERS)
def test_marks_change_no_match(pattern):
    assert compile_regex(pattern) is not None
    draw = random.Random(SEED)
    for spec in map(json.dumps, specs(pattern)):
        ours, theirs = isotok.Tokenizer.from_str(spec), tokenizers.Tokenizer.from_str(spec)
        for _ in range(round(30 * SCALE)):
            runs = [FAR_READERS[pattern] * draw.choice([1, 16, 140, draw.randrange(300)])]
            runs *= 3
            text = "".join(run[draw.randrange(3) :] + draw.choice("xx\n\nbc)") for run in runs)
            mine, expected = ours.encode(text), theirs.encode(text)
            assert (mine.ids, mine.word_ids) == (expected.ids, expected.word_ids), text


@isolated
def test_texts_that_would_take_many_minutes_in_quadratic_time_are_encoded():
    for pattern, unit in FAR_READERS.items():
        for spec in specs(pattern):
            tokenizer = isotok.Tokenizer.from_str(json.dumps(spec))
            assert tokenizer.encode(unit * (300_000 // len(unit)) + "x").ids[-1] == ord("x")
