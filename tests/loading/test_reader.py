"""Folders whose vocabulary is no tokenizer.json, so that the config must give the other ids."""

import base64
import json

import pytest
import zoo
from folders import MERGES, VOCAB, write
from mistral_common.tokens.tokenizers.sentencepiece import SentencePieceTokenizer
from transformers import AutoTokenizer, TokenizersBackend

import isotok
from isotok.errors import SpecError
from isotok.native.alphabet import STAND_INS

CONFIG = "tokenizer_config.json"
RANKS = "".join(f"{base64.b64encode(bytes([byte])).decode()} {byte}\n" for byte in range(256))
PAIR = {"vocab.json": VOCAB, "merges.txt": "".join(f"{a} {b}\n" for a, b in MERGES)}
OWN_CLASS = {"tokenizer_class": "OwnTokenizer", "auto_map": {"AutoTokenizer": ["own.Own", None]}}


def listing(tokens, **config):
    entries = {i: {"content": text, "special": True} for i, text in tokens.items()}
    return {CONFIG: {"added_tokens_decoder": entries, **config}}


def pieces(name):
    return zoo.read(f"native/sentencepiece/{name}.model")


def test_a_rank_file_has_the_ids_between_the_listed_ones(tmp_path):
    config = listing({256: "<a>", 260: "<b>"}, bos_token="<a>", add_bos_token=True)
    write(tmp_path, {"tiktoken.model": RANKS} | config)
    ours = isotok.load(tmp_path, pattern="cl100k_base")
    theirs = TokenizersBackend.from_pretrained(tmp_path)
    assert ours.get_vocab() == theirs.get_vocab()
    assert ours.encode("x<b>").ids == theirs.encode("x<b>") == [256, 120, 260]
    assert ours.decode([258, 120], False) == "<|reserved_token_258|>x"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (listing({}, **OWN_CLASS), "ids of the special tokens: OwnTokenizer defines"),
        (listing({}, tokenizer_class="QWenTokenizer"), "QWenTokenizer defines"),
        (listing({256: "<a>"}, eos_token="<b>", **OWN_CLASS), "'<b>': OwnTokenizer"),
        (listing({256: "<a>"}, chat_template="<|user|>", **OWN_CLASS), r"'<\|user\|>'"),
        (listing({}, eos_token="<b>"), "'<b>': list it"),
        (listing({10**9: "<a>"}), "far past"),
    ],
)
def test_special_tokens_without_ids_are_refused_beside_ranks(tmp_path, config, message):
    with pytest.raises(SpecError, match=message):
        isotok.load(write(tmp_path, {"a.tiktoken": RANKS} | config), pattern="cl100k_base")


def test_no_pattern_is_advised_where_code_would_do_more(tmp_path):
    with pytest.raises(SpecError, match="OwnTokenizer defines") as caught:
        isotok.load(write(tmp_path, {"a.tiktoken": RANKS} | listing({256: "<a>"}, **OWN_CLASS)))
    assert "pattern=" not in str(caught.value)


def test_a_family_does_not_spell_out_the_tokens_of_a_repositorys_code(tmp_path):
    config = listing({}, chat_template="<|user|>{{ x }}", **OWN_CLASS)
    with pytest.raises(SpecError, match="OwnTokenizer defines"):
        isotok.load(write(tmp_path, {"tokenizer.model": pieces("llama2")} | config), family="llama")


@pytest.mark.parametrize("key", ["vocab_size", "padded_vocab_size"])
def test_a_family_is_refused_where_code_has_room_for_more_tokens(tmp_path, key):
    write(tmp_path, PAIR | {CONFIG: OWN_CLASS, "config.json": {key: len(VOCAB) + 6}})
    write(tmp_path, {"vocab.json": VOCAB | {"<|endoftext|>": len(VOCAB)}})
    with pytest.raises(SpecError, match=f"the ids {len(VOCAB) + 1} to .*OwnTokenizer defines"):
        isotok.load(tmp_path, family="gpt2")
    write(tmp_path, {"config.json": {key: len(VOCAB) + 1}})
    assert isotok.load(tmp_path, family="gpt2").encode("hello").ids == [VOCAB["hello"]]


@pytest.mark.parametrize("class_name", ["PreTrainedTokenizerFast", "LlamaTokenizer"])
def test_a_config_renames_pieces_and_reserves_skipped_ids(tmp_path, class_name):
    names = {2: "<|stop|>", 10: "<|go|>", 751: "[new]", 32770: "<late>"}
    files = {"tokenizer.model": pieces("mistral-v3")} | listing(names, tokenizer_class=class_name)
    ours = isotok.load(write(tmp_path, files))
    assert ours.encode("".join(names.values())).ids == list(names)
    assert (ours.get_vocab_size(), ours.eos_token_id) == (32771, 2)
    assert ours.id_to_token(32768) == "<|reserved_token_32768|>"
    assert ours.token_to_id("</s>") is None


def test_a_misnamed_type_with_its_own_code_renames_as_in_transformers(tmp_path):
    config = listing({31999: "<|im_end|>", 278: "<|go|>"}, eos_token="<|im_end|>", **OWN_CLASS)
    model = {"tokenizer.model": pieces("llama2"), "config.json": {"model_type": "internlm2"}}
    write(tmp_path, model | config)
    ours, theirs = isotok.load(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    assert ours.get_vocab() == theirs.get_vocab()
    text = "the other theme<|im_end|> 给<|go|>"
    assert ours.encode(text).ids == theirs.encode(text)


def test_a_config_renames_and_swaps_tokens_of_other_vocabularies(tmp_path):
    config = listing({VOCAB["ll"]: "<go>"}, tokenizer_class="GPT2Tokenizer")
    merged = isotok.load(write(tmp_path / "a", PAIR | config))
    assert merged.encode("hello<go>").ids == [VOCAB[t] for t in ("he", "l", "l", "o", "ll")]
    config = listing({1: "[SEP]", 2: "[CLS]", 3: "[GO]"}, tokenizer_class="BertTokenizer")
    words = isotok.load(write(tmp_path / "b", {"vocab.txt": "[UNK]\n[CLS]\n[SEP]\n[x]\n"} | config))
    assert words.encode("[GO]").ids == [2, 3, 1]


def test_a_folder_with_tekken_starts_a_text_with_bos(tmp_path):
    write(tmp_path, {"tekken.json": zoo.read("native/tekken/tekken.json")})
    alone = isotok.load(tmp_path / "tekken.json").encode("Name a <s> river.").ids
    assert isotok.load(tmp_path).encode("Name a <s> river.").ids == [1, *alone]


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("tokenizer.model.v3", {}),
        ("tokenizer.model.v7m1", {"config.json": {"model_type": "mistral"}}),
        ("tokenizer.model", {"params.json": {}}),
    ],
)
def test_mistrals_own_folders_run_as_in_mistral_common(tmp_path, name, others):
    ours = isotok.load(write(tmp_path, {name: pieces("mistral-v3")} | others))
    theirs = SentencePieceTokenizer(tmp_path / name, tokenizer_version="v3")
    for text in (" a [INST]  b", ""):
        assert ours.encode(text).ids == theirs.encode(text, bos=True, eos=False)


def test_a_token_that_is_listed_twice_shifts_no_id(tmp_path):
    tokens = dict(enumerate(("<a>", "<a>", "<b>"), len(VOCAB)))
    with pytest.raises(SpecError, match=f"'<a>' the id {len(VOCAB)}"):
        isotok.load(write(tmp_path, PAIR | listing(tokens, tokenizer_class="GPT2Tokenizer")))


def test_a_type_does_not_stand_in_for_a_repositorys_own_class(tmp_path):
    files = PAIR | {
        CONFIG: {"auto_map": OWN_CLASS["auto_map"]},
        "config.json": {"model_type": "opt"},
    }
    with pytest.raises(SpecError, match="cannot build that of opt"):
        isotok.load(write(tmp_path, files))


def test_a_list_with_some_of_a_templates_markers_is_taken_as_whole(tmp_path):
    config = listing({256: "<|user|>"}, chat_template="<|user|><|media|>", **OWN_CLASS)
    tokenizer = isotok.load(write(tmp_path, {"a.tiktoken": RANKS} | config), pattern="cl100k_base")
    assert tokenizer.encode("<|user|><|media|>").ids == [256, *b"<|media|>"]


def test_new_names_for_pieces_need_their_ids(tmp_path):
    write(tmp_path, {CONFIG: zoo.read(f"tokenizers/llm-jp/{CONFIG}")})
    with pytest.raises(SpecError, match=r"bos_token '<s\|LLM-jp>' is no piece"):
        isotok.load(write(tmp_path, {"tokenizer.model": pieces("llm-jp")}))


def test_qwens_folder_has_the_published_tokens_and_then_the_listed_ones(tmp_path):
    vocab = json.loads(zoo.tokenizer_json("qwen3"))["model"]["vocab"]
    byte_of = {text: byte for byte, text in enumerate(STAND_INS)}
    lines = [f"{base64.b64encode(bytes(map(byte_of.get, t))).decode()} {vocab[t]}\n" for t in vocab]
    config = listing({151851: "<new>"}, tokenizer_class="QWenTokenizer", eos_token="<|im_end|>")
    tokenizer = isotok.load(write(tmp_path, {"qwen.tiktoken": "".join(lines)} | config))
    assert tokenizer.encode("<|im_start|><new>").ids == [151644, 151851]
    assert tokenizer.eos_token_id == 151645


def test_the_companion_files_of_macos_are_passed_over(tmp_path):
    files = {"a.tiktoken": RANKS, "additional_chat_templates/rag.jinja": "{{ 1 }}"}
    companions = dict.fromkeys(
        ("._a.tiktoken", "additional_chat_templates/._rag.jinja"), b"\0\5\x16\7\xff"
    )
    tokenizer = isotok.load(write(tmp_path, files | companions), pattern="cl100k_base")
    assert (tokenizer.encode("x").ids, tokenizer.chat_templates) == ([120], {"rag": "{{ 1 }}"})


@pytest.mark.parametrize("model_type", ["phi3", "llama"])
def test_a_control_piece_that_is_listed_as_ordinary_decodes_as_in_transformers(
    tmp_path, model_type
):
    config = listing({32000: "<|end|>"}, eos_token="<|end|>", tokenizer_class="LlamaTokenizer")
    config[CONFIG]["added_tokens_decoder"][2] = {"content": "</s>", "special": False}
    model = {"tokenizer.model": pieces("llama2"), "config.json": {"model_type": model_type}}
    ours = isotok.load(write(tmp_path, model | config))
    theirs = AutoTokenizer.from_pretrained(tmp_path)
    ids = theirs.encode("<s>a</s>b<|end|>")
    assert ours.encode("<s>a</s>b<|end|>").ids == ids
    assert ours.decode(ids) == theirs.decode(ids, skip_special_tokens=True)
