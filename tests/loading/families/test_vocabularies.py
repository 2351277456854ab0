import pytest
import zoo
from folders import MERGES, VOCAB, sample_texts, write
from sentencepiece import SentencePieceProcessor
from transformers import AutoTokenizer

import isotok
from isotok.errors import SpecError


def pair(name):
    return {file: f"vocab-merges/{name}/{file}" for file in ("vocab.json", "merges.txt")}


BERT = {"vocab.txt": "wordpiece/bert-uncased/vocab.txt"}
CASED_BERT = {"vocab.txt": "wordpiece/bert-multilingual/vocab.txt"}
LLAMA = {"tokenizer.model": "sentencepiece/llama2.model"}
FOLDERS = [
    ("GPT2", pair("gpt2"), {"add_bos_token": True, "pad_token": "<pad>"}),
    ("Roberta", pair("roberta"), {"add_prefix_space": True}),
    ("CLIP", pair("clip"), {}),
    ("Bert", BERT, {}),
    ("DistilBert", CASED_BERT, {"do_lower_case": False, "tokenize_chinese_chars": False}),
    ("Llama", LLAMA, {"add_bos_token": True}),
    ("Llama", LLAMA, {"add_eos_token": True, "legacy": True}),
    ("Gemma", {"tokenizer.model": "sentencepiece/yi.model"}, {"mask_token": "<fim_pad>"}),
    ("Albert", {"spiece.model": "sentencepiece/albert.model"}, {}),
    ("PreTrained", {"tokenizer.model": "sentencepiece/mistral-v3.model"}, {"legacy": False}),
    ("T5", {"spiece.model": "sentencepiece/t5.model"}, {}),
    ("XLMRoberta", {"sentencepiece.bpe.model": "sentencepiece/xlm-roberta.model"}, {}),
]


def unpack(folder, files, **config):
    write(folder, {name: zoo.read(f"native/{source}") for name, source in files.items()})
    return write(folder, {"tokenizer_config.json": config} if config else {})


@pytest.mark.parametrize(("name", "files", "config"), FOLDERS, ids=[row[0] for row in FOLDERS])
def test_each_family_runs_as_in_transformers(tmp_path, name, files, config):
    unpack(tmp_path, files, tokenizer_class=f"{name}TokenizerFast", **config)
    ours, theirs = isotok.load(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    assert ours.special_tokens_map == theirs.special_tokens_map
    assert ours.get_added_tokens_decoder() == theirs.added_tokens_decoder
    texts = sample_texts([*ours.special_tokens_map.values(), "<extra_id_0>"], size=10_000)
    if name in ("Llama", "PreTrained"):  # see the next test
        texts = [
            text for text in texts if "▁▁" not in f"▁{text}".replace(" ", "▁")[text[:1] == " " :]
        ]
    expected = theirs(texts, verbose=False)["input_ids"]
    assert [encoding.ids for encoding in ours.encode_batch(texts)] == expected
    assert ours.decode_batch(expected, False) == list(
        map(theirs.backend_tokenizer.decode, expected, [False] * len(texts))
    )
    both, there = ours.encode("a b", "c"), theirs("a b", "c").encodings[0]
    assert (both.ids, both.type_ids, both.offsets) == (there.ids, there.type_ids, there.offsets)


def test_llama_merges_by_score_as_it_was_trained(tmp_path):
    """transformers orders the merges by id, which puts runs of spaces first and not last."""
    ours = isotok.load(unpack(tmp_path, LLAMA), family="llama")
    theirs = SentencePieceProcessor(str(tmp_path / "tokenizer.model"))
    texts = [text for text in sample_texts() if not text.startswith((" ", "▁"))]
    assert [ours.encode(text).ids for text in texts] == theirs.encode(texts, num_threads=1)


def test_a_config_that_is_silent_leaves_casing_to_the_vocabulary(tmp_path):
    cased = isotok.load(unpack(tmp_path, CASED_BERT), family="bert")
    assert cased.encode("Hello").tokens == ["[CLS]", "Hello", "[SEP]"]


SMALL = {
    "vocab.json": VOCAB,
    "merges.txt": "#version: 0.2\n" + "".join(f"{a} {b}\n" for a, b in MERGES),
}
WORDS = {"vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n\u2028\nhello\n##s\n"}


@pytest.mark.parametrize(("files", "family"), [(SMALL, "gpt2"), (WORDS, "bert")])
def test_files_as_editors_save_them(tmp_path, files, family):
    clean = isotok.load(write(tmp_path, files), family=family)
    assert "hello" in clean.encode("hellos").tokens
    for name, text in files.items():
        if name.endswith(".txt"):
            for saved in (text.rstrip("\n"), "\ufeff" + text.replace("\n", "\r\n") + " \r\n"):
                write(tmp_path, {name: saved})
                assert isotok.load(tmp_path / name, family=family).to_str() == clean.to_str()


def test_the_model_type_chooses_only_without_a_class(tmp_path):
    write(tmp_path, SMALL | {"config.json": {"model_type": "gpt2"}})
    assert isotok.load(tmp_path).eos_token == "<|endoftext|>"
    write(tmp_path, {"tokenizer_config.json": {"tokenizer_class": "CTRLTokenizer"}})
    with pytest.raises(SpecError, match="cannot build that of CTRLTokenizer") as caught:
        isotok.load(tmp_path)
    assert "family=" not in str(caught.value)


@pytest.mark.parametrize(
    ("model_type", "class_name"),
    [
        ("llama", None),
        ("llama", "LlamaTokenizer"),
        ("mistral", "LlamaTokenizer"),
        ("phi3", "LlamaTokenizer"),
        ("idefics", "PreTrainedTokenizerFast"),
        ("gemma", "LlamaTokenizerFast"),
    ],
)
def test_class_and_type_choose_as_in_auto_tokenizer(tmp_path, model_type, class_name):
    unpack(tmp_path, LLAMA, add_bos_token=True, tokenizer_class=class_name)
    write(tmp_path, {"config.json": {"model_type": model_type}})
    ours, theirs = isotok.load(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    assert ours.special_tokens_map == theirs.special_tokens_map
    for text in (" a</s>b <s> c", "Hello ☃\n"):
        assert ours.encode(text).ids == theirs.encode(text)


@pytest.mark.parametrize(
    ("files", "model_type", "class_name"),
    [
        (SMALL, "granite", "GPT2Tokenizer"),
        ({"spiece.model": "t5"}, "umt5", "T5Tokenizer"),
        ({"spiece.model": "t5"}, "siglip", None),
        ({"tokenizer.model": "llama2"}, "chatglm", "ChatGLMTokenizer"),
    ],
)
def test_a_class_that_would_give_other_ids_is_not_used(tmp_path, files, model_type, class_name):
    if files is not SMALL:
        files = {n: zoo.read(f"native/sentencepiece/{name}.model") for n, name in files.items()}
    config = {"model_type": model_type, "tokenizer_class": class_name}
    with pytest.raises(SpecError, match=model_type) as caught:
        isotok.load(write(tmp_path, files | {"config.json": config}))
    assert "family=" not in str(caught.value)


@pytest.mark.parametrize(
    ("files", "family", "message"),
    [
        (SMALL, None, "no config names the model's family"),
        (SMALL, "bert", "bert uses a vocab.txt"),
        (SMALL, "qwen", "family must be one of"),
        (SMALL | {"merges.txt": "h e\nl l l\n"}, "gpt2", r"merges\.txt: line 2: expected two"),
        (SMALL | {"merges.txt": "h x\n"}, "gpt2", "line 1: .*not in vocab.json"),
        (SMALL | {"merges.txt": ""}, "gpt2", r"merges\.txt: the file is empty"),
        (SMALL | {"vocab.json": {"a": "b"}}, "gpt2", r"vocab\.json: \['a'\]"),
        ({"vocab.txt": "a\nb\n"}, "bert", r"no line '\[UNK\]'"),
        ({"vocab.txt": "[UNK]\nhel", "config.json": {"vocab_size": 99}}, "bert", "cut off"),
    ],
)
def test_what_is_not_known_is_refused(tmp_path, files, family, message):
    with pytest.raises(ValueError, match=message):
        isotok.load(write(tmp_path, files), family=family)


def test_a_model_file_of_another_family_is_refused_in_its_folder(tmp_path):
    unpack(
        tmp_path, {"spiece.model": "sentencepiece/albert.model"}, tokenizer_class="AlbertTokenizer"
    )
    with pytest.raises(SpecError, match="a Unigram model, but its family uses BPE"):
        isotok.load(tmp_path, family="llama")


def test_cut_merges_are_refused(tmp_path):
    whole = (unpack(tmp_path, pair("gpt2")) / "merges.txt").read_bytes()
    for size in (whole.index(b"\n", 300_000) + 1, 300_001, 440_000):
        with pytest.raises(SpecError, match="cut off"):
            isotok.load(write(tmp_path, {"merges.txt": whole[:size]}), family="gpt2")
