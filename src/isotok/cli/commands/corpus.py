"""Turn a text data set into training files.

The same command resumes a job that was cut short.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from isotok.cli.arguments import add_model, load_model
from isotok.cli.corpus_inputs import add_inputs, input_options
from isotok.cli.printing import quote, visible

_OPTIONS = (
    *("format", "overwrite", "eos", "chat", "pack", "validation", "keep"),
    *("workers", "scheduler", "shard_bytes"),
)
_EXAMPLES = 3


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_inputs(parser)
    add = parser.add_argument
    add("--out", metavar="PREFIX", required=True, help="the start of the output files' names")
    add(
        "--format",
        choices=("megatron", "npy", "parquet"),
        default="megatron",
        help="of the output (default: megatron)",
    )
    add("--overwrite", action="store_true", help="replace another job's output or unfinished work")

    add = parser.add_argument_group("for training").add_argument
    add("--chat", action="store_true", help="read conversations, and write assistant masks too")
    add("--pack", metavar="N", type=int, help="fill rows of at most N tokens")
    add("--validation", metavar="FRACTION", type=float, help="set this share of documents aside")
    add("--keep", metavar="COLUMN", action="append", help="carry a field through to Parquet")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--eos", metavar="TOKEN", default=True, help="ends each document (default: the model's)")
    add("--no-eos", dest="eos", action="store_false", help="end documents without an EOS")

    add = parser.add_argument_group("running").add_argument
    add("--workers", metavar="N", type=int, help="threads on this machine (default: all cores)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--shard-bytes", metavar="N", type=int, help="input for one task (default: 16 to 256 MiB)")


def run(arguments: Namespace) -> None:
    # NumPy's BLAS threads would spin on every other core for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from isotok.corpus import tokenize_corpus

    options = {name: getattr(arguments, name) for name in _OPTIONS} | input_options(arguments)
    manifest = tokenize_corpus(load_model(arguments), arguments.inputs, arguments.out, **options)
    print("\n".join(_summary(manifest, arguments.out)))
    for line in _omissions(manifest):
        print(visible(line), file=sys.stderr)


def _summary(manifest: dict[str, Any], out: str) -> list[str]:
    counts, framing = manifest["counts"], manifest["framing"]
    files = [str(Path(out).with_name(output["name"])) for output in manifest["outputs"]]
    eos = framing["eos_token"]
    rows = {
        "documents": f"{counts['documents']:,}",
        "tokens": f"{counts['tokens']:,} ({manifest['dtype']})",
        "text": f"{counts['text_bytes']:,} bytes",
        "bytes per token": f"{counts['text_bytes'] / max(counts['tokens'], 1):.2f}",
        "EOS": "none" if eos is None else f"{quote(eos)} (id {framing['eos_id']})",
        **_splits(manifest),
        "files": visible(", ".join([*files, f"{out}.manifest.json"])),
    }
    return [f"{name:<17}{value}" for name, value in rows.items()]


def _splits(manifest: dict[str, Any]) -> dict[str, str]:
    size, splits = manifest["options"].get("pack"), manifest.get("splits", {})
    lines = {}
    for name, split in splits.items() if size or len(splits) > 1 else ():
        lines[name] = f"{split['documents']:,} documents, {split['tokens']:,} tokens"
        if size and split["rows"]:
            fill = split["tokens"] / (size * split["rows"])
            lines[name] += f" in {split['rows']:,} rows, {fill:.1%} full"
    return lines


def _omissions(manifest: dict[str, Any]) -> list[str]:
    skipped = [f"{bad['path']}:{bad['line']}: {bad['cause']}" for bad in manifest["skipped"]]
    explained = {bad["path"] for bad in manifest["skipped"]}
    kinds = {
        "Bad records skipped": skipped,
        "Files not read": manifest["ignored"],
        "Files with no text": [
            file["path"]
            for file in manifest["inputs"]
            if not file["text_bytes"] and file["path"] not in explained
        ],
    }
    lines = []
    for what, items in kinds.items():
        if items:
            lines.append(f"{what}: {len(items):,}, all listed in the manifest")
            lines += [f"  {item}" for item in items[:_EXAMPLES]]
    return lines
