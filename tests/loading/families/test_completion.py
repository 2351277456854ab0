import json

import pytest
import zoo
from folders import VOCAB, sample_texts, small_model, small_tokenizer, write, zoo_model
from transformers import AutoTokenizer

import isotok
from isotok.errors import SpecError


def test_clip_decodes_without_word_ends_in_its_folder_only(tmp_path):
    ours, theirs = isotok.load(zoo_model(tmp_path, "clip")), AutoTokenizer.from_pretrained(tmp_path)
    for text in [*sample_texts(size=2000)[::7], "a\x1c b \x1f"]:
        ids = ours.encode(text).ids
        for skip in (False, True):
            assert ours.decode(ids, skip) == theirs.backend_tokenizer.decode(ids, skip)
    ids = ours.encode("a red kite").ids
    (tmp_path / "tokenizer_config.json").unlink()
    assert isotok.load(tmp_path).decode(ids) == "a red kite"
    assert isotok.load(tmp_path / "tokenizer.json").decode(ids) == "a</w>red</w>kite</w>"


@pytest.mark.parametrize("decoder", [None, {"type": "BPEDecoder", "suffix": "</w>"}])
def test_word_ends_go_once_from_a_bpe_on_characters(tmp_path, decoder):
    model = {"type": "BPE", "vocab": {"a": 0, "b</w>": 1}, "merges": []}
    file = {"model": model | {"end_of_word_suffix": "</w>"}, "decoder": decoder}
    assert isotok.load(write(tmp_path, {"tokenizer.json": file})).decode([0, 1, 1]) == "ab b"


@pytest.mark.parametrize(
    ("name", "model_type"), [("gpt2", "gpt2"), ("minilm", "bert"), ("t5", "t5")]
)
def test_a_file_without_a_decoder_leaves_no_marks(tmp_path, name, model_type):
    file = json.loads(zoo.tokenizer_json(name)) | {"decoder": None}
    write(tmp_path, {"tokenizer.json": file, "config.json": {"model_type": model_type}})
    tokenizer = isotok.load(tmp_path)
    assert tokenizer.decode(tokenizer.encode("a tokenizer works").ids) == "a tokenizer works"


def test_a_class_names_plain_tokens_only_in_a_vocabulary_of_its_kind(tmp_path):
    file = small_tokenizer()
    file["model"]["vocab"] = VOCAB | {"<unk>": len(VOCAB)}
    assert (
        isotok.load(small_model(tmp_path, file, tokenizer_class="LlamaTokenizer")).unk_token is None
    )
    roberta = isotok.load(small_model(tmp_path, file, tokenizer_class="RobertaTokenizer"))
    assert roberta.special_tokens_map == {"unk_token": "<unk>"}
    assert roberta.encode("<unk>").ids == [len(VOCAB)]


def test_the_config_chooses_the_language_of_a_translation_model(tmp_path):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "a", "en_XX", "de_DE"]
    file = {"model": {"type": "Unigram", "unk_id": 3, "vocab": [[text, 0.0] for text in pieces]}}
    small_model(tmp_path, file, tokenizer_class="MBart50Tokenizer", src_lang="de_DE")
    assert isotok.load(tmp_path).encode("a").tokens == ["de_DE", "a", "</s>"]


def test_a_class_that_cuts_words_in_python_is_refused(tmp_path):
    with pytest.raises(SpecError, match="RoFormerTokenizer first cuts words"):
        isotok.load(small_model(tmp_path, tokenizer_class="RoFormerTokenizer"))
