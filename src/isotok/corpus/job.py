"""One job from start to finish, or from wherever it stopped."""

import errno
import operator
import os
import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from isotok import __version__
from isotok.api.tokenizer import Tokenizer
from isotok.corpus.destination import Destination
from isotok.corpus.documents import DocumentEncoder
from isotok.corpus.fingerprint import fingerprint
from isotok.corpus.framing import choose_framing
from isotok.corpus.inputs import INPUT_FORMATS, find_inputs
from isotok.corpus.local import run_here
from isotok.corpus.manifest import KIND, VERSION, Manifest, difference
from isotok.corpus.progress import progress_bar
from isotok.corpus.readers import Reading
from isotok.corpus.records import BadRecordError
from isotok.corpus.remote import without_secrets
from isotok.corpus.shards import plan_shards, usual_shard_bytes
from isotok.corpus.tasks import StoppedAt, Task
from isotok.corpus.workspace import Workspace
from isotok.engine.settings import get_threads

PathLike = str | os.PathLike[str]
Runner = Callable[[Sequence[Task], Callable[[int], object]], Generator[Task, None, None]]


def tokenize_corpus(
    model: Tokenizer | PathLike,
    inputs: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    format: str = "megatron",
    field: str = "text",
    separator: str | None = None,
    input_format: str | None = None,
    eos: str | bool = True,
    skip_bad: bool = False,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    shard_bytes: int | None = None,
    progress: bool | None = None,
) -> Manifest:
    """Writes the tokens of `inputs` to files whose names start with `out`; returns the manifest.

    `eos` is a token, True for the model's own, or False for none. `scheduler` is the address of
    a Dask scheduler. `progress` is on by default if standard error is a terminal. The same call
    resumes a job that was cut short, and does nothing if the job is finished.
    """
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    names = [os.fspath(name) for name in given]
    _check_options(names, separator, input_format, workers, scheduler, shard_bytes)
    destination = Destination(os.fspath(out), format)
    sources, ignored = find_inputs(names, input_format, destination.is_ours)
    destination.check_apart_from(sources)
    if separator and all(source.format != "text" for source in sources):
        raise ValueError("--separator divides plain text, and no input is plain text")

    tokenizer = model if isinstance(model, Tokenizer) else _load(model)
    framing = choose_framing(tokenizer, eos)
    encoder = DocumentEncoder(tokenizer, framing)
    dtype = destination.format.choose_dtype(tokenizer.get_vocab_size(), encoder.largest_id())
    reading = Reading(field, separator)
    job: Manifest = {
        "format": KIND,
        "format_version": VERSION,
        "isotok_version": __version__,
        "tokenizer": {
            "name": getattr(tokenizer, "name_or_path", None),
            "fingerprint": fingerprint(tokenizer),
            "vocab_size": tokenizer.get_vocab_size(),
        },
        "options": {"format": format, **reading._asdict(), "skip_bad": skip_bad},
        "framing": framing._asdict(),
        "dtype": np.dtype(dtype).name,
        "inputs": [source._asdict() | {"path": source.name} for source in sources],
        "ignored": list(map(without_secrets, ignored)),
    }
    if scheduler:
        from isotok.corpus.cluster import run_on_cluster

        run: Runner = partial(run_on_cluster, scheduler, encoder)
    else:
        run = partial(run_here, workers or get_threads(), encoder)

    space = destination.workspace
    try:
        with space.locked():
            stored_bytes = _resumable(space, job, overwrite)
            if space.ready_manifest.exists():
                return destination.publish()
            if not overwrite and (finished := destination.finished(job)):
                space.discard()
                return finished
            shard_bytes = stored_bytes or shard_bytes or usual_shard_bytes(sources)
            space.store(job, shard_bytes)
            limit, header = destination.format.most_tokens, destination.format.header_bytes
            tasks = [
                Task(shard, space.part(i), reading, dtype, skip_bad, limit, 0 if i else header)
                for i, shard in enumerate(plan_shards(sources, shard_bytes, bool(separator)))
            ]
            try:
                _run_tasks(tasks, space, run, sys.stderr.isatty() if progress is None else progress)
            except ValueError:
                if not space.joined:  # nothing to resume: let an input be mended without fuss
                    space.discard()
                raise
            destination.prepare(job, dtype)
            return destination.publish()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        advice = f"{os.strerror(error.errno)}: make room, and the same command will resume"
        raise OSError(error.errno, advice, destination.prefix) from None


def _load(model: PathLike) -> Tokenizer:
    from isotok.loading.loader import load

    return load(model)


def _check_options(
    names: list[str],
    separator: str | None,
    input_format: str | None,
    workers: int | None,
    scheduler: str | None,
    shard_bytes: int | None,
) -> None:
    if not names or "" in names:
        raise ValueError("give at least one input, and none with an empty name")
    if separator == "":
        raise ValueError("the separator is empty")
    if input_format not in (None, *INPUT_FORMATS):
        raise ValueError(f"the input format is one of {INPUT_FORMATS}, not {input_format!r}")
    for name, value in (("number of workers", workers), ("size of a shard", shard_bytes)):
        if value is not None and operator.index(value) < 1:
            raise ValueError(f"the {name} must be at least 1, not {value}")
    if workers and scheduler:
        raise ValueError("a cluster has its own workers: pass --workers or --scheduler, not both")


def _resumable(space: Workspace, job: Manifest, overwrite: bool) -> int | None:
    """The size of shard if this job is under way. Otherwise the workspace is emptied."""
    try:
        if stored := space.stored():
            if change := difference(stored[0], job):
                raise ValueError(f"cannot resume the job in {space.folder}: {change}")
            return stored[1]
    except ValueError as error:
        if not overwrite:
            raise ValueError(f"{error}; --overwrite starts again") from None
    space.discard()
    return None


def _run_tasks(tasks: list[Task], space: Workspace, run: Runner, shows_progress: bool) -> None:
    done = space.recover(len(tasks))
    left = [task for task in tasks[space.joined :] if task.shard.number not in done]
    total, to_do = (sum(task.shard.size for task in some) for some in (tasks, left))
    with (
        progress_bar(shows_progress, total, total - to_do) as advance,
        closing(run(left, advance)) as finishing,
    ):
        try:
            while space.joined < len(tasks):
                if space.joined not in done:
                    next(finishing)
                space.join_next()
            return
        except StoppedAt as stop:
            number, (line, cause) = stop.args
    source = next(s.source for s in tasks[space.joined].shard.spans if s.number == number)
    line += sum(tally["lines"] for tally in space.tallies if tally["input"] == number)
    raise BadRecordError(source.name, line, cause, "row" if source.format == "parquet" else "line")
