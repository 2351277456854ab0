"""Whatever stops a job, the same command ends with the same bytes."""

import gzip
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from corpora import (
    contents,
    expected_rows,
    has_checkpoint,
    jsonl,
    make_documents,
    read_rows,
    start,
    wait_until,
)

import isotok
from isotok.corpus import BadRecordError, documents, recorder, records, tokenize_corpus, workspace
from isotok.corpus.readers import jsonl as jsonl_reader

DOCUMENTS = make_documents(100)
DATA = jsonl(DOCUMENTS)
SHARD = len(DATA) // 3 + 1


class AtOnce(ThreadPoolExecutor):
    def submit(self, *call):
        future = super().submit(*call)
        future.exception()
        return future


@pytest.fixture
def steady(monkeypatch, small_blocks):
    """The job waits for each checkpoint, so that none is left out."""
    monkeypatch.setattr(recorder, "ThreadPoolExecutor", AtOnce)


@pytest.fixture
def encoded(monkeypatch):
    """The number of documents in each block that has been encoded."""
    counts, encode = [], documents.DocumentEncoder.encode

    def counted(*arguments):
        result = encode(*arguments)
        counts.append(result.rows.ended)
        return result

    monkeypatch.setattr(documents.DocumentEncoder, "encode", counted)
    return counts


@pytest.fixture
def interrupted(request, model, write, out, monkeypatch, steady):
    """The input of a job that was stopped soon after its first checkpoint."""
    name = getattr(request, "param", "a.jsonl")
    path = write(name, gzip.compress(DATA) if name.endswith("gz") else DATA)
    add = recorder.Recorder.add
    monkeypatch.setattr(jsonl_reader, "HEAD_BYTES", 1000)

    def add_one_more(self, step):
        is_last = has_checkpoint(out)
        add(self, step)
        if is_last:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(recorder.Recorder, "add", add_one_more)
        tokenize_corpus(model, path.parent, out, shard_bytes=SHARD)
    return path


JOBS = {
    "megatron": {},
    "npy over another": {"format": "npy", "overwrite": True, "pack": 100, "validation": 0.3},
    "parquet": {"format": "parquet", "keep": "text", "validation": 0.3},
    "packed parquet over another": {"format": "parquet", "overwrite": True, "pack": 100},
}


@pytest.mark.parametrize("name", JOBS)
def test_resumes_from_every_step(name, model, write, out, tmp_path, monkeypatch, steady):
    """A copy of the folder, taken before a change to it, is what a kill there would leave."""
    path = write("a.jsonl", DATA + b"bad\n")
    options = {"shard_bytes": SHARD // 2, "skip_bad": True, **JOBS[name]}
    if "overwrite" in options:
        tokenize_corpus(model, write("old.txt", b"old"), out, format=options["format"])
    copies = []

    def after_a_copy(function):
        def call(*arguments, **keywords):
            copies.append(shutil.copytree(out.parent, tmp_path / f"copy{len(copies)}"))
            return function(*arguments, **keywords)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        for change in ("fsync", "replace", "unlink", "rmdir"):
            patch.setattr(os, change, after_a_copy(getattr(os, change)))
        tokenize_corpus(model, path, out, **options)
    assert sum(has_checkpoint(copy / out.name) for copy in copies) > 10
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    for copy in copies:
        tokenize_corpus(model, path, copy / out.name, **options)
        assert contents(copy) == contents(out.parent), copy


@pytest.mark.parametrize("interrupted", ["a.jsonl", "a.jsonl.gz"], indirect=True)
def test_finished_work_is_not_done_again(interrupted, encoded, model, out):
    tokenize_corpus(model, interrupted.parent, out, workers=1, shard_bytes=999)
    assert 0 < sum(encoded) < 0.7 * len(DOCUMENTS)
    assert read_rows(out) == expected_rows(DOCUMENTS)


@pytest.mark.parametrize(("victim", "size"), [("checkpoint", 30), ("new.bin", 9)])
def test_what_a_power_cut_has_spoiled_is_done_again(victim, size, interrupted, encoded, model, out):
    os.truncate(f"{out}.isotok-partial/{victim}", size)
    tokenize_corpus(model, interrupted.parent, out)
    assert (sum(encoded), read_rows(out)) == (len(DOCUMENTS), expected_rows(DOCUMENTS))


@pytest.mark.parametrize("size", [700, 1 << 19])
def test_blocks_that_differ_from_the_first_run_stop_the_job(
    size, interrupted, model, out, monkeypatch
):
    monkeypatch.setattr(records, "BLOCK_BYTES", size)
    with pytest.raises(ValueError, match="is not read as before"):
        tokenize_corpus(model, interrupted.parent, out)


CHANGES = {
    "the tokenizer has changed": lambda job, path: job["model"].add_tokens(["cat"]),
    "setting format has changed": lambda job, path: job.update(format="npy"),
    "setting eos_token has changed": lambda job, path: job.update(eos=False),
    "a.jsonl has changed": lambda job, path: path.write_bytes(DATA.replace(b"cat", b"mat")),
    "setting pack has changed": lambda job, path: job.update(pack=99),
    "b.json is new": lambda job, path: path.with_name("b.json").write_bytes(DATA),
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


def test_a_finished_job_is_left_alone(model, write, out, encoded):
    path = write("a.jsonl", DATA)
    assert tokenize_corpus(model, path, out) == tokenize_corpus(model, path, out)
    assert sum(encoded) == len(DOCUMENTS)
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
    path = write("a.jsonl", DATA)
    monkeypatch.setattr(workspace.Workspace, "store", lambda *_: path.write_bytes(DATA * 2))
    with pytest.raises(ValueError, match="has changed since the job began"):
        tokenize_corpus(model, path, out)


@pytest.mark.parametrize("options", [{}, {"format": "parquet", "pack": 500, "validation": 0.1}])
def test_resumes_after_kill(options, model_folder, write, out, tmp_path):
    path = write("a.jsonl", DATA * 300)
    flags = [f"--{name}={value}" for name, value in options.items()]
    command = ("isotok", "corpus", model_folder, path, "--out", out, "--shard-bytes", 5000, *flags)
    with start(*command) as process:
        wait_until(lambda: has_checkpoint(out), process)
        process.kill()
    assert list(contents(out.parent)) == ["train.isotok-partial"]
    assert start(*command, stdout=subprocess.DEVNULL).wait() == 0
    tokenize_corpus(model_folder, path, tmp_path / "fresh" / out.name, **options)
    assert contents(out.parent) == contents(tmp_path / "fresh")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("kind", ["megatron", "npy", "parquet"])
def test_resumes_after_a_full_disk(kind, model, write, out, tmp_path):
    """The limits make the ids, then the last step run out of room."""
    import resource

    path = write(
        "a.jsonl", jsonl(make_documents(999) if kind == "parquet" else ["the cat"] * 20_000)
    )
    tokenize_corpus(model, path, tmp_path / "fresh" / out.name, format=kind)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    for limit in {"megatron": [60_000, 300_000], "npy": [5000, 160_100], "parquet": [5000]}[kind]:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
        try:
            with pytest.raises(OSError, match="the same command will resume"):
                tokenize_corpus(model, path, out, format=kind, shard_bytes=50_000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert list(contents(out.parent)) == ["train.isotok-partial"]
    tokenize_corpus(model, path, out, format=kind)
    assert contents(out.parent) == contents(tmp_path / "fresh")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": "csv"}, "megatron, npy, parquet"),
        ({"pack": 0}, "--pack takes 1 to"),
        ({"validation": 1}, "between 0 and 1"),
        ({"keep": "id"}, "--format parquet, without --pack"),
        ({"keep": "input_ids", "format": "parquet"}, "a column of that name"),
        ({"inputs": iter("a"), "scheduler": "tcp://127.0.0.1:1"}, "a cluster cannot read"),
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
