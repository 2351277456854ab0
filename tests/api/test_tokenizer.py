import copy
import gc
import json
import os
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import pytest
import tokenizers
import zoo
from hypothesis import given, settings
from twins import BERT, FILES, agree, configured, load

import isotok

SOURCE = json.dumps(FILES["bpe"])


class Chatty(isotok.Tokenizer):
    __slots__ = ("slot",)

    def __init__(self, source, template):
        super().__init__(isotok.spec.parse_spec(source))
        self.templates = [template]
        self.slot = 3


def test_ways_to_load(tmp_path, monkeypatch):
    path = tmp_path / "tokenizer.json"
    path.write_text(SOURCE)
    requests = []

    def download(*args, **keywords):
        requests.append((*args, keywords["revision"], keywords["token"]))
        return str(path)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    loaded = [
        isotok.Tokenizer.from_file(path),
        isotok.Tokenizer.from_file(str(path)),
        isotok.Tokenizer.from_buffer(SOURCE.encode()),
        isotok.Tokenizer.from_pretrained("some/model", revision="v2"),
        isotok.Tokenizer(load()[1]),
        isotok.Tokenizer.from_spec(load()[1].to_spec()),
    ]
    assert {tok.to_str() for tok in loaded} == {load()[0].to_str()}
    assert requests == [("some/model", "tokenizer.json", "v2", None)]


def test_a_fault_that_the_engine_finds_names_the_file(tmp_path):
    path = tmp_path / "broken.json"
    path.write_text(json.dumps({"model": {"vocab": {"a": 0}, "merges": ["a a"]}}))
    with pytest.raises(isotok.SpecError, match=r"broken\.json: model\.merges\[0\]: "):
        isotok.Tokenizer.from_file(path)


@settings(max_examples=100)
@given(configured())
def test_settings_are_read_and_written_as_the_reference_does(twins):
    agree(twins, lambda tok: [repr(tok.truncation), repr(tok.padding), tok.encode_special_tokens])
    agree(twins, lambda tok: [tok.to_str(), tok.to_str(pretty=True)])
    agree(twins, lambda tok: [tok.num_special_tokens_to_add(flag) for flag in (False, True)])
    assert isotok.Tokenizer.from_str(twins[0].to_str()).to_str() == twins[0].to_str()
    agree(twins, lambda tok: [tok.no_truncation(), tok.no_padding(), tok.truncation, tok.padding])


@pytest.mark.parametrize("name", ["gpt2", "minilm", "t5", "llama2"])
def test_the_reference_loads_what_we_save(name, tmp_path):
    source = zoo.tokenizer_json(name)
    isotok.Tokenizer.from_str(source).save(tmp_path / "out.json")
    again = tokenizers.Tokenizer.from_file(str(tmp_path / "out.json"))
    assert again.to_str() == tokenizers.Tokenizer.from_str(source).to_str()


def test_bad_settings_are_named():
    tok = load(post_processor=BERT)[1]
    with pytest.raises(ValueError, match="Unknown `direction`: `up`"):
        tok.enable_padding(direction="up")
    with pytest.raises(ValueError, match="Unknown `strategy`"):
        tok.enable_truncation(5, strategy="shortest")
    with pytest.raises(OverflowError, match="max_length"):
        tok.enable_truncation(-1)
    assert (tok.truncation, tok.padding) == (None, None)
    with pytest.warns(UserWarning, match="side"):
        tok.enable_truncation(2**64 - 1, side="left")
    assert len(tok.encode("a a")) == 4
    with pytest.raises(MemoryError):
        tok.encode_batch_flat(["a"] * 40, padding={"length": 2**64 - 1})


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path, link = tmp_path / "tokenizer.json", tmp_path / "link.json"
    path.write_text("old")
    path.chmod(0o640)
    link.symlink_to(path)

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        with pytest.raises(OSError, match=r"No space.*link\.json"):
            load()[1].save(link)
    assert (path.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)
    load()[1].save(link)
    assert path.read_text(encoding="utf-8") == load()[0].to_str(pretty=True)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o640)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda tok: pickle.loads(pickle.dumps(tok))]
)
def test_copies_keep_the_subclass_its_attributes_and_their_own_settings(duplicate):
    tok = Chatty(SOURCE, "hello")
    tok.enable_truncation(3)
    tok.encode_special_tokens = True
    other = duplicate(tok)
    assert (type(other), other.templates, other.slot) == (Chatty, ["hello"], 3)
    assert (other.templates is tok.templates) == (duplicate is copy.copy)
    assert (other.to_str(), other.encode_special_tokens) == (tok.to_str(), True)
    other.no_truncation()
    other.add_tokens(["new"])
    assert (tok.truncation["max_length"], tok.token_to_id("new")) == (3, None)


def test_a_deep_copy_shares_the_tables():
    tok = load()[1]
    other = copy.deepcopy(tok)
    other.enable_padding()
    assert other._state.assembly is tok._state.assembly


def test_attributes_and_weak_references():
    tok = load()[1]
    tok.itself, stage = tok, tok.pre_tokenizer
    reference = weakref.ref(tok)
    del tok
    gc.collect()
    assert reference() is None
    stage.add_prefix_space = True
    assert stage.pre_tokenize_str("a") == [("Ġa", (0, 1))]


def test_a_tokenizer_without_a_model_refuses_calls():
    with pytest.raises(TypeError, match="__init__"):
        isotok.Tokenizer.__new__(isotok.Tokenizer).encode("a")


def test_concurrent_setters_lose_no_update():
    tok = load()[1]
    size = tok.get_vocab_size()

    def change(worker):
        for i in range(25):
            tok.add_tokens([f"<{worker}.{i}>"])
            tok.enable_truncation(100)
            tok.pre_tokenizer.add_prefix_space = False
            assert len(tok.encode(f"<{worker}.{i}>a")) == 2

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(change, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert sorted(tok.get_vocab().values()) == list(range(size + 100))


def test_the_first_ids_import_nothing_heavy():
    heavy = {"asyncio", "dataclasses", "inspect", "logging", "numpy", "pathlib", "tokenizers"}
    script = (
        "import sys; before = set(sys.modules); import isotok;"
        f"isotok.Tokenizer.from_str({SOURCE!r}).encode('ab').ids;"
        "print(*set(sys.modules) - before)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "isotok.api.tokenizer" in loaded
    assert not loaded & (heavy | {"isotok.api.stages", "isotok.decoding"})


def test_every_public_name_resolves():
    assert all(getattr(isotok, name) for name in isotok.__all__)
    public = {name for name in dir(tokenizers.Tokenizer) if not name.startswith("_")}
    assert public <= set(dir(isotok.Tokenizer))
