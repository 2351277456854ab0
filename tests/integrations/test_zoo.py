"""Patched against stock, for each tokenizer of the zoo under the class that its folder names."""

import json

import pytest
import tokenizers
import zoo
from model_folders import edit, zoo_folder

TEXTS = [
    "a\n\n1",
    " Hello,  wörld! 12345 don't\tstop\n",
    "中文と日本語 🙂 ﬁ ①",
    "def f(x):\n    return x  # <s> </s> <|endoftext|> [MASK] <mask>\r\n",
    "",
]
# The sections in which the class disagrees with the file. The others must equal stock.
REPLACED = {
    "llama2": ["normalizer"],
    "minimax": ["normalizer", "pre_tokenizer"],
    "nougat": ["pre_tokenizer"],
    "phi3": ["normalizer"],
    "smollm2": ["pre_tokenizer"],
    "starcoder": ["pre_tokenizer"],
}


def with_file_sections(stock, path, sections):
    """What the patch should give, made by hand from objects of tokenizers."""
    file = tokenizers.Tokenizer.from_file(str(path / "tokenizer.json"))
    for section in (*sections, "decoder"):
        setattr(stock.backend_tokenizer, section, getattr(file, section))


def observe(tokenizer):
    texts = TEXTS + [text[:1500] for kind in ("chat", "code") for text in zoo.documents(kind)[:3]]
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.convert_ids_to_tokens(0)
    batch = tokenizer(texts, return_offsets_mapping=True, return_special_tokens_mask=True)
    ids = batch["input_ids"]
    windows = tokenizer(
        texts[1:3],
        texts[-2:],
        truncation="only_second",
        max_length=96,
        stride=7,
        padding="max_length",
        return_overflowing_tokens=True,
        return_token_type_ids=True,
    )
    return {
        "batch": dict(batch),
        "words": [batch.word_ids(row) for row in range(len(texts))],
        "windows": dict(windows),
        "sequence_ids": windows.sequence_ids(1),
        "split": dict(tokenizer(["two", "words"], is_split_into_words=True)),
        "array": tokenizer(texts, padding=True, return_tensors="np")["input_ids"].tolist(),
        "tokens": [tokenizer.tokenize(text) for text in texts],
        "decoded": [tokenizer.batch_decode(ids, skip) for skip in (False, True)],
        "joined": tokenizer.convert_tokens_to_string(tokenizer.convert_ids_to_tokens(ids[1])),
        "sizes": (len(tokenizer), tokenizer.vocab_size, tokenizer.num_special_tokens_to_add(True)),
        "added": tokenizer.added_tokens_decoder,
        "special": (tokenizer.special_tokens_map, tokenizer.all_special_ids),
        "config": json.dumps(tokenizer.init_kwargs, default=repr, sort_keys=True),
    }


@pytest.mark.parametrize("name", zoo.NAMES)
def test_patched_equals_stock_with_the_files_stages(name, load, logged, tmp_path):
    path = zoo_folder(name, tmp_path)
    stock, patched = load(path)
    sections = REPLACED.get(name, ())
    if sections:
        (message,) = logged()
        assert f"takes the {', '.join(sections)} from tokenizer.json" in message
        with_file_sections(stock, path, sections)
    else:
        assert logged() == []
    expected, found = observe(stock), observe(patched)
    for key in expected:
        assert found[key] == expected[key], key


@pytest.mark.parametrize(
    ("kind", "files"),
    [
        ("T5Tokenizer", {"spiece.model": "sentencepiece/t5.model"}),
        ("BertTokenizer", {"vocab.txt": "wordpiece/bert-uncased/vocab.txt"}),
        ("GPT2Tokenizer", {n: f"vocab-merges/gpt2/{n}" for n in ("vocab.json", "merges.txt")}),
    ],
)
def test_a_folder_without_tokenizer_json(kind, files, load, tmp_path):
    for name, source in files.items():
        (tmp_path / name).write_bytes(zoo.read(f"native/{source}"))
    edit(tmp_path / "tokenizer_config.json", {"tokenizer_class": kind})
    stock, patched = load(tmp_path)
    assert observe(patched) == observe(stock)
