import subprocess
import sys
from pathlib import Path

import pytest
from corpora import expected_rows, jsonl, read_rows, start, write_model

from isotok.cli import main


@pytest.fixture
def corpus(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_model(tmp_path / "model")

    def run(name, data, *options):
        (tmp_path / name).write_bytes(data)
        return main(["corpus", "model", name, "--out", "train", *options]), *capsys.readouterr()

    return run


def test_the_summary_has_the_counts_and_the_eos(corpus):
    texts = ["the cat sat", "on a mat"]
    status, summary, errors = corpus("a.jsonl", jsonl(texts, "body"), "--field", "body")
    tokens = sum(map(len, expected_rows(texts)))
    assert (status, errors, read_rows("train")) == (0, "", expected_rows(texts))
    assert summary.splitlines() == [
        "documents        2",
        f"tokens           {tokens} (uint16)",
        "text             19 bytes",
        f"bytes per token  {19 / tokens:.2f}",
        'EOS              "<eos>" (id 1)',
        "files            train.bin, train.idx, train.manifest.json",
    ]


def test_a_separator_is_typed_with_escapes(corpus):
    options = ("--separator", r"\n\n", "--no-eos", "--format", "npy")
    assert "EOS              none" in corpus("a.txt", b"a\nb\r\n\r\nc\n\n", *options)[1]
    assert read_rows("train", "npy") == expected_rows(["a\nb", "c"], [])


def test_a_bad_record_is_named_whether_it_stops_the_job_or_not(corpus):
    data = jsonl(["a"]) + b'{"text": 1}\n'
    status, _, errors = corpus("a.jsonl", data)
    assert (status, "a.jsonl: line 2: the field 'text' is a number" in errors) == (2, True)
    status, _, errors = corpus("a.jsonl", data, "--skip-bad")
    assert (status, errors.splitlines()[0]) == (
        0,
        "Bad records skipped: 1, all listed in the manifest",
    )


def test_an_empty_file_is_pointed_out(corpus):
    Path("b.jsonl").write_bytes(jsonl(["a"]))
    assert corpus("a.jsonl", b"", "b.jsonl")[2].startswith("Files with no text: 1")


def test_standard_input_is_an_input(tmp_path):
    command = (
        "isotok",
        "corpus",
        write_model(tmp_path),
        "-",
        "--out",
        tmp_path / "train",
        "--pack",
        4,
    )
    with start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        summary = process.communicate(jsonl(["a", "b"]).decode())[0]
    assert "2 documents, 6 tokens in 2 rows, 75.0% full" in summary


def test_a_terminal_gets_a_bar_with_the_rate_and_the_time_left(corpus, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    last = corpus("a.jsonl", jsonl(["the cat"] * 1000))[2].split("\r")[-1]
    assert all(part in last for part in ("100%", "20.0k/20.0k", "<00:00", "B/s"))
