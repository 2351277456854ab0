"""The file wins over the class, and the caller over the file."""

import json

import pytest
import tokenizers
import transformers
import zoo
from model_folders import edit, zoo_folder
from transformers import AutoTokenizer, GPT2Tokenizer

import isotok

TEXTS = ["Hello Wörld,  it's 2024\n\n1", " two <s> words</s>x", "中文 ``Élan''"]


def file_of(path):
    return tokenizers.Tokenizer.from_file(str(path / "tokenizer.json"))


def section(name, key):
    return json.loads(zoo.tokenizer_json(name))[key]


def results(tokenizer):
    batch = tokenizer(TEXTS, return_offsets_mapping=True)
    return dict(batch), tokenizer.batch_decode(batch["input_ids"])


@pytest.fixture
def embedder(tmp_path):
    """A qwen3_5 model whose file strips a final newline."""
    strip = {"type": "Replace", "pattern": {"Regex": "\\n\\z"}, "content": ""}
    normalizer = {"type": "Sequence", "normalizers": [strip, {"type": "NFC"}]}
    config = {"tokenizer_class": "Qwen3_5Tokenizer"}
    path = zoo_folder("smollm2", tmp_path / "embedder", config, normalizer=normalizer)
    edit(path / "config.json", {"model_type": "qwen3_5"})
    return path


def test_a_normalizer_that_strips_a_final_newline(embedder, load, logged):
    stock, patched = load(embedder)
    assert stock.encode("hello\n") == [28120, 198]
    assert patched.encode("hello\n") == file_of(embedder).encode("hello\n").ids == [28120]
    AutoTokenizer.from_pretrained(embedder)
    (message,) = logged()
    assert "normalizer" in message
    assert "Qwen3_5Tokenizer" in message


def test_the_digits_step_of_smollm2(load, folder):
    stock, patched = load(folder("smollm2"))
    assert stock.encode("a\n\n1") == [81, 198, 198, 33]
    assert patched.encode("a\n\n1") == [81, 1116, 33]


def test_stages_class_keeps_stock_ids(embedder, load, logged):
    stock, patched = load(embedder, stages="class")
    assert patched.encode("hello\n") == [28120, 198]
    assert patched.backend_tokenizer.to_str() == stock.backend_tokenizer.to_str()
    assert logged() == []


def test_a_unigram_file_labelled_llama(load, logged, tmp_path):
    path = zoo_folder("t5", tmp_path, {"tokenizer_class": "LlamaTokenizer"})
    stock, patched = load(path)
    assert len(stock.tokenize("translate")) > 1
    assert patched.tokenize("translate") == ["▁translate"]
    assert patched.encode(TEXTS[0]) == file_of(path).encode(TEXTS[0]).ids
    assert "model" in logged()[0]


def test_a_bpe_file_labelled_t5(tmp_path):
    path = zoo_folder("gpt2", tmp_path, {"tokenizer_class": "T5Tokenizer"})
    isotok.patch_transformers()
    assert (
        AutoTokenizer.from_pretrained(path).encode(TEXTS[0]) == file_of(path).encode(TEXTS[0]).ids
    )


def test_model_options(load, logged, tmp_path):
    model = section("gpt2", "model")
    model |= {"ignore_merges": True, "merges": model["merges"][:10]}
    stock, patched = load(zoo_folder("gpt2", tmp_path, model=model))
    assert len(stock.tokenize("Hello")) > 1
    assert patched.tokenize("Hello") == ["Hello"]
    assert "takes the model from" in logged()[0]


def test_the_post_processor(load, logged, tmp_path):
    template = section("bert-uncased", "post_processor")
    path = zoo_folder(
        "bert-uncased", tmp_path, post_processor=template | {"single": template["single"][:2]}
    )
    stock, patched = load(path)
    assert (stock.encode("a"), patched.encode("a")) == ([101, 1037, 102], [101, 1037])
    assert "takes the post_processor from" in logged()[0]
    stock, patched = load(path, cls_token="[MASK]")
    assert patched.encode("a") == stock.encode("a") == [103, 1037, 102]


def test_a_post_processor_that_follows_the_language_stays_the_classs(load, tmp_path):
    stock, patched = load(zoo_folder("whisper", tmp_path, {"language": "fr", "task": "translate"}))
    assert patched.encode("a") == stock.encode("a")
    assert "<|fr|>" in patched.decode(patched.encode("a"))


def test_a_token_that_only_the_file_has(load, logged, tmp_path):
    tokens = section("smollm2", "added_tokens")
    extra = tokens[0] | {"id": 49152, "content": "<extra>"}
    stock, patched = load(zoo_folder("smollm2", tmp_path, added_tokens=[*tokens, extra]))
    assert len(stock.encode("<extra>")) > 1
    assert patched.encode("<extra>") == [49152]
    assert "added_tokens" in logged()[0]


def test_a_null_stage_leaves_the_classs(load, logged, tmp_path):
    nulls = dict.fromkeys(["normalizer", "pre_tokenizer", "post_processor", "decoder"])
    stock, patched = load(zoo_folder("bert-uncased", tmp_path, **nulls))
    assert results(patched) == results(stock)
    assert logged() == []


def test_the_config_does_not_beat_the_file(load, tmp_path):
    stock, patched = load(zoo_folder("bert-uncased", tmp_path, {"do_lower_case": False}))
    assert (stock.tokenize("Hello"), patched.tokenize("Hello")) == (["[UNK]"], ["hello"])


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("gpt2", {"add_prefix_space": True}),
        ("gpt2", {"add_bos_token": True}),
        ("roberta", {"add_prefix_space": True, "trim_offsets": False}),
        ("bert-uncased", {"do_lower_case": False}),
        ("bert-uncased", {"strip_accents": False, "tokenize_chinese_chars": False}),
        ("bert-uncased", {"unk_token": "[MASK]", "do_lower_case": False}),
        ("albert", {"do_lower_case": False, "keep_accents": True, "add_prefix_space": False}),
        ("xlnet", {"do_lower_case": True}),
        ("llama2", {"add_prefix_space": False}),
        ("llama2", {"legacy": False}),
        ("mistral-v1", {"legacy": True}),
    ],
)
def test_the_callers_arguments_win(name, arguments, load, folder):
    stock, patched = load(folder(name), **arguments)
    assert results(patched) == results(stock)
    assert results(patched) != results(AutoTokenizer.from_pretrained(folder(name)))


def test_an_argument_changes_no_more_of_the_file_than_it_must(folder, tmp_path):
    isotok.patch_transformers()
    same = AutoTokenizer.from_pretrained(folder("smollm2"), add_prefix_space=False)
    assert same.encode("a\n\n1") == [81, 1116, 33]
    spaced = AutoTokenizer.from_pretrained(folder("smollm2"), add_prefix_space=True)
    assert spaced.encode("a\n\n12") == same.encode(" a\n\n12")
    spaced.save_pretrained(tmp_path)
    for value, expected in [(None, spaced), (True, spaced), (False, same)]:
        arguments = {} if value is None else {"add_prefix_space": value}
        again = AutoTokenizer.from_pretrained(tmp_path, **arguments)
        assert again.encode("a\n\n12") == expected.encode("a\n\n12")


def test_fix_mistral_regex(load, tmp_path):
    path = zoo_folder("mistral-nemo", tmp_path, pre_tokenizer=section("llama3", "pre_tokenizer"))
    edit(path / "config.json", {"model_type": "mistral", "transformers_version": "4.50.0"})
    stock, patched = load(path, fix_mistral_regex=True)
    assert (
        patched.tokenize("'The' x")
        == stock.tokenize("'The' x")
        != file_of(path).encode("'The' x", add_special_tokens=False).tokens
    )


@pytest.mark.parametrize("name", ["embedder", "smollm2"])
def test_save_pretrained_keeps_the_files_stages(name, embedder, load, folder, tmp_path):
    path = embedder if name == "embedder" else folder(name)
    _, patched = load(path)
    patched.save_pretrained(tmp_path / "saved")
    before, after = (json.loads(file_of(each).to_str()) for each in (path, tmp_path / "saved"))
    for key in ("normalizer", "pre_tokenizer", "decoder", "model", "added_tokens"):
        assert after[key] == (before[key] or after[key])
    assert results(AutoTokenizer.from_pretrained(tmp_path / "saved")) == results(patched)


def test_a_class_keeps_its_vocabulary_and_merges(load, folder, tmp_path):
    written = []
    for tokenizer in load(folder("whisper")):
        paths = tokenizer.save_vocabulary(str(tmp_path))[:2]
        written.append([(tmp_path / path).read_bytes() for path in paths])
    assert written[0] == written[1]


def test_a_class_from_elsewhere_gets_real_tables_and_its_own_arguments(folder):
    class Counting(transformers.TokenizersBackend):
        model = tokenizers.models.BPE

        def __init__(self, vocab, merges, fold=False, **kwargs):
            self.sizes = len(vocab), len(merges)
            backend = tokenizers.Tokenizer(self.model(vocab, merges))
            backend.normalizer = tokenizers.normalizers.Lowercase() if fold else None
            super().__init__(tokenizer_object=backend, **kwargs)

    isotok.patch_transformers()
    tokenizer = Counting.from_pretrained(folder("gpt2"), fold=True)
    assert tokenizer.sizes == (50257, 50000)
    assert tokenizer.encode("A B") == GPT2Tokenizer.from_pretrained(folder("gpt2")).encode("a b")


def test_a_class_that_builds_no_backend(folder, logged):
    class Plain(transformers.TokenizersBackend):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)

    isotok.patch_transformers()
    assert Plain.from_pretrained(folder("smollm2")).encode("a\n\n1") == [81, 1116, 33]
    assert "takes the pre_tokenizer from" in logged()[0]
