import gzip
import json
import re
import subprocess
import sys

import pytest
import zoo
from corpora import jsonl
from generate.samples import PROSE
from model_folders import zoo_folder
from trained import saved

import isotok
from isotok.cli import main
from isotok.cli.corpus_words import count_corpus
from isotok.corpus.texts import plan_texts
from isotok.training.progress import Progress

PARAGRAPHS = PROSE.split("\n\n")


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jsonl").write_bytes(jsonl(PARAGRAPHS))

    def run(*options, source="a.jsonl"):
        return main(["train", source, "--out", "out", *map(str, options)]), *capsys.readouterr()

    return run


def assert_opens_in_transformers(text):
    from transformers import AutoTokenizer

    ours, theirs = isotok.load("out"), AutoTokenizer.from_pretrained("out")
    assert ours.encode(text).ids == theirs.encode(text)
    assert (ours.get_vocab(), ours.eos_token_id) == (theirs.get_vocab(), theirs.eos_token_id)
    return ours


def test_by_default_any_text_comes_back(train):
    status, summary, errors = train("--vocab-size", 500, "--special-token", "<pad>")
    assert (status, errors) == (0, "")
    assert re.search(
        r"\d bytes that were held out\nbytes per token +[1-4]\.\d\d\nfolder +out", summary
    )
    text = "The Licensor 中文 😀\0<pad>"
    tokenizer = assert_opens_in_transformers(text)
    assert tokenizer.decode(tokenizer.encode(text).ids, skip_special_tokens=False) == text
    assert (tokenizer.get_vocab_size(), tokenizer.eos_token_id) == (500, 0)
    assert tokenizer.encode("<pad>").ids == [1]


def test_with_nothing_held_out_it_learns_what_the_library_does(train):
    assert "held out" not in train("--vocab-size", 400, "--hold-out", 0)[1]
    tokenizer = isotok.Tokenizer.from_file("out/tokenizer.json")
    expected = saved(tokenizer)
    alphabet = isotok.pre_tokenizers.ByteLevel.alphabet()
    options = {"special_tokens": ["<|endoftext|>"], "initial_alphabet": alphabet}
    tokenizer.train_from_iterator(PARAGRAPHS, isotok.trainers.BpeTrainer(vocab_size=400, **options))
    assert saved(tokenizer) == expected


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt", "unspaced.txt"])
def test_each_character_is_trained_on_or_held_out(name, tmp_path):
    text = "中文é" * 400_000 if name == "unspaced.txt" else PROSE * 120
    (tmp_path / name).write_bytes(jsonl(text.split("\n")) if "jsonl" in name else text.encode())
    tokenizer = isotok.Tokenizer(isotok.models.BPE())
    tokenizer.pre_tokenizer = isotok.pre_tokenizers.Split(isotok.Regex(r"\S"), "removed", True)
    shards = plan_texts([tmp_path / name], shard_bytes=300_000)
    words, findings = count_corpus(tokenizer, shards, 0.05, None, Progress())
    counts, held = words.at_least(1), "".join(findings.sample)
    assert 0.02 < len(held) / len(text) < 0.1
    for char in set("".join(text.split())):
        assert counts.get(char, 0) + held.count(char) == text.count(char)


@pytest.mark.parametrize("name", ["smollm2", "llama2", "bert-uncased", "t5", "roberta", "clip"])
def test_like_a_model(name, train, tmp_path):
    base = isotok.load(zoo_folder(name, tmp_path / "base"))
    status, summary, _ = train("--vocab-size", 700, "--like", "base")
    assert (status, "(base: " in summary) == (0, True)
    text = "The Licensor grants 中"
    tokenizer = assert_opens_in_transformers(text)
    assert tokenizer.get_vocab_size() == 700
    assert tokenizer.special_tokens_map == base.special_tokens_map
    assert tokenizer.chat_templates == base.chat_templates
    for section in "normalizer", "pre_tokenizer", "decoder":
        assert saved(tokenizer)[section] == saved(base)[section]
    ours, theirs = tokenizer.encode("", ""), base.encode("", "")
    assert list(map(tokenizer.id_to_token, ours.ids)) == list(map(base.id_to_token, theirs.ids))
    if name == "clip":  # its unknown token is its EOS
        assert tokenizer.encode(text + " 😀").ids.count(tokenizer.eos_token_id) == 1
    if name in ("smollm2", "llama2", "roberta"):
        assert tokenizer.decode(tokenizer.encode(text).ids) == text


def test_extending_a_model(train, tmp_path):
    base = isotok.load(zoo_folder("llama2", tmp_path / "base"))
    (tmp_path / "ja.jsonl").write_bytes(jsonl(zoo.documents("japanese")))
    summary = train("--vocab-size", 33_000, "--extend", "base", source="ja.jsonl")[1]
    after, before = map(float, re.search(r"token +(\S+) \(base: (\S+)\)", summary).groups())
    tokenizer = assert_opens_in_transformers("日本語のテキスト")
    assert after > before
    assert tokenizer.get_vocab_size() == 33_000
    assert base.get_vocab().items() < tokenizer.get_vocab().items()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--vocab-size", 200), "must be over 257"),
        (("--vocab-size", -1), "--vocab-size must be from 0"),
        (("--vocab-size", 300, "--hold-out", 1), "--hold-out must be from 0 to 0.5"),
        (("--vocab-size", 300, "--revision", "main"), "--revision is for the MODEL"),
        (("--vocab-size", 300, "--field", "body"), "body"),
        (("--vocab-size", 300, "--extend", "words.json"), "only a BPE can be extended"),
        (("--vocab-size", 300, "--like", "words.json", "--max-token-length", 4), "WordLevel is"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(options, cause, train, tmp_path):
    isotok.Tokenizer(isotok.models.WordLevel({"<unk>": 0})).save("words.json")
    status, _, errors = train(*options)
    assert (status, cause in errors, (tmp_path / "out").exists()) == (2, True, False), errors


def test_a_tokenizer_is_replaced_only_on_request(train, tmp_path):
    train("--vocab-size", 300)
    assert "pass --overwrite" in train("--vocab-size", 310)[2]
    assert "does not yield 90,000 tokens" in train("--vocab-size", 90_000, "--overwrite")[2]
    assert len(json.loads((tmp_path / "out/tokenizer.json").read_bytes())["model"]["vocab"]) > 310


def test_the_form_of_the_input_changes_nothing(train, tmp_path):
    texts = [*PARAGRAPHS, PROSE * 3]
    (tmp_path / "b.jsonl").write_bytes(b"\xef\xbb\xbf" + jsonl(texts).replace(b"\n", b"\r\n"))
    (tmp_path / "c.jsonl.gz").write_bytes(gzip.compress(jsonl(texts)))
    (tmp_path / "d.json").write_text(json.dumps([{"text": t, "id": "x" * 999} for t in texts]))
    results = set()
    for name in "b.jsonl", "c.jsonl.gz", "d.json":
        options = "--vocab-size", 900, "--hold-out", 0.1, "--overwrite"
        results.add((train(*options, source=name), (tmp_path / "out/tokenizer.json").read_bytes()))
    (((status, summary, _), _),) = results
    assert (status, "bytes per token" in summary) == (0, True)


def test_a_pipe_has_text_held_out_too(tmp_path):
    command = [sys.executable, "-m", "isotok", "train", "-", "--input-format", "jsonl"]
    command += ["--out", tmp_path, "--vocab-size", "400"]
    assert b"bytes per token" in subprocess.check_output(command, input=jsonl(PARAGRAPHS))


def test_a_cluster_gives_the_same_tokenizer_and_report(train, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs isotok[cluster]")
    for number in range(3):
        (tmp_path / f"b{number}.txt").write_text(PROSE[number * 1000 :], "utf-8")
    results = []
    private = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, processes=False, **private) as cluster:
        for options in (), ("--scheduler", cluster.scheduler_address):
            status, summary, _ = train("--vocab-size", 600, "--overwrite", *options, source="*.txt")
            results.append((status, summary, (tmp_path / "out/tokenizer.json").read_bytes()))
    assert results[0] == results[1]
    assert results[0][0] == 0
