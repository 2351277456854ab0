import pytest
import zoo
from folders import native_file, sample_texts, small_model, write, zoo_model
from transformers import AutoTokenizer, TokenizersBackend

import isotok

FACTS = ("special_tokens_map", "chat_templates", "model_max_length", "encode_special_tokens")


def assert_read_back(tokenizer, folder):
    again = isotok.load(folder)
    assert again.to_str() == tokenizer.to_str()
    for name in FACTS:
        assert getattr(again, name) == getattr(tokenizer, name)


def assert_read_by_transformers(tokenizer, folder, texts):
    theirs = AutoTokenizer.from_pretrained(folder)
    assert theirs.special_tokens_map == tokenizer.special_tokens_map
    assert theirs.added_tokens_decoder == tokenizer.get_added_tokens_decoder()
    assert theirs.model_max_length == (tokenizer.model_max_length or int(1e30))
    for name, template in tokenizer.chat_templates.items():
        assert theirs.get_chat_template(None if name == "default" else name) == template
    for text in texts:
        ids = tokenizer.encode(text).ids
        assert theirs.encode(text, verbose=False) == ids
        assert theirs.backend_tokenizer.decode(ids, False) == tokenizer.decode(ids, False)
    return theirs


@pytest.mark.parametrize("name", ["smollm2", "llama2", "minilm", "clip"])
def test_a_changed_model_is_read_back_whole(tmp_path, name):
    tokenizer = isotok.load(zoo_model(tmp_path / "source", name))
    tokenizer.add_tokens(["gizmo"])
    tokenizer.add_special_tokens(["<new>", "<picture>"])
    tokenizer.pad_token = "<new>"
    tokenizer.special_tokens_map = {**tokenizer.special_tokens_map, "image_token": "<picture>"}
    tokenizer.model_max_length = 77
    tokenizer.chat_templates = {"default": "{{ 1 }}\n", "tool_use": "{{ 2 }}"}
    tokenizer.save_pretrained(tmp_path / "out")
    assert_read_back(tokenizer, tmp_path / "out")
    texts = [*sample_texts(size=2000)[::30], "a gizmo<new> <picture>"]
    theirs = assert_read_by_transformers(tokenizer, tmp_path / "out", texts)
    original = AutoTokenizer.from_pretrained(tmp_path / "source")
    assert theirs.padding_side == original.padding_side
    assert theirs.model_input_names == original.model_input_names


@pytest.mark.parametrize(
    "templates", [{}, {"default": "a\r\n{{ 1 }}"}, {"default": "{{ 1 }}", "../x": "{{ 2 }}"}]
)
def test_nothing_of_an_earlier_tokenizer_is_read_with_it(tmp_path, templates):
    tokenizer = isotok.load(small_model(tmp_path / "source"))
    tokenizer.chat_templates = templates
    old = {"chat_template": "old"}
    files = {"chat_template.jinja": "old", "additional_chat_templates/rag.jinja": "old"}
    files |= {"chat_template.json": old, "processor_config.json": old | {"size": 3}}
    files |= {"special_tokens_map.json": {"eos_token": "!"}, "config.json": {"model_type": "gpt2"}}
    out = write(tmp_path / "out", files)
    tokenizer.save_pretrained(out)
    assert_read_back(tokenizer, out)
    assert_read_by_transformers(tokenizer, out, ["hello <|end|>"])
    assert '"size": 3' in (out / "processor_config.json").read_text()


def test_stages_that_only_isotok_has_are_kept_until_the_file_is_rewritten(tmp_path):
    tokenizer = isotok.load(native_file(tmp_path, "sentencepiece/t5.model"))
    with pytest.warns(UserWarning, match="in transformers: scores are summed"):
        tokenizer.save_pretrained(tmp_path / "out")
    assert_read_back(tokenizer, tmp_path / "out")
    theirs = TokenizersBackend.from_pretrained(tmp_path / "out")
    assert theirs.encode("Hello  ☃ world") == tokenizer.encode("Hello  ☃ world").ids
    theirs.add_tokens(["gizmo"])
    theirs.save_pretrained(tmp_path / "out")
    assert isotok.load(tmp_path / "out").token_to_id("gizmo") == 32000


def test_a_folder_with_only_older_files_is_saved_as_a_tokenizer_json(tmp_path):
    vocabulary = zoo.read("native/sentencepiece/albert.model")
    write(tmp_path, {"spiece.model": vocabulary, "config.json": {"model_type": "albert"}})
    tokenizer = isotok.load(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    assert_read_back(tokenizer, tmp_path)
    assert_read_by_transformers(tokenizer, tmp_path, sample_texts(size=2000)[::30])
