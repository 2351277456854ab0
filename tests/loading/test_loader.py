import copy
import json
import pickle
import subprocess
import sys

import pytest
from folders import CHATML, VOCAB, added, small_model, small_tokenizer, write, zoo_model
from transformers import TokenizersBackend

import isotok
from isotok.errors import SpecError

START, END, NEXT = range(len(VOCAB), len(VOCAB) + 3)
TEXT = "hello <|end|> <new> x<pad>  <image> [a] <|start|>\n\n1"


def assert_same_as_generic_class(folder):
    ours, theirs = isotok.load(folder), TokenizersBackend.from_pretrained(folder)
    assert ours.special_tokens_map == theirs.special_tokens_map
    assert ours.get_added_tokens_decoder() == theirs.added_tokens_decoder
    assert ours.model_max_length == (
        theirs.model_max_length if theirs.model_max_length < 1e20 else None
    )
    for name in ours.special_tokens_map:
        assert getattr(ours, f"{name}_id") == getattr(theirs, f"{name}_id")
    text = f"{TEXT} {' '.join(ours.special_tokens_map.values())}" + " word" * 200
    assert ours.encode(text).ids == theirs(text)["input_ids"]
    return ours


@pytest.mark.parametrize(
    "name", ["smollm2", "phi3", "llama2", "t5", "minilm", "llm-jp", "clip", "yi"]
)
def test_real_folders_load_as_in_transformers(tmp_path, name):
    assert_same_as_generic_class(zoo_model(tmp_path, name))


def entry(content, **flags):
    return {name: value for name, value in added(content, **flags).items() if name != "id"}


CONFIG, MAP, OLD = "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"
TYPED = {"__type": "AddedToken"}
FOLDERS = {
    "no config": {},
    "unknown named tokens": {
        CONFIG: {"pad_token": "<pad>", "image_token": "<image>", "bos_token": "<new>"}
    },
    "named token with flags": {CONFIG: {"pad_token": TYPED | {"content": "<pad>", "rstrip": True}}},
    "named token of the model": {CONFIG: {"eos_token": "hello", "bos_token": None}},
    "ids are not honoured": {
        CONFIG: {"added_tokens_decoder": {"9000": entry("<new>"), "800": entry("[a]")}}
    },
    "flags beat the file": {
        CONFIG: {"added_tokens_decoder": {str(END): entry("<|end|>", rstrip=True)}}
    },
    "named makes special": {
        CONFIG: {
            "added_tokens_decoder": {"900": entry("<new>", special=False)},
            "eos_token": "<new>",
        }
    },
    "map beats config": {
        CONFIG: {"eos_token": "<|end|>"},
        MAP: {"eos_token": entry("<new>", lstrip=True)},
    },
    "map is ignored": {
        CONFIG: {"added_tokens_decoder": {}, "eos_token": "<|end|>"},
        MAP: {"eos_token": "<new>"},
        OLD: {"[a]": 900},
    },
    "old added tokens": {
        CONFIG: {"pad_token": "<pad>"},
        OLD: {"[a]": 901, "<pad>": 900, "<|end|>": END},
    },
    "additional": {CONFIG: {"additional_special_tokens": ["<new>", "[a]"], "model_max_length": 64}},
    "additional in the map": {CONFIG: {}, MAP: {"additional_special_tokens": ["<new>"]}},
    "additional in both": {
        CONFIG: {"additional_special_tokens": ["[a]"]},
        MAP: {"additional_special_tokens": ["<new>"]},
    },
    "extra by name": {CONFIG: {"extra_special_tokens": {"image_token": "<image>"}, "max_len": 9}},
    "split": {CONFIG: {"split_special_tokens": True, "model_max_length": 10**30}},
    "switches do nothing": {
        CONFIG: {"add_bos_token": True, "bos_token": "<|start|>", "add_prefix_space": True}
    },
}


@pytest.mark.parametrize("files", FOLDERS.values(), ids=FOLDERS)
def test_config_applies_as_in_transformers(tmp_path, files):
    assert_same_as_generic_class(write(tmp_path, {"tokenizer.json": small_tokenizer(), **files}))


def test_class_and_model_type_change_no_stage(tmp_path):
    small_model(tmp_path, tokenizer_class="T5Tokenizer")
    write(tmp_path, {"config.json": {"model_type": "bert"}})
    plain = isotok.Tokenizer.from_file(tmp_path / "tokenizer.json")
    loaded = isotok.load(tmp_path)
    assert loaded.to_str() == plain.to_str()
    assert (loaded.normalizer, loaded.post_processor, loaded.eos_token) == (None, None, None)


def test_a_family_names_only_tokens_that_the_file_has(tmp_path):
    small_model(tmp_path, small_tokenizer(added("<|endoftext|>")), unk_token=None)
    write(tmp_path, {"config.json": {"model_type": "gpt2"}})
    assert isotok.load(tmp_path).special_tokens_map == dict.fromkeys(
        ("bos_token", "eos_token"), "<|endoftext|>"
    )


@pytest.mark.parametrize("name", ["", "tokenizer.json"])
def test_truncation_and_padding_in_the_file_are_off(tmp_path, name):
    file = isotok.Tokenizer.from_str(json.dumps(small_tokenizer()))
    file.enable_truncation(4)
    file.enable_padding(length=4, pad_token="<|end|>", pad_id=END)
    file.save(tmp_path / "tokenizer.json")
    tokenizer = isotok.load(tmp_path / name)
    assert [len(tokenizer.encode(text)) for text in ("a", "a" * 50)] == [1, 50]
    assert tokenizer.pad_token_id == END


def test_template_files_replace_the_configs(tmp_path):
    named = [{"name": "default", "template": "{{ 1 }}"}, {"name": "rag", "template": "{{ 2 }}"}]
    small_model(tmp_path, chat_template=named)
    assert isotok.load(tmp_path).chat_templates == {"default": "{{ 1 }}", "rag": "{{ 2 }}"}
    write(tmp_path, {"additional_chat_templates/tool_use.jinja": "{{ 3 }}"})
    assert isotok.load(tmp_path).chat_templates == {"tool_use": "{{ 3 }}"}
    write(tmp_path, {"chat_template.jinja": "\ufeffa\r\n{{ 4 }}"})
    assert isotok.load(tmp_path).chat_template == "a\n{{ 4 }}"


def test_named_tokens_can_be_set_and_survive_copies(tmp_path):
    tokenizer = isotok.load(small_model(tmp_path, eos_token="<|end|>", id_to_token="<new>"))
    untouched = copy.copy(tokenizer)
    tokenizer.pad_token_id = tokenizer.eos_token_id
    with pytest.raises(ValueError, match="not in the vocabulary"):
        tokenizer.bos_token = "<nope>"
    messages = [{"role": "user", "content": "<|end|>"}]
    ids = tokenizer.encode_chat(messages).ids
    for twin in (copy.deepcopy(tokenizer), pickle.loads(pickle.dumps(tokenizer))):
        assert isinstance(twin, isotok.Tokenizer)
        assert (twin.pad_token, twin.chat_template) == ("<|end|>", CHATML)
        assert twin.encode_chat(messages).ids == ids
    assert untouched.pad_token is None
    assert tokenizer.id_to_token(NEXT) == "<new>"


def test_byte_order_marks_change_nothing(tmp_path):
    clean = isotok.load(small_model(tmp_path, pad_token="<pad>"))
    for path in tmp_path.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"\r\n")
    assert isotok.load(tmp_path).to_str() == clean.to_str()


POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
WHOLE = json.dumps(small_tokenizer(), ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer.json", POINTER, "Git LFS pointer"),
        ("tokenizer.json", "", "empty"),
        ("tokenizer.json", "<html>", "not valid JSON"),
        (
            "tokenizer.json",
            {"model": {"type": "BPE", "vocab": {}, "merges": [1]}},
            r"model\.merges",
        ),
        (CONFIG, POINTER, "Git LFS pointer"),
        (CONFIG, '{"eos_token": "<', "cut off"),
        (CONFIG, [], "expected an object"),
        (CONFIG, {"eos_token": 2}, "eos_token: expected a token"),
        (CONFIG, {"eos_token": "\ud800"}, "lone surrogate"),
        (CONFIG, {"added_tokens_decoder": {"x": "a"}}, r"added_tokens_decoder\['x'\]"),
        (CONFIG, {"model_max_length": "long"}, "model_max_length"),
        (CONFIG, {"chat_template": [{"name": "a"}]}, r"chat_template\[0\]\.template"),
        (OLD, {"a": "b"}, "whole number"),
        ("chat_template.jinja", b"\xff", "not UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, message):
    write(small_model(tmp_path), {name: content})
    with pytest.raises(SpecError, match=message) as caught:
        isotok.load(tmp_path)
    assert caught.value.source == str(tmp_path / name)


def test_a_file_cut_anywhere_is_called_cut_off(tmp_path):
    for size in [*range(1, 330, 2), *range(330, len(WHOLE), 97)]:
        with pytest.raises(SpecError, match="cut off"):
            isotok.load(write(tmp_path, {"tokenizer.json": WHOLE[:size]}))


def test_what_is_no_tokenizer_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="has no tokenizer"):
        isotok.load(write(tmp_path, {"notes.bin": b"\0\1"}))
    with pytest.raises(SpecError, match="unknown format"):
        isotok.load(tmp_path / "notes.bin")
    for name in (tmp_path / "absent", "./absent", "absent/tokenizer.json"):
        with pytest.raises(FileNotFoundError, match="no such file"):
            isotok.load(name)
    with pytest.raises(SpecError, match="several vocabularies"):
        isotok.load(write(tmp_path, {"a.model": "", "b.model": ""}))


@pytest.mark.parametrize("option", [{"family": "gpt2"}, {"pattern": "."}, {"revision": "main"}])
def test_an_option_that_cannot_apply_is_refused(tmp_path, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        isotok.load(small_model(tmp_path), **option)


def test_loading_imports_no_heavy_library_and_runs_no_code(tmp_path):
    small_model(tmp_path, auto_map={"AutoTokenizer": ["custom.Custom", None]})
    write(tmp_path, {"custom.py": "raise SystemExit('ran')"})
    script = "import isotok, sys; isotok.load(sys.argv[1]).encode('a'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    heavy = {"transformers", "tokenizers", "torch", "jinja2", "huggingface_hub", "numpy"}
    assert "isotok" in modules
    assert heavy.isdisjoint(modules)


def test_a_processors_template_goes_over_the_tokenizers(tmp_path):
    small_model(tmp_path, chat_template={"default": "{{ 1 }}", "tool_use": "{{ 2 }}"})
    write(tmp_path, {"chat_template.json": {"chat_template": "{{ 3 }}"}})
    assert isotok.load(tmp_path).chat_templates == {"default": "{{ 3 }}", "tool_use": "{{ 2 }}"}
    write(tmp_path, {"chat_template.jinja": "{{ 4 }}", "processor_config.json": {}})
    assert isotok.load(tmp_path).chat_template == "{{ 3 }}"
    write(tmp_path, {"processor_config.json": {"chat_template": "{{ 5 }}"}})
    assert isotok.load(tmp_path).chat_template == "{{ 5 }}"


def test_a_subfolder_holds_the_whole_tokenizer(tmp_path):
    small_model(tmp_path / "inner", eos_token="<|end|>")
    assert isotok.load(tmp_path, subfolder="inner").eos_token_id == END
    with pytest.raises(FileNotFoundError, match="no subfolder other"):
        isotok.load(tmp_path, subfolder="other")


def test_a_path_wins_over_a_name_of_openais(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    with pytest.raises(ValueError, match="revision= does not apply to OpenAI's o200k_base"):
        isotok.load("gpt-4o", revision="main", local_files_only=True)
    with pytest.raises(FileNotFoundError, match="no such file"):
        isotok.load("gpt-5.json", local_files_only=True)
    small_model(tmp_path / "gpt-4o")
    assert isotok.load("gpt-4o", local_files_only=True).token_to_id("<|end|>") == END
