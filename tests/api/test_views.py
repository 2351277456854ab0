import copy
import json
import pickle
from pathlib import Path

import pytest
import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, processors
from twins import BERT, FAILED, FILES, ROBERTA, agree, load, template

import isotok

TEXT = "Ab é  a1 b"


def make_template():
    return processors.TemplateProcessing("[X] $A", "$A [X] $B:1", [("[X]", 9)])


EDITS = [
    ("normalizer", normalizers.BertNormalizer, "lowercase", False),
    ("normalizer", normalizers.BertNormalizer, "strip_accents", False),
    ("normalizer", normalizers.Strip, "left", False),
    ("normalizer", lambda: normalizers.Prepend("a"), "prepend", "b"),
    ("normalizer", lambda: normalizers.Replace("a", "b"), "content", "c"),
    ("pre_tokenizer", pre_tokenizers.ByteLevel, "add_prefix_space", False),
    ("pre_tokenizer", pre_tokenizers.Metaspace, "prepend_scheme", "never"),
    ("pre_tokenizer", pre_tokenizers.Digits, "individual_digits", True),
    ("pre_tokenizer", pre_tokenizers.FixedLength, "length", 2),
    ("pre_tokenizer", lambda: pre_tokenizers.CharDelimiterSplit(" "), "delimiter", "b"),
    ("pre_tokenizer", lambda: pre_tokenizers.Split(" ", "removed"), "behavior", "merged_with_next"),
    ("post_processor", processors.ByteLevel, "trim_offsets", False),
    ("post_processor", lambda: processors.BertProcessing(("s", 1), ("c", 2)), "sep", ("t", 3)),
    ("decoder", decoders.WordPiece, "prefix", "a"),
    ("decoder", decoders.Metaspace, "replacement", "Ġ"),
    ("model", lambda: models.BPE({"a": 0, "u": 1}, []), "unk_token", "u"),
    ("model", lambda: models.WordPiece({"a": 0, "[UNK]": 1}), "max_input_chars_per_word", 0),
]


def behaviour(tok):
    return [json.loads(tok.to_str()), tok.encode(TEXT, TEXT), tok.decode([0, 14, 1, 0])]


@pytest.mark.parametrize(("section", "make", "name", "value"), EDITS)
def test_a_stage_can_be_set_and_then_edited_in_place(section, make, name, value):
    def edit(tok):
        tok.add_tokens(["Ab"])
        setattr(tok, section, make())
        stage = getattr(tok, section)
        before = [type(stage).__name__, getattr(stage, name), tok.to_str()]
        setattr(getattr(tok, section), name, value)
        return [before, getattr(stage, name), json.loads(stage.__getstate__()), behaviour(tok)]

    assert agree(load(), edit) != FAILED


@pytest.mark.parametrize("single", ["$ [X]:2", "$3", ["[X]", "$a:1"], "$C", "a:b"])
def test_setting_a_template(single):
    def edit(tok):
        tok.post_processor = make_template()
        tok.post_processor.single = single
        return tok.encode("ab")

    agree(load(), edit)


def test_steps_of_a_sequence_are_live():
    def edit(tok):
        tok.normalizer = normalizers.Sequence([normalizers.NFD(), normalizers.BertNormalizer()])
        tok.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Digits()] * 2)
        tok.normalizer[1].lowercase = False
        tok.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Digits(), pre_tokenizers.ByteLevel()]
        )
        tok.pre_tokenizer[0] = pre_tokenizers.WhitespaceSplit()
        steps = [type(step).__name__ for step in tok.pre_tokenizer]
        return [len(tok.normalizer), steps, behaviour(tok)]

    assert agree(load(), edit) != FAILED


def test_a_replaced_stage_is_detached_and_can_be_put_back():
    def edit(tok):
        old = tok.pre_tokenizer
        tok.pre_tokenizer.use_regex = False
        tok.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        old.add_prefix_space = True
        detached = behaviour(tok)
        tok.pre_tokenizer = old
        return [detached, behaviour(tok)]

    assert agree(load(), edit) != FAILED


def test_an_edit_does_not_reach_a_copy():
    tok = load()[1]
    stage, other = tok.pre_tokenizer, copy.copy(tok)
    stage.add_prefix_space = True
    assert tok.encode("a").tokens == ["Ġa"]
    assert (other.encode("a").tokens, other.pre_tokenizer.add_prefix_space) == (["a"], False)
    for duplicate in (copy.deepcopy(stage), pickle.loads(pickle.dumps(stage))):
        duplicate.add_prefix_space = False
        assert tok.pre_tokenizer.add_prefix_space


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("processor", [BERT, ROBERTA, template("x A y", "B x A")])
def test_calls_on_stages(name, processor):
    def calls(tok):
        model, first = tok.model, tok.encode("ab a", add_special_tokens=False)
        return [
            tok.normalizer and tok.normalizer.normalize_str(TEXT),
            tok.pre_tokenizer.pre_tokenize_str(TEXT),
            [(token.id, token.value, token.offsets) for token in model.tokenize("abé")],
            [model.token_to_id("ab"), model.token_to_id("<s>"), model.id_to_token(99)],
            tok.decoder and tok.decoder.decode(["Ġa", "Ã", "©"]),
            [tok.post_processor.num_special_tokens_to_add(flag) for flag in (False, True)],
            tok.post_processor.process(first, first),
        ]

    assert agree(load(name, post_processor=processor), calls) != FAILED


@pytest.mark.parametrize("name", FILES)
def test_model_save(name, tmp_path):
    def save(tok):
        return [(path, Path(path).read_text()) for path in tok.model.save(str(tmp_path), "p")]

    assert agree(load(name), save) != FAILED


@pytest.mark.parametrize("name", FILES)
def test_a_tokenizer_from_a_model(name):
    reference, ours = load(name)
    expected = tokenizers.Tokenizer(reference.model).to_str()
    for model in (reference.model, ours.model, ours.to_spec().model):
        assert isotok.Tokenizer(model).to_str() == expected


def test_refused_stages_and_values_change_nothing():
    tok = load()[1]
    before = tok.to_str()
    custom = pre_tokenizers.PreTokenizer.custom(object())
    for stage in (custom, pre_tokenizers.Sequence([custom])):
        with pytest.raises(TypeError, match="custom Python step"):
            tok.pre_tokenizer = stage
    for stage in (normalizers.NFC(), tok.decoder, "ByteLevel"):
        with pytest.raises(TypeError, match="must be a PreTokenizer"):
            tok.pre_tokenizer = stage
    with pytest.raises(TypeError, match="must be a Model"):
        tok.model = None
    with pytest.raises(ValueError, match=r"ByteLevel\.use_regex: expected true or false"):
        tok.pre_tokenizer.use_regex = "no"
    with pytest.raises(AttributeError, match="lowercase"):
        tok.pre_tokenizer.lowercase = True
    assert tok.to_str() == before


def test_a_word_that_comes_again_gets_new_tokens_with_the_same_fields():
    vocab = {token: i for i, token in enumerate([*"0123456789", "12", "123", "00"])}
    merges = [("1", "2"), ("12", "3"), ("0", "0")]
    ours, theirs = isotok.models.BPE(vocab, merges), tokenizers.models.BPE(vocab, merges)
    for word in [f"{number * 7 % 5000}" for number in range(12_000)] + ["123" * 9] * 2:
        tokens = ours.tokenize(word)
        assert [t.as_tuple() for t in tokens] == [t.as_tuple() for t in theirs.tokenize(word)]
        tokens.pop().__init__(99, "changed", (0, 0))
