"""Turn a text data set into training files.

The same command resumes a job that was cut short.
"""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from isotok.cli.arguments import add_model, load_model
from isotok.cli.printing import quote, visible

_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "0": "\0", "\\": "\\"}
_OPTIONS = (
    *("format", "overwrite", "field", "separator", "input_format", "skip_bad", "eos"),
    *("workers", "scheduler", "shard_bytes"),
)
_EXAMPLES = 3


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add("inputs", metavar="INPUT", nargs="+", help="files, folders, globs or fsspec URLs")
    add("--out", metavar="PREFIX", required=True, help="the start of the output files' names")
    add(
        "--format",
        choices=("megatron", "npy", "parquet"),
        default="megatron",
        help="of the output (default: megatron)",
    )
    add("--overwrite", action="store_true", help="replace another job's output or unfinished work")

    add = parser.add_argument_group("documents").add_argument
    add("--field", default="text", help="the JSON field or Parquet column (default: text)")
    add("--separator", type=_unescaped, help=r"divides plain text into documents, such as '\n\n'")
    add("--input-format", choices=("jsonl", "parquet", "text"), help="default: by a file's ending")
    add("--skip-bad", action="store_true", help="list bad records in the manifest, and go on")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--eos", metavar="TOKEN", default=True, help="ends each document (default: the model's)")
    add("--no-eos", dest="eos", action="store_false", help="end documents without an EOS")

    add = parser.add_argument_group("running").add_argument
    add("--workers", metavar="N", type=int, help="threads on this machine (default: all cores)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--shard-bytes", metavar="N", type=int, help="input for one task (default: 8 to 256 MiB)")


def run(arguments: Namespace) -> None:
    # NumPy's BLAS threads would spin on every other core for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from isotok.corpus import tokenize_corpus

    options = {name: getattr(arguments, name) for name in _OPTIONS}
    manifest = tokenize_corpus(load_model(arguments), arguments.inputs, arguments.out, **options)
    print("\n".join(_summary(manifest, arguments.out)))
    for line in _omissions(manifest):
        print(visible(line), file=sys.stderr)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), text)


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
        "files": visible(", ".join([*files, f"{out}.manifest.json"])),
    }
    return [f"{name:<17}{value}" for name, value in rows.items()]


def _omissions(manifest: dict[str, Any]) -> list[str]:
    skipped = [f"{bad['path']}:{bad['line']}: {bad['cause']}" for bad in manifest["skipped"]]
    kinds = {
        "Bad records skipped": skipped,
        "Files not read": manifest["ignored"],
        "Files with no text": [
            file["path"] for file in manifest["inputs"] if not file["text_bytes"]
        ],
    }
    lines = []
    for what, items in kinds.items():
        if items:
            lines.append(f"{what}: {len(items):,}, all listed in the manifest")
            lines += [f"  {item}" for item in items[:_EXAMPLES]]
    return lines
