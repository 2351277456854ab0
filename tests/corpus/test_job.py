"""Whatever stops a job, the same command ends with the same bytes."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from corpora import (
    contents,
    expected_rows,
    joined_parts,
    jsonl,
    make_documents,
    read_rows,
    start,
    wait_until,
)

import isotok
from isotok.corpus import BadRecordError, local, tokenize_corpus, workspace

DOCUMENTS = make_documents(100)
DATA = jsonl(DOCUMENTS)
SHARD = len(DATA) // 3 + 1


@pytest.fixture
def tasks_run(monkeypatch):
    numbers, run_task = [], local.run_task

    def counted(task, *others):
        numbers.append(task.shard.number)
        run_task(task, *others)

    monkeypatch.setattr(local, "run_task", counted)
    return numbers


@pytest.fixture
def interrupted(model, write, out, monkeypatch):
    """The input of a job that has joined its first part, and has two more ready."""
    path, join_next = write("a.jsonl", DATA), workspace.Workspace.join_next

    def join_one(space):
        if not space.joined:
            return join_next(space)
        while not space.part(2).exists():
            threading.Event().wait(0.001)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(workspace.Workspace, "join_next", join_one)
        tokenize_corpus(model, path.parent, out, shard_bytes=SHARD)
    return path


@pytest.mark.parametrize("kind", ["megatron", "npy", "parquet"])
@pytest.mark.parametrize("overwrite", [False, True])
def test_resumes_from_every_step(kind, overwrite, model, write, out, tmp_path, monkeypatch):
    """A copy of the folder, taken before a change to it, is what a kill there would leave."""
    path = write("a.jsonl", DATA + b"bad\n")
    options = {"format": kind, "shard_bytes": SHARD + 4, "skip_bad": True, "overwrite": overwrite}
    if overwrite:
        tokenize_corpus(model, write("old.txt", b"old"), out, format=kind)
    copies = []

    def after_a_copy(function):
        def call(*arguments, **keywords):
            if threading.current_thread() is threading.main_thread():
                copies.append(tmp_path / f"copy{len(copies)}")
                with contextlib.suppress(shutil.Error):  # other threads rename their drafts
                    shutil.copytree(out.parent, copies[-1])
            return function(*arguments, **keywords)

        return call

    with monkeypatch.context() as patch:
        for name in ("fsync", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, after_a_copy(getattr(os, name)))
        tokenize_corpus(model, path, out, **options)
    assert read_rows(out, kind) == expected_rows(DOCUMENTS)
    assert len(copies) > 30
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    for copy in copies:
        tokenize_corpus(model, path, copy / out.name, **options)
        assert contents(copy) == contents(out.parent), copy


def test_finished_work_is_not_done_again(interrupted, tasks_run, model, out):
    tokenize_corpus(model, interrupted.parent, out, workers=1, shard_bytes=999)
    assert (tasks_run, read_rows(out)) == ([], expected_rows(DOCUMENTS))


@pytest.mark.parametrize(
    ("victim", "again"), [("2-*/ids", [2]), ("1-*/report.json", [1]), ("journal", [0])]
)
def test_what_a_power_cut_has_spoiled_is_done_again(
    victim, again, interrupted, tasks_run, model, out
):
    (file,) = Path(f"{out}.isotok-partial").glob(victim)
    file.write_bytes(file.read_bytes()[:-9] + bytes(9))
    tokenize_corpus(model, interrupted.parent, out)
    assert (tasks_run, read_rows(out)) == (again, expected_rows(DOCUMENTS))


CHANGES = {
    "the tokenizer has changed": lambda job, path: job["model"].add_tokens(["cat"]),
    "setting format has changed": lambda job, path: job.update(format="npy"),
    "setting eos_token has changed": lambda job, path: job.update(eos=False),
    "a.jsonl has changed": lambda job, path: path.write_bytes(DATA.replace(b"cat", b"mat")),
    "b.txt is new": lambda job, path: path.with_name("b.txt").write_bytes(b"b"),
}


@pytest.mark.parametrize("is_finished", [False, True])
@pytest.mark.parametrize("cause", CHANGES)
def test_another_job_needs_overwrite(cause, is_finished, interrupted, model_folder, out, tmp_path):
    job = {"model": isotok.load(model_folder), "inputs": interrupted.parent}
    if is_finished:
        tokenize_corpus(**job, out=out)
    folder = out.parent if is_finished else Path(f"{out}.isotok-partial")
    before = contents(folder)
    CHANGES[cause](job, interrupted)
    with pytest.raises(FileExistsError if is_finished else ValueError, match=cause):
        tokenize_corpus(**job, out=out)
    assert contents(folder) == before
    tokenize_corpus(**job, out=out, overwrite=True)
    tokenize_corpus(**job, out=tmp_path / "fresh" / out.name)
    assert contents(out.parent).items() >= contents(tmp_path / "fresh").items()


def test_a_finished_job_is_left_alone(model, write, out, tasks_run):
    path = write("a.jsonl", DATA)
    assert tokenize_corpus(model, path, out) == tokenize_corpus(model, path, out)
    assert tasks_run == [0]
    out.with_suffix(".bin").write_bytes(b"something else")
    with pytest.raises(FileExistsError, match="its files have changed"):
        tokenize_corpus(model, path, out)
    out.with_suffix(".manifest.json").unlink()
    with pytest.raises(FileExistsError, match=r"train\.bin without --overwrite"):
        tokenize_corpus(model, path, out)
    assert out.with_suffix(".bin").read_bytes() == b"something else"


def test_old_output_outlives_a_job_that_fails(model, write, out):
    tokenize_corpus(model, write("a.jsonl", DATA), out)
    before = contents(out.parent)
    with pytest.raises(BadRecordError):
        tokenize_corpus(model, write("b.jsonl", b"bad"), out, overwrite=True)
    assert contents(out.parent) == before


def test_a_second_run_is_kept_out(model, write, out):
    with workspace.Workspace(str(out)).locked(), pytest.raises(OSError, match="another run"):
        tokenize_corpus(model, write("a.jsonl", DATA), out, overwrite=True)


def test_an_input_that_grows_meanwhile_stops_the_job(model, write, out, monkeypatch):
    path, run_task = write("a.jsonl", DATA), local.run_task
    monkeypatch.setattr(
        local, "run_task", lambda *arguments: path.write_bytes(DATA * 2) and run_task(*arguments)
    )
    with pytest.raises(ValueError, match="has changed since the job began"):
        tokenize_corpus(model, path, out)


def test_resumes_after_kill(model_folder, write, out, tmp_path):
    path = write("a.jsonl", DATA * 100)
    command = ("isotok", "corpus", model_folder, path, "--out", out, "--shard-bytes", 5000)
    with start(*command) as process:
        wait_until(lambda: joined_parts(out) > 5, process)
        process.kill()
    assert list(contents(out.parent)) == ["train.isotok-partial"]
    assert start(*command, stdout=subprocess.DEVNULL).wait() == 0
    tokenize_corpus(model_folder, path, tmp_path / "fresh" / out.name)
    assert contents(out.parent) == contents(tmp_path / "fresh")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("kind", ["megatron", "npy", "parquet"])
def test_resumes_after_a_full_disk(kind, model, write, out, tmp_path):
    """The limits make a task, then the joining, then the last step run out of room."""
    import resource

    path = write("a.jsonl", jsonl(["the cat"] * 20_000))
    tokenize_corpus(model, path, tmp_path / "fresh" / out.name, format=kind)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    last_step = {"megatron": [300_000], "npy": [160_100], "parquet": []}[kind]
    for limit in [5000, 60_000, *last_step]:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
        try:
            with pytest.raises(OSError, match="the same command will resume"):
                tokenize_corpus(model, path, out, format=kind, shard_bytes=50_000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert list(contents(out.parent)) == ["train.isotok-partial"]
    assert joined_parts(out) > 0
    tokenize_corpus(model, path, out, format=kind)
    assert contents(out.parent) == contents(tmp_path / "fresh")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": "csv"}, "megatron, npy, parquet"),
        ({"workers": 0}, "at least 1"),
        ({"separator": ""}, "separator is empty"),
        ({"separator": "\n"}, "no input is plain text"),
        ({"inputs": []}, "at least one input"),
        ({"out": "memory://train"}, "not a URL"),
        ({"out": "folder/"}, "start of the files' names"),
    ],
)
def test_bad_options_are_refused(options, cause, model, write, out):
    with pytest.raises(ValueError, match=cause):
        tokenize_corpus(model, **{"inputs": write("a.jsonl", DATA), "out": out} | options)
