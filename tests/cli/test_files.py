"""`count` and `compare` on files, folders and globs."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from folders import BYTE_LEVEL, VOCAB, small_tokenizer, write
from generate import SEED

from isotok.cli import files


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    contents = {
        "a.txt": "\ufeffhello" + "x" * 9,
        "docs/b.md": "hello\r\n",
        "docs/latin.md": b"caf\xe9",
        "docs/wide.md": "hello".encode("utf-16"),
        "docs/draft.md": "x",
        "docs/.gitignore": "draft*",
        "out/c.md": "xx",
        ".gitignore": "out/\r\n",
        ".git/HEAD": "x",
    }
    monkeypatch.chdir(write(tmp_path / "project", contents))


def counts(run, *words):
    report = json.loads(run("count", *words, "--json"))
    rows = {Path(row["path"]).as_posix(): row["tokens"] for row in report["files"]}
    assert report["total"] == sum(row["tokens"] for row in report["files"])
    return rows


@pytest.mark.parametrize("batch", [1, 12, 1000])
def test_each_file_gets_a_line_and_then_the_total(run, model, monkeypatch, batch):
    monkeypatch.setattr(files, "_BATCH_CHARACTERS", batch)
    expected = "10 a.txt\n 3 docs/b.md\n 2 -\n15 total\n"
    assert run("count", model, "-f", "a.txt", "-f", "docs/b.md", "-", stdin=b"ab") == expected
    assert run("count", "-f", "a.txt", "docs/b.md", "-", model, stdin=b"ab") == expected


def test_one_text_gives_one_number(run, model):
    assert run("count", model, "-f", "a.txt") == run("count", "-f", "a.txt", model) == "10\n"
    assert "not UTF-8" in run("count", model, "-f", "docs/latin.md", status=2)
    assert json.loads(run("count", model, "--json", "ab"))["total"] == 2


def test_a_text_that_is_a_path_gets_a_note(run, model):
    number, note = run("count", model, "a.txt").splitlines()
    assert number == "5"
    assert "use -f" in note
    assert run("count", model, ".") == "1\n"


def test_a_folder_says_what_it_passes_over(run, model):
    assert run("count", model, "-f", ".").replace(os.sep, "/").splitlines() == [
        " 6 ./.gitignore",
        "10 ./a.txt",
        " 6 ./docs/.gitignore",
        " 3 ./docs/b.md",
        "25 total",
        "Passed over 2 binary or non-UTF-8 files: ./docs/latin.md, ./docs/wide.md",
        "Passed over 2 git-ignored files: ./docs/draft.md, ./out/c.md",
    ]


def test_globs_obey_git_and_what_is_named_is_read(run, model):
    assert counts(run, model, "-f", "**/*.md") == {"docs/b.md": 3}
    assert counts(run, model, "-f", "docs/**") == {"docs/.gitignore": 6, "docs/b.md": 3}
    assert counts(run, model, "-f", "out", "docs/draft.md") == {"out/c.md": 2, "docs/draft.md": 1}
    assert len(counts(run, model, "--no-ignore", "-f", "**/*.md")) == 3


def test_links_pipes_and_odd_names_do_no_harm(run, model):
    write(Path("odd"), {"\x1b[2J[a].txt": "x"})
    Path("odd/circle").symlink_to("..")
    Path("odd/broken").symlink_to("absent")
    Path("odd/link").symlink_to("../a.txt")
    os.mkfifo("odd/pipe")
    expected = " 1 odd/\\u001b[2J[a].txt\n10 odd/link\n11 total\n"
    assert run("count", model, "-f", "odd") == expected
    assert run("count", model, "-f", "odd/\x1b[2J[a].txt") == "1\n"


def test_chats_in_many_files(run, model):
    write(Path("chats"), {"1.json": [{"role": "", "content": "hello"}], "2.json": "{"})
    assert "2.json: --chat takes" in run("count", model, "--chat", "-f", "chats", status=2)
    assert counts(run, model, "--chat", "-f", "chats/1*") == {"chats/1.json": 16}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_ignored_files_are_those_that_git_ignores(run, model):
    draw = random.Random(SEED)
    folders = ["", "a/", "a/a/", "a/b/", "b/", "b/a/"]
    patterns = ["*", "*.x", "/f.x", "f.y ", "a", "a/", "/a", "b/", "a/b", "a/*", "a/**", "**"]
    patterns += ["**/a/f.x", "a/**/f.y", "*/", "[ab]", "f.?", "f\\.x", "\\", "[", "#", ""]
    write(Path("tree"), {f"{folder}f.{ending}": "x" for folder in folders for ending in "xy"})
    git = ["git", "-c", f"core.excludesFile={os.devnull}", "-C", "tree"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    for _ in range(60):
        lists = {
            file: "\n".join(draw.choice(["", "", "!"]) + p for p in draw.sample(patterns, 3))
            for file in (".gitignore", "a/.gitignore", ".git/info/exclude")
        }
        write(Path("tree"), lists)
        kept = subprocess.check_output([*git, "ls-files", "-o", "--exclude-standard"], text=True)
        assert {*counts(run, model, "-f", "tree")} == {f"tree/{p}" for p in kept.split()}, lists


def test_compare_tells_unknown_and_dropped_text(run, tmp_path):
    vocab = {token: i for token, i in VOCAB.items() if token != "©"}  # é is the bytes C3 A9
    write(tmp_path, {"bytes/tokenizer.json": small_tokenizer(normalizer={"type": "NFC"})})
    lossy = {"type": "BPE", "vocab": vocab, "merges": []}
    stages = {"pre_tokenizer": BYTE_LEVEL, "decoder": BYTE_LEVEL}
    write(tmp_path, {"lossy/tokenizer.json": {"model": lossy, **stages}})
    words = {"vocab.txt": "[UNK]\n[CLS]\n[SEP]\na\n", "config.json": {"model_type": "bert"}}
    write(tmp_path / "words", words)
    write(Path(), {"text": "a éé a\u0301\u200b [UNK]", "empty": ""})
    models = [tmp_path / name for name in ("bytes", "lossy", "words")]
    report = json.loads(run("compare", *models, "--json", "-f", "text", "empty"))
    figures = [
        (row["tokens"], row["bytes"], round(row["unknown"] * 11), round(row["dropped"] * 11))
        for row in report["files"]
    ]
    assert figures[:3] == [(18, 19, 0, 0), (17, 19, 0, 2), (6, 19, 2, 2)]
    assert [row["tokens"] for row in report["totals"]] == [18, 17, 8]
    assert report["files"][3]["bytes_per_token"] is None


def test_compare_prints_a_table(run, model):
    shutil.copytree(model, "m")
    assert run("compare", "m", "-f", "a.txt", "docs/b.md").splitlines() == [
        "file       model  tokens  bytes/token  unknown  dropped",
        "a.txt      m          10         1.40    0.00%    0.00%",
        "docs/b.md  m           3         2.33    0.00%    0.00%",
        "total      m          13         1.62    0.00%    0.00%",
    ]
