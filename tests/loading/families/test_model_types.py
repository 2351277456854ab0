"""Every model type of transformers whose class is built on TokenizersBackend, in a small folder."""

import functools
import io
import json

import pytest
import sentencepiece
import tokenizers
from folders import write
from transformers import AutoTokenizer, TokenizersBackend
from transformers.models.auto import tokenization_auto

import isotok
from isotok.errors import SpecError

TEXTS = [
    "",
    "Hello, world! It's 3:45pm; they'LL pay $1,234.50 (or 100%).",
    " a leading space,  two spaces,   three and one at the end ",
    "def f(x):\n    return {'a': [1, 2]}\t# ok\r\n\n",
    "``Quoted'' Ünïcödé café cafe\u0301 ﬁ ① ＡＢＣ नमस्ते",
    "你好，世界。 😀 a\u200bb\xa0c\x04d",
    "an unseen ж and ☃, <user> and x<user>y",
]
TRAINING = [*TEXTS[1:-1], "the mill turns and the barn is red", "hello there, little world"] * 3
CLASSES = {
    model_type: kind
    for model_type, name in tokenization_auto.TOKENIZER_MAPPING_NAMES.items()
    if name
    and isinstance(kind := tokenization_auto.tokenizer_class_from_name(name), type)
    and issubclass(kind, TokenizersBackend)
}
GENERIC = "TokenizersBackend"
REFUSED = {"Barthez", "Esmc", "FNet", "Lasr", "MLuke", "Nougat", "RemBert", "RoFormer"}
REFUSED |= {"SeamlessM4T", "XGLM"}
# Where each class expects its unknown piece. The rest have SentencePiece's own order.
T5_ORDER = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
ALBERT_ORDER = {"pad_id": 0, "unk_id": 1, "bos_id": -1, "eos_id": -1}
PIECE_ORDERS = dict.fromkeys(("T5", "VideoPrism", "Udop", "Pegasus"), T5_ORDER)
PIECE_ORDERS |= dict.fromkeys(("Albert", "DebertaV2", "Tipsv2"), ALBERT_ORDER)
CONTROLS = {"Albert": "[CLS],[SEP],[MASK]", "XLNet": "<cls>,<sep>,<eop>,<eod>"}
SETTINGS = {
    "Nllb": {"additional_special_tokens": ["eng_Latn", "fra_Latn"]},
    "Whisper": {"additional_special_tokens": ["<|startoftranscript|>", "<|notimestamps|>"]},
    "MarkupLM": {"tags_dict": {}},
}
OTHER_SETTINGS = {
    "add_prefix_space": True,
    "add_bos_token": True,
    "add_eos_token": True,
    "do_lower_case": False,
    "keep_accents": True,
    "split_by_punct": True,
    "legacy": False,
    "extra_ids": 3,
    "legacy_behaviour": True,
}


def stem(kind):
    return kind.__name__.removesuffix("Tokenizer")


@functools.cache
def pieces(algorithm, **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TRAINING),
        model_writer=model,
        model_type=algorithm,
        vocab_size=200 + 256 * options.get("byte_fallback", 0),
        hard_vocab_limit=False,
        character_coverage=1,
        minloglevel=2,
        num_threads=1,
        **options,
    )
    return model.getvalue()


@functools.cache
def merges(is_byte_level, word_end):
    split = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    learner = tokenizers.Tokenizer(tokenizers.models.BPE(end_of_word_suffix=word_end))
    if is_byte_level:
        learner.pre_tokenizer = split  # without its regex, so that merges cross every cut
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=480,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<|endoftext|>"],
        initial_alphabet=split.alphabet() if is_byte_level else [],
        end_of_word_suffix=word_end,
        max_token_length=5,
        show_progress=False,
    )
    words = [word for text in TRAINING for word in text.split()]
    learner.train_from_iterator(words if word_end else TRAINING, trainer)
    model = json.loads(learner.to_str())["model"]
    lines = ["#version: 0.2", *map(" ".join, model["merges"]), ""]
    return {"vocab.json": model["vocab"], "merges.txt": "\n".join(lines)}


def word_list():
    characters = sorted(set("".join(TRAINING).lower()) - set(" \t\r\n\xa0\x04"))
    names = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "<unk>", "hello", "world", "##llo"]
    return {"vocab.txt": "\n".join([*names, *characters, *(f"##{c}" for c in characters), ""])}


def vocabulary_files(kind):
    """Chosen by what the class itself says that it reads."""
    name, file = stem(kind), kind.vocab_files_names.get("vocab_file", "tokenizer.model")
    if file == "vocab.txt":
        return word_list()
    if file == "vocab.json" or name == "Qwen3_5":
        has_word_ends = name in ("CLIP", "Herbert", "OpenAIGPT")
        return merges(name not in ("Herbert", "OpenAIGPT"), "</w>" * has_word_ends)
    options = PIECE_ORDERS.get(name, {}) | {"control_symbols": CONTROLS.get(name, "<ctl>")}
    if name != "Nllb":  # a config's list of tokens makes transformers forget such pieces
        options["user_defined_symbols"] = "<user>"
    if name == "Pegasus":
        del options["control_symbols"]
    if kind.model is tokenizers.models.BPE or name == GENERIC:
        has_bytes = name not in ("Reformer", "Nllb")
        return {file: pieces("bpe", byte_fallback=has_bytes, **options)}
    return {file: pieces("unigram", **options)}


def assert_same(ours, theirs):
    backend = theirs.backend_tokenizer
    assert ours.special_tokens_map == theirs.special_tokens_map
    assert ours.get_vocab() == theirs.get_vocab()
    named = [f"a {token} b{token}c" for token in ours.special_tokens_map.values()]
    for text in (*TEXTS, *named):
        ids = backend.encode(text).ids
        assert ours.encode(text).ids == ids, text
        for skip in (False, True):
            assert ours.decode(ids, skip) == backend.decode(ids, skip), text
    pair, there = ours.encode("hello", "the mill"), backend.encode("hello", "the mill")
    assert (pair.ids, pair.type_ids, pair.offsets) == (there.ids, there.type_ids, there.offsets)


def naming(model_type):
    """A few types have no config class, so that only a class's name reaches their tokenizer."""
    if model_type in tokenization_auto.CONFIG_MAPPING_NAMES or stem(CLASSES[model_type]) == GENERIC:
        return {"model_type": model_type}
    return {"model_type": model_type, "tokenizer_class": CLASSES[model_type].__name__}


def small_folder(folder, model_type, **settings):
    kind = CLASSES[model_type]
    settings |= SETTINGS.get(stem(kind), {})
    files = vocabulary_files(kind) | {"config.json": naming(model_type)}
    if stem(kind) == "Qwen3_5":  # the class finds these two only when it is told of them
        settings |= {"merges": str(folder / "merges.txt"), "vocab": str(folder / "vocab.json")}
    return write(folder, files | ({"tokenizer_config.json": settings} if settings else {}))


def test_nine_in_ten_types_load():
    refused = [name for name, kind in CLASSES.items() if stem(kind) in REFUSED]
    assert len(CLASSES) > 250
    assert len(refused) <= len(CLASSES) / 10


@pytest.mark.parametrize("kind", sorted(set(CLASSES.values()), key=stem), ids=stem)
def test_each_type_runs_as_in_transformers_or_is_refused_by_name(tmp_path, kind):
    for model_type in (name for name in CLASSES if CLASSES[name] is kind):
        folder = small_folder(tmp_path, model_type)
        if stem(kind) in REFUSED:
            with pytest.raises(SpecError, match=model_type) as caught:
                isotok.load(folder)
            assert "family=" not in str(caught.value)
            continue
        theirs = AutoTokenizer.from_pretrained(folder)
        assert type(theirs) is kind
        assert_same(isotok.load(folder), theirs)


ONE_TYPE_EACH = {stem(k): name for name, k in reversed(CLASSES.items()) if stem(k) not in REFUSED}


@pytest.mark.parametrize("model_type", ONE_TYPE_EACH.values(), ids=ONE_TYPE_EACH)
def test_each_class_obeys_the_settings_that_it_obeys_in_transformers(tmp_path, model_type):
    kind = CLASSES[model_type]
    settings = OTHER_SETTINGS | {"tokenizer_class": kind.__name__}
    if stem(kind) == "Albert":  # where these two would take [CLS] and [SEP] from the model
        del settings["add_bos_token"], settings["add_eos_token"]
    if model_type == "dpr":  # whose class takes this key and forgets it
        del settings["do_lower_case"]
    folder = small_folder(tmp_path, model_type, **settings)
    (folder / "config.json").unlink()
    assert_same(isotok.load(folder), kind.from_pretrained(folder))


@pytest.mark.parametrize("model_type", ONE_TYPE_EACH.values(), ids=ONE_TYPE_EACH)
def test_a_tokenizer_json_without_its_config_gets_the_names_of_the_class(tmp_path, model_type):
    theirs = AutoTokenizer.from_pretrained(small_folder(tmp_path / "bare", model_type))
    folder = write(tmp_path / "json", {"config.json": naming(model_type)})
    theirs.backend_tokenizer.save(str(folder / "tokenizer.json"))
    settings = SETTINGS.get(stem(type(theirs)), {})
    assert_same(isotok.load(folder), AutoTokenizer.from_pretrained(folder, **settings))


@pytest.mark.parametrize("name", sorted(REFUSED - {"RoFormer"}))
def test_a_class_that_needs_its_tokenizer_json_still_names_its_tokens(tmp_path, name):
    (kind,) = {kind for kind in CLASSES.values() if stem(kind) == name}
    theirs = kind()
    theirs.backend_tokenizer.save(str(tmp_path / "tokenizer.json"))
    write(tmp_path, {"tokenizer_config.json": {"tokenizer_class": kind.__name__}})
    assert isotok.load(tmp_path).special_tokens_map == theirs.special_tokens_map
