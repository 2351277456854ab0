import json
import sys

import pytest
from folders import BYTE_LEVEL, MERGES, VOCAB, added, small_model, small_tokenizer, write, zoo_model

from isotok.check.probes import shrink
from isotok.cli import main


@pytest.fixture
def check(capsys):
    def check(*words):
        status = main(["check", "--json", *map(str, words)])
        report = json.loads(capsys.readouterr().out)
        assert status == report["ids_differ"]
        return report | {finding["kind"]: finding for finding in report["findings"]}

    return check


def test_the_digits_step_that_transformers_drops_is_found(check, tmp_path):
    report = check(zoo_model(tmp_path, "smollm2"))
    assert report["pipeline"]["pre_tokenizer"].startswith("Digits(individual_digits) -> ByteLevel")
    assert "same ids" in report["compared"]["tokenizers"]
    assert "its pre_tokenizer is ByteLevel" in report["ids-differ"]["message"]
    example = report["ids-differ"]["examples"][0]
    assert len(example["text"]) <= 3
    assert example["ids"] != example["their_ids"]
    assert "0x04" in report["dropped-bytes"]["message"]


def test_a_sound_model_passes_with_its_quirks_listed(check, tmp_path):
    report = check(zoo_model(tmp_path, "minilm"))
    assert not report["ids_differ"]
    assert all("same ids" in result for result in report["compared"].values())
    assert report.keys() >= {"truncation", "padding", "dropped-characters", "unknown-characters"}


def test_colliding_ids_come_with_an_example(check, tmp_path):
    report = check(zoo_model(tmp_path, "t5") / "tokenizer.json")
    assert report["colliding-ids"]["examples"] == [{"text": "the", "ids": [8, 532]}]
    assert list(report["compared"]) == ["tokenizers"]


def test_a_config_that_does_not_fit_its_file(check, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    listed = {"900": {"content": "<new>"}}
    small_model(
        tmp_path,
        tokenizer_class="LlamaTokenizerFast",
        pad_token="<pad>",
        added_tokens_decoder=listed,
    )
    report = check(write(tmp_path, {"config.json": {"vocab_size": len(VOCAB) + 2}}))
    assert "but the file has byte-level BPE" in report["class-conflict"]["message"]
    assert "embeddings: '<new>', '<pad>'" in report["missing-tokens"]["message"]
    assert "'<new>' is not 900" in report["moved-tokens"]["message"]
    assert report["compared"]["transformers"] == "not installed"
    assert not report["ids_differ"]


def test_a_difference_that_only_the_users_text_shows(check, tmp_path, capsys):
    normalizer = {"type": "Replace", "pattern": {"String": "qq\x1bz"}, "content": "!"}
    model = {"type": "BPE", "vocab": VOCAB, "merges": MERGES}
    file = small_tokenizer(
        added("<|endoftext|>"), normalizer=normalizer, model=model, decoder=BYTE_LEVEL
    )
    small_model(tmp_path, file, tokenizer_class="GPT2Tokenizer")
    assert not check(tmp_path)["ids_differ"]
    write(tmp_path, {"text": "hello " * 666 + "  qq\x1bz" + " hello" * 999})
    report = check(tmp_path, "--file", tmp_path / "text")
    assert [example["text"] for example in report["ids-differ"]["examples"]] == ["qq\x1bz"]
    assert main(["check", str(tmp_path), "--file", str(tmp_path / "text")]) == 1
    out = capsys.readouterr().out
    assert '"qq\\u001bz": [33], but there [113, 113, 27, 122]' in out
    assert "\x1b" not in out


def test_a_repositorys_code_is_not_run(check, tmp_path):
    small_model(
        tmp_path, tokenizer_class="Custom", auto_map={"AutoTokenizer": ["custom.Custom", None]}
    )
    write(tmp_path, {"custom.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    assert "transformers" in check(tmp_path)["compared"]
    assert not (tmp_path / "ran").exists()


def test_shrinking_leaves_only_what_is_needed():
    assert shrink("xxaxxxbxxcx" * 50, lambda text: "a" in text and text.count("b") > 1) in (
        "abb",
        "bab",
        "bba",
    )
