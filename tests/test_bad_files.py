"""Files made to exhaust time or memory end in the reference's result or a clear error."""

import json
import struct

import pytest
import tokenizers
from generate.patterns import charsmap, precompiled
from processes import isolated, memory_cap, only_linux

from isotok import SpecError, Tokenizer

pytestmark = only_linux
CAP = 512 << 20
LETTERS = {"type": "BPE", "vocab": {"a": 0, "b": 1, "c": 2, " ": 3}, "merges": []}
WORD_PIECE = {"continuing_subword_prefix": "##", "max_input_chars_per_word": 9, "unk_token": "a"}
FLAGS = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)


def load(library=Tokenizer, **sections):
    return library.from_str(json.dumps({"model": LETTERS} | sections))


def split(pattern):
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def assert_as_reference(text, **sections):
    expected = load(tokenizers.Tokenizer, **sections).encode(text)
    with memory_cap(CAP):
        actual = load(**sections).encode(text)
        assert (actual.ids, actual.word_ids) == (expected.ids, expected.word_ids)


@isolated
def test_ids_in_the_billions():
    for model in (
        LETTERS,
        {"type": "WordPiece", **WORD_PIECE},
        {"type": "WordLevel", **WORD_PIECE},
    ):
        for huge in (2**24, 4_000_000_000, 2**32, 10**30, -1):
            with memory_cap(CAP), pytest.raises(SpecError, match=r"model.vocab\['b'\].*an id from"):
                load(model=model | {"vocab": {"a": 0, "b": huge}})
        with memory_cap(CAP):
            tokenizer = load(model=model | {"vocab": {"a": 0, "b": 2_000_000}})
            assert tokenizer.decode(tokenizer.encode("b").ids) == "b"
    assert_as_reference("ab<s>", added_tokens=[{"id": 4_000_000_000, "content": "<s>", **FLAGS}])
    ends = {"cls": ["[", 4_000_000_000], "sep": ["]", 2**32 - 1]}
    assert_as_reference("ab", post_processor={"type": "BertProcessing", **ends})


@pytest.mark.parametrize(
    ("merge", "cause"),
    [("a x", "'x' is not"), ("x a", "'x' is not"), ("a b", "merge of 'a' and 'b'")],
)
def test_a_merge_that_names_a_missing_token(merge, cause):
    with pytest.raises(SpecError, match=rf"model.merges\[0\].*{cause}"):
        load(model=LETTERS | {"merges": [merge]})


@isolated
def test_regexes_whose_automata_explode():
    text = "abbab" * 20 + "c ab"
    for pattern in (
        "[ab]*a[ab]{40}",
        "(?:(?:[ab]{1,40}c){1,40} ){1,40}",
        "(?:a{1000}){1000}|b",
        "".join(f"(?=.{{{n}}}[ab])" for n in range(40)) + ".",
        "|".join(f"{n:b}".replace("0", "a").replace("1", "b") for n in range(20_000, 0, -1)),
        "|".join(f"[^{chr(0x4E00 + n)}]{chr(0x5E00 + n)}" for n in range(600)) + "|b",
        "(" * 500 + "ab" + ")" * 500,
        "[" * 500 + "ab" + "]" * 500,
        "(?i)" + r"\p{L}\P{Lu}\w" * 300 + "|b",
    ):
        assert_as_reference(text, pre_tokenizer=split(pattern))


@isolated
def test_regexes_that_nest_or_backtrack_without_end():
    with memory_cap(CAP):
        for opening, closing in ("()", "[]", ("(?=", ")")):
            with pytest.raises(SpecError, match=r"pre_tokenizer.*(depth|memory)"):
                load(pre_tokenizer=split(opening * 100_000 + "a" + closing * 100_000))
        with pytest.raises(ValueError, match="regex gave up"):
            load(pre_tokenizer=split(r"((a|aa)+)\1[bc]")).encode("a" * 200 + " b")


def nested(field, depth, stage):
    return f'{{"type": "Sequence", "{field}": [' * depth + json.dumps(stage) + "]}" * depth


@isolated
def test_deep_nesting():
    for section, field, stage in (
        ("normalizer", "normalizers", {"type": "Lowercase"}),
        ("pre_tokenizer", "pretokenizers", {"type": "WhitespaceSplit"}),
        (
            "post_processor",
            "processors",
            {"type": "BertProcessing", "cls": ["a", 0], "sep": ["b", 1]},
        ),
        ("decoder", "decoders", {"type": "Fuse"}),
    ):
        assert_as_reference("A b", **{section: json.loads(nested(field, 60, stage))})
        for depth in (70, 400, 1_000_000):
            text = f'{{"model": {json.dumps(LETTERS)}, "{section}": {nested(field, depth, stage)}}}'
            with memory_cap(CAP), pytest.raises(SpecError, match="nested"):
                Tokenizer.from_str(text)


@isolated
def test_long_rows_of_stages_and_long_tokens():
    many = {"type": "Sequence", "pretokenizers": [split("a"), split("[bc]+")] * 1000}
    assert_as_reference("abc ab", pre_tokenizer=many)
    long_token = "a" * 100_000
    added = [{"id": 4, "content": long_token + "b", **FLAGS}]
    assert_as_reference(long_token[:500] + " " + long_token + "b", added_tokens=added)
    unigram = {"type": "Unigram", "unk_id": 0, "vocab": [["a", -1], [long_token[:20_000], -1]]}
    assert_as_reference("a" * 100, model=unigram)


@isolated
def test_a_normalizer_that_doubles_the_text_again_and_again():
    double = {"type": "Replace", "pattern": {"String": "a"}, "content": "a" * 1000}
    tokenizer = load(normalizer={"type": "Sequence", "normalizers": [double] * 9})
    with memory_cap(CAP), pytest.raises(MemoryError):
        tokenizer.encode("a")
    assert tokenizer.encode("bc").ids == [1, 2]


def with_unit(blob, index, unit):
    return blob[: 4 + 4 * index] + struct.pack("<I", unit) + blob[8 + 4 * index :]


RULES = charsmap({"a": "é"})  # the root is unit 0, and the leaf of "a" is unit 512


@pytest.mark.parametrize(
    ("blob", "cause"),
    [
        (b"", "shorter than its header"),
        (b"\xff\xff\xff\xff" + RULES[4:], "shorter than its header"),
        (RULES[:-2], "utf-8"),
        (struct.pack("<I", 0), "points outside itself"),
        (with_unit(RULES, 0, 0xFFFFFE00), "points outside itself"),
        (with_unit(RULES, 512, 0xFFFFFFFF), "outside its outputs"),
        (with_unit(RULES, 512, 0x80000001), "outside its outputs"),
    ],
    ids=range(7),
)
def test_a_damaged_precompiled_map(blob, cause):
    assert load(normalizer=precompiled(RULES)).normalizer.normalize_str("ab") == "éb"
    with pytest.raises(ValueError, match=cause):
        load(normalizer=precompiled(blob)).encode("ab")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "tokenizer.json").open("wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(SpecError, match="larger than the limit"):
        Tokenizer.from_file(path)
