"""The arguments that say which documents to read, for the commands that read a corpus."""

import re
from argparse import ArgumentParser, Namespace
from typing import Any

_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "0": "\0", "\\": "\\"}
_OPTIONS = ("field", "separator", "input_format", "split", "skip_bad")


def add_inputs(parser: ArgumentParser) -> None:
    """Adds INPUT..., as `arguments.inputs`, and the options that `input_options` gives."""
    parser.add_argument(
        "inputs", metavar="INPUT", nargs="+", help="files, folders, globs, URLs, or - for a pipe"
    )
    add = parser.add_argument_group("documents").add_argument
    add("--field", help="the field or column, such as doc.body (default: text)")
    add("--separator", type=_unescaped, help=r"divides plain text into documents, such as '\n\n'")
    add(
        "--input-format",
        choices=("jsonl", "json", "parquet", "arrow", "csv", "tsv", "text"),
        help="default: by a file's ending; for source code, text",
    )
    add("--split", help="which of a folder's splits to read, such as train, or all")
    add("--skip-bad", action="store_true", help="go on without bad records, and list them")


def input_options(arguments: Namespace) -> dict[str, Any]:
    """The keywords for `tokenize_corpus` and `plan_texts`."""
    return {name: getattr(arguments, name) for name in _OPTIONS}


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), text)
