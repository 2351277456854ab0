import copy
import gc
import json

import pytest
import tokenizers
from twins import BERT, BYTE_LEVEL, FAILED, FILES, ROBERTA, added, agree, template

import isotok
from isotok.spec import parse_spec, parsing, read_spec

MODEL = {"model": {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"}}
REPLACE = {"type": "Replace", "pattern": {"Regex": "a"}, "content": "b"}
METASPACE = {
    "type": "Metaspace",
    "replacement": "_",
    "add_prefix_space": True,
    "prepend_scheme": "first",
    "split": False,
}
SAMPLES = {
    "normalizer": [
        {"type": "NFKC"},
        {"type": "Strip", "strip_left": True, "strip_right": False},
        {"type": "Prepend", "prepend": "a"},
        {"type": "Sequence", "normalizers": [REPLACE]},
        {"type": "BertNormalizer", "strip_accents": True}
        | dict.fromkeys(["clean_text", "handle_chinese_chars", "lowercase"], True),
    ],
    "pre_tokenizer": [
        BYTE_LEVEL | {"use_regex": False},
        METASPACE,
        METASPACE | {"add_prefix_space": False, "prepend_scheme": "never"},
        {"type": "Split", "pattern": {"String": "a"}, "behavior": "Removed", "invert": True},
        {"type": "CharDelimiterSplit", "delimiter": "-"},
        {"type": "FixedLength", "length": 2},
        {"type": "Sequence", "pretokenizers": [{"type": "Punctuation", "behavior": "Removed"}]},
    ],
    "post_processor": [
        ROBERTA,
        template("x", "B"),
        {"type": "Sequence", "processors": [BERT, BYTE_LEVEL]},
    ],
    "decoder": [
        {"type": "BPEDecoder", "suffix": "a"},
        {"type": "WordPiece", "prefix": "#", "cleanup": True},
        {"type": "CTC", "pad_token": "p", "word_delimiter_token": "|", "cleanup": True},
        {"type": "Strip", "content": " ", "start": 1, "stop": 0},
        {"type": "Sequence", "decoders": [{"type": "Fuse"}, REPLACE]},
    ],
    "model": [
        MODEL["model"],
        {"type": "BPE", "vocab": {"a": 0}, "merges": [], "dropout": 0.5, "fuse_unk": True},
        {"type": "Unigram", "vocab": [["a", -1.5]], "unk_id": 0, "byte_fallback": True},
        FILES["wordpiece"]["model"] | {"vocab": {"a": 0}},
    ],
    "added_tokens": [[added("b", special=True)]],
    "truncation": [{"direction": "Left", "max_length": 9, "strategy": "OnlyFirst", "stride": 1}],
    "padding": [
        {"strategy": {"Fixed": 3}, "direction": "Left", "pad_to_multiple_of": 2}
        | {"pad_id": 1, "pad_type_id": 2, "pad_token": "p"}
    ],
    "version": ["1.0"],
}
OTHERS = [None, False, 1, -1, 0.5, "z", "Bert", "Sequence", "BatchLongest", {}]


def mutations(value):
    """Every way to drop, replace or add one thing."""
    yield from OTHERS
    if isinstance(value, dict):
        yield value | {"unknown": 1}
        for key in value:
            yield {name: item for name, item in value.items() if name != key}
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for changed in mutations(value[key]):
                result = copy.copy(value)
                result[key] = changed
                yield result


@pytest.mark.parametrize("section", SAMPLES)
def test_we_take_and_refuse_the_sections_that_the_reference_does(section):
    outcomes = set()
    for sample in SAMPLES[section]:
        for value in [sample, *mutations(sample)]:
            text = json.dumps(MODEL | {section: value})
            result = agree(
                (tokenizers, isotok), lambda lib, text=text: lib.Tokenizer.from_str(text).to_str()
            )
            outcomes.add(result == FAILED)
    assert outcomes == {True, False}


def with_section(**sections):
    return json.dumps(MODEL | sections).encode()


def nested(depth):
    stage = {"type": "NFC"}
    for _ in range(depth):
        stage = {"normalizers": [stage]}
    return with_section(normalizer=stage)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not valid JSON"),
        (with_section()[:-5], "not valid JSON: .* line 1"),
        (b"[]", "expected an object, found an array"),
        (b"{}", "missing field `model`"),
        (b'{"model": "\xff"}', "not UTF-8: invalid start byte at byte 11"),
        (with_section().decode().encode("utf-16"), "not UTF-8"),
        (b'{"model": NaN}', "NaN is not a JSON number"),
        (b'{"model": 1e999}', "not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (nested(100), "normalizer.*nested more than 64 levels"),
        (with_section(normaliser=None), "normaliser: not a section"),
        (with_section(decoder={"type": "New"}), "decoder.type: expected one of BPEDecoder.*'New'"),
        (with_section(model={"vocab": {"\ud800": 0}}), r"model.vocab\['\\ud800'\]: .*surrogate"),
        (with_section(added_tokens=[added("\udc00")]), r"added_tokens\[0\].content: .*surrogate"),
        (
            with_section(normalizer={"normalizers": [REPLACE | {"content": 1}]}),
            r"normalizer.normalizers\[0\].content: expected a string, found 1",
        ),
        (with_section(model={"vocab": {}, "merges": ["a"]}), r"model.merges\[0\]: expected two"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_names_the_file_the_path_and_the_cause(content, message, tmp_path):
    path = tmp_path / "bad.json"
    path.write_bytes(content)
    with pytest.raises(isotok.SpecError, match=rf"bad\.json: .*{message}"):
        read_spec(path)
    assert gc.isenabled()


def test_files_as_editors_save_them():
    tree = MODEL | {"added_tokens": [added("😀"), added("\\ud800")]}
    plain = json.dumps(tree, ensure_ascii=False, indent=1)
    variants = [json.dumps(tree), "\ufeff" + plain, plain.replace("\n", "\r\n") + "\r\n"]
    for text in variants:
        assert parse_spec(text) == parse_spec(text.encode()) == parse_spec(plain)


def test_the_deepest_nesting_that_the_reference_takes():
    text = nested(62).decode()
    assert agree((tokenizers, isotok), lambda lib: lib.Tokenizer.from_str(text).to_str()) != FAILED


def test_reading_leaves_nothing_for_the_collector():
    text = with_section(post_processor=template("A", "A B"))
    parse_spec(text)
    gc.collect()
    gc.disable()
    try:
        parse_spec(text)
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_a_surrogate_in_a_str():
    with pytest.raises(isotok.SpecError, match="lone surrogate at character 2"):
        parse_spec('{"\ud800": 1}')


def test_an_oversized_file_is_refused_unread(tmp_path):
    path = tmp_path / "huge.json"
    with path.open("wb") as file:
        file.truncate(parsing.MAX_FILE_BYTES + 1)
    with pytest.raises(isotok.SpecError, match=r"huge\.json: larger than the limit"):
        read_spec(path)
