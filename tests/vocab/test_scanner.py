"""The compiled reader of `model.vocab` and `model.merges` against `json`."""

import json
import pickle
import random

import pytest

import isotok
from isotok.spec import parse_spec, parsing
from isotok.vocab.scanner import lift_tables

TOKENS = [
    "a",
    "b",
    "ab",
    "é",
    "aé",
    '"',
    "\\",
    "\n\t\b\f\r/",
    "😀",
    "한",
    "\0",
    "",
    "a b",
    "#version",
]
VOCAB = {token: 3 * i for i, token in enumerate(TOKENS)}
SCORES = [-1.5, 0, -3, 1e-7, -2.5e20, -0.0, -13.345678901234567, 12345678901234]
MODELS = [
    {"type": "BPE", "vocab": VOCAB, "merges": ["a b", "a é"]},
    {"merges": [["a", "b"], ["a", "é"], ["", "a b"]], "vocab": VOCAB},
    {"type": "WordLevel", "vocab": VOCAB, "unk_token": "a"},
    {"type": "Unigram", "unk_id": 0, "vocab": list(zip(TOKENS, SCORES * 2, strict=False))},
]
LAYOUTS = [{}, {"ensure_ascii": False, "separators": (",", ":")}, {"indent": "\t"}]
DOCUMENTS = [
    json.dumps({"decoder": {"type": "BPEDecoder", "suffix": '\\"model": {'}, "model": m}, **layout)
    for m in MODELS
    for layout in LAYOUTS
]
INSERTS = [
    *(bytes([byte]) for byte in b'"\\{}[],: \n\x0c\x00\x1f\x7f-+.eE019ug\x80\xc3\xf0\xff'),
    *b"NaN -Infinity null true 1e999 -0 4294967296 16777216 12345678901234567890123".split(),
    *rb"\ud83d \ude00 \uD83D\u0041 \u00E9 \u0020 \/ \x".split(),
    *b"\xc0\x80 \xe0\x80\x80 \xed\xa0\x80 \xf4\x90\x80\x80 \xf8\x88\x80\x80 \xef\xbb\xbf".split(),
    *(b'"a":1,', b'"#version: 1",', b'"vocab":{"z":0},', b'"merges":["b a"],', b'"vocab":NaN,'),
    *(b',"model":{"vocab":[["z",0.5]]}', b',"voc\\u0061b":{"z":0}', b'"x":{"vocab":{"z":0}},'),
]


def outcome(data):
    try:
        tokenizer = isotok.Tokenizer.from_buffer(data)
    except isotok.SpecError as error:
        return str(error)
    ids = [tokenizer.token_to_id(token) for token in TOKENS]
    return ids, tokenizer.get_vocab_size(), tokenizer.to_str()


@pytest.mark.parametrize("document", DOCUMENTS, ids=range(len(DOCUMENTS)))
def test_damaged_files_fare_as_with_json_alone(document, monkeypatch):
    whole = document.encode()
    assert len(lift_tables(whole)[1]) == document.count('"vocab"') + document.count('"merges"')
    choose = random.Random(document)
    files = [whole[:end] for end in range(len(whole) + 1)]
    for _ in range(2000):
        at = choose.randrange(len(whole))
        files.append(
            whole[:at] + choose.choice([b"", *INSERTS]) + whole[at + choose.randrange(3) :]
        )
    outcomes = list(map(outcome, files))
    assert sum(not isinstance(each, str) for each in outcomes) > 50
    monkeypatch.setattr(parsing, "lift_tables", lambda data: (data, []))
    for data, packed in zip(files, outcomes, strict=True):
        assert packed == outcome(data), data


@pytest.mark.parametrize("insert", [b"", b"\\\\", b'\\"', "é".encode(), *INSERTS])
def test_long_strings_fare_as_with_json_alone(insert, monkeypatch):
    suffix = "a" * 5000
    document = {"model": MODELS[0], "decoder": {"type": "BPEDecoder", "suffix": suffix}}
    whole = json.dumps(document).encode()
    assert lift_tables(whole)[1][-1] == suffix
    places = [len(whole) - back for back in (0, 1, 2, 3, 4, 5003, 5004, 5005, 5006)]
    files = [whole[:at] + insert + rest for at in places for rest in (b"", whole[at:])]
    outcomes = list(map(outcome, files))
    monkeypatch.setattr(parsing, "lift_tables", lambda data: (data, []))
    assert outcomes == list(map(outcome, files))


@pytest.mark.parametrize("model", MODELS)
def test_a_packed_vocabulary_reads_compares_and_pickles_as_the_plain_one(model):
    text = json.dumps({"model": model})
    packed = parse_spec(text).model
    expected = json.loads(text, parse_float=parsing.parse_float)["model"]["vocab"]
    plain = packed.replace(vocab=expected)
    assert plain.packed_vocab().buffers() == packed.packed_vocab().buffers()
    assert type(packed.vocab) is type(expected)
    assert packed.vocab == expected
    assert plain == packed == parse_spec(text).model == pickle.loads(pickle.dumps(packed))
    assert packed != packed.replace(vocab=type(expected)())
