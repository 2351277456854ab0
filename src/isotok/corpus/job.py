"""`tokenize_corpus`: its options, and what it does with what is at the prefix already."""

import errno
import numbers
import operator
import os
import sys
from collections.abc import Iterable

import numpy as np

from isotok import __version__
from isotok.api.inner import assembly_of
from isotok.api.tokenizer import Tokenizer
from isotok.arguments import flag
from isotok.corpus.destination import Destination
from isotok.corpus.documents import DocumentEncoder
from isotok.corpus.encoded import BlockEncoder, EncoderOptions
from isotok.corpus.finding import Inputs, PathLike, choose_reading, find_inputs
from isotok.corpus.fingerprint import fingerprint
from isotok.corpus.framing import Framing, choose_framing
from isotok.corpus.manifest import KIND, VERSION, Manifest, difference, read_only_once
from isotok.corpus.run import JobRun
from isotok.corpus.shards import usual_shard_bytes
from isotok.corpus.workspace import Workspace
from isotok.corpus.writing.formats import INT32_MAX, SUFFIXES, OutputShape
from isotok.engine.settings import get_threads

_OWN_COLUMNS = ("input_ids", "assistant_masks", "seq_lengths")


def tokenize_corpus(
    model: Tokenizer | PathLike,
    inputs: Inputs,
    out: PathLike,
    *,
    format: str = "megatron",
    field: str | None = None,
    separator: str | None = None,
    input_format: str | None = None,
    split: str | None = None,
    eos: str | bool = True,
    chat: bool = False,
    pack: int | None = None,
    validation: float | None = None,
    keep: str | Iterable[str] | None = None,
    skip_bad: bool = False,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    shard_bytes: int | None = None,
    progress: bool | None = None,
) -> Manifest:
    """Writes the tokens of `inputs` to files whose names start with `out`; returns the manifest.

    `inputs` are names of files, a Dataset, or an iterator of records. `eos` is a token, True for
    the model's own, or False for none. `scheduler` is the address of a Dask scheduler. `progress`
    is on by default if standard error is a terminal. The same call resumes a job that was cut
    short, and does nothing if the job is finished.
    """
    chat, skip_bad = flag("chat", chat or False), flag("skip_bad", skip_bad or False)
    overwrite = flag("overwrite", overwrite or False)
    kept = tuple(dict.fromkeys([keep] if isinstance(keep, str) else keep or ()))
    layout = OutputShape(format, chat, None if pack is None else operator.index(pack), kept)
    _check_layout(layout, validation)
    _check_running(workers, scheduler, shard_bytes)
    if chat and eos is not True:
        raise ValueError("with --chat the template ends a conversation: drop --eos or --no-eos")
    destination = Destination(os.fspath(out), layout, validation is not None)
    sources, ignored = find_inputs(inputs, input_format, split, destination.is_ours)
    destination.check_apart_from(sources)
    reading = choose_reading(sources, field, separator, chat, kept)
    for source in sources:
        if scheduler and not source.is_seen_by_a_cluster:
            raise ValueError(f"a cluster cannot read {source.name}: save it to shared storage")

    tokenizer = model if isinstance(model, Tokenizer) else _load(model)
    framing = Framing(None, None, [], []) if chat else choose_framing(tokenizer, eos)
    assembly = assembly_of(tokenizer)
    largest_id = max(assembly.model.id_limit() - 1, 0, *assembly.added.tokens, *framing.ids)
    layout = layout.for_vocabulary(tokenizer.get_vocab_size(), largest_id)
    options = EncoderOptions(reading, layout.dtype, validation is not None, layout.pack)
    encoder, chat_details = _encoder(tokenizer, framing, options)
    share = None if validation is None else float(validation)
    later = {"chat": chat, "pack": layout.pack, "validation": share, "keep": list(kept)}
    job: Manifest = {
        "format": KIND,
        # Without the later options a job means what it did in version 1, and says so.
        "format_version": VERSION if any(later.values()) else 1,
        "isotok_version": __version__,
        "tokenizer": {
            "name": getattr(tokenizer, "name_or_path", None),
            "fingerprint": fingerprint(tokenizer),
            "vocab_size": tokenizer.get_vocab_size(),
            **chat_details,
        },
        "options": {
            "format": format,
            "field": reading.field,
            "separator": separator,
            "skip_bad": skip_bad,
            **{name: value for name, value in later.items() if value},
        },
        "framing": framing._asdict(),
        "dtype": np.dtype(layout.dtype).name,
        "inputs": [source.describe() for source in sources],
        "ignored": ignored,
    }
    shows_progress = sys.stderr.isatty() if progress is None else progress
    threads = workers or get_threads()
    run = JobRun(job, sources, encoder, layout, destination, threads, scheduler, shows_progress)
    try:
        with destination.workspace.locked():
            return _complete(run, overwrite, shard_bytes or usual_shard_bytes(sources))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        advice = f"{os.strerror(error.errno)}: make room, and the same command will resume"
        raise OSError(error.errno, advice, destination.prefix) from None


def _load(model: PathLike) -> Tokenizer:
    from isotok.loading.loader import load

    return load(model)


def _encoder(
    tokenizer: Tokenizer, framing: Framing, options: EncoderOptions
) -> tuple[BlockEncoder, dict[str, str]]:
    """Also what the manifest must say about the model's chat templates."""
    if not options.reading.chat:
        return DocumentEncoder(tokenizer, framing, options), {}
    from isotok.corpus.conversations import ConversationEncoder

    encoder = ConversationEncoder(tokenizer, options)
    return encoder, {"chat": encoder.fingerprint()}


def _check_layout(layout: OutputShape, validation: float | None) -> None:
    if layout.format not in SUFFIXES:
        raise ValueError(f"the format is one of {', '.join(SUFFIXES)}, not {layout.format!r}")
    if layout.pack is not None and not 1 <= layout.pack <= INT32_MAX:
        raise ValueError(f"--pack takes 1 to {INT32_MAX:,} tokens, not {layout.pack}")
    if validation is not None and not (isinstance(validation, numbers.Real) and 0 < validation < 1):
        raise ValueError(f"--validation takes a fraction between 0 and 1, not {validation!r}")
    if layout.keep and (layout.format != "parquet" or layout.pack):
        raise ValueError("--keep needs a row for each document: --format parquet, without --pack")
    for name in set(layout.keep).intersection(_OWN_COLUMNS):
        raise ValueError(f"--keep {name}: the output has a column of that name itself")


def _check_running(workers: int | None, scheduler: str | None, shard_bytes: int | None) -> None:
    for name, value in (("number of workers", workers), ("size of a shard", shard_bytes)):
        if value is not None and operator.index(value) < 1:
            raise ValueError(f"the {name} must be at least 1, not {value}")
    if workers and scheduler:
        raise ValueError("a cluster has its own workers: pass --workers or --scheduler, not both")


def _complete(run: JobRun, overwrite: bool, shard_bytes: int) -> Manifest:
    destination, space = run.destination, run.destination.workspace
    stored_bytes = _resumable(space, run.job, overwrite)
    if space.ready_manifest.exists():
        return destination.publish()
    if not overwrite and (finished := destination.finished(run.job)):
        space.discard()
        return finished
    space.store(run.job, stored_bytes or shard_bytes)
    try:
        run.write(stored_bytes or shard_bytes)
    except ValueError:
        if not space.checkpoint.exists():  # nothing to resume: let an input be mended without fuss
            space.discard()
        raise
    return destination.publish()


def _resumable(space: Workspace, job: Manifest, overwrite: bool) -> int | None:
    """The size of shard if this job is under way. Otherwise the workspace is emptied."""
    try:
        # What came through a pipe is gone, so no job can go on with that work.
        if (stored := space.stored()) and not read_only_once(stored[0]):
            if change := difference(stored[0], job):
                raise ValueError(f"cannot resume the job in {space.folder}: {change}")
            return stored[1]
    except ValueError as error:
        if not overwrite:
            raise ValueError(f"{error}; --overwrite starts again") from None
    space.discard()
    return None
