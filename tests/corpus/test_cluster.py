"""A real scheduler and two worker processes, all on loopback."""

import json
import subprocess
from contextlib import ExitStack

import pytest
from corpora import (
    contents,
    has_checkpoint,
    jsonl,
    make_conversations,
    make_documents,
    start,
    wait_until,
)

from isotok.corpus import tokenize_corpus

pytest.importorskip("distributed", reason="needs isotok[cluster]")

PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def run(role, name, *arguments):
            log = tmp_path / f"{name}.log"
            output = stack.enter_context(log.open("w"))
            module = f"distributed.cli.dask_{role}"
            process = start(module, *PRIVATE, *arguments, stderr=output, cwd=tmp_path)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process, log

        file = tmp_path / "scheduler.json"
        scheduler, _ = run("scheduler", "scheduler", "--port", 0, "--scheduler-file", file)
        options = (
            "--scheduler-file",
            file,
            "--no-nanny",
            "--nthreads",
            1,
            "--local-directory",
            ".",
        )
        workers = [run("worker", f"worker{number}", *options) for number in range(2)]
        wait_until(lambda: all("Registered to" in log.read_text() for _, log in workers), scheduler)
        yield json.loads(file.read_text())["address"], [process for process, _ in workers]


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(
    cluster, model_folder, write, out, tmp_path
):
    address, workers = cluster
    path = write("a.jsonl", jsonl(make_documents(100)) * 100 + b"bad\n")
    command = ("isotok", "corpus", model_folder, path, "--out", out, "--scheduler", address)
    command += ("--pack", 500, "--validation", 0.1)
    with start(*command, "--shard-bytes", 5000, stderr=subprocess.PIPE) as job:
        try:
            wait_until(lambda: has_checkpoint(out), job)
            workers[0].kill()
            workers[0].wait()
            last = f"*/{path.stat().st_size // 5000}-*"
            assert job.poll() is None and not list(out.parent.glob(last)), "killed too late"
            message = job.communicate(timeout=120)[1]
        finally:
            job.kill()
    assert (job.returncode, f"{path}: line 10001: " in message) == (2, True), message
    assert start(*command, "--skip-bad", stdout=subprocess.DEVNULL).wait(120) == 0
    tokenize_corpus(
        model_folder, path, tmp_path / "here" / out.name, skip_bad=True, pack=500, validation=0.1
    )
    assert contents(out.parent) == contents(tmp_path / "here")

    path = write("b.jsonl", jsonl(make_conversations(99), "messages"))
    options = {"format": "parquet", "chat": True, "validation": 0.2, "shard_bytes": 5000}
    tokenize_corpus(model_folder, path, tmp_path / "a" / "chat", scheduler=address, **options)
    tokenize_corpus(model_folder, path, tmp_path / "b" / "chat", workers=1, **options)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
