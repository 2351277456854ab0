"""A file's format and compression: by its name, or for a table by its first bytes."""

import re

from isotok.corpus import remote
from isotok.corpus.finding.listing import Found
from isotok.corpus.inputs import Input, open_input

INPUT_FORMATS = ("jsonl", "parquet", "arrow", "csv", "tsv", "text")
_FORMAT_OF = {
    **dict.fromkeys(("jsonl", "ndjson", "jsonlines", "json"), "jsonl"),
    **dict.fromkeys(("parquet", "pq", "parq", "pqt"), "parquet"),
    **dict.fromkeys(("arrow", "arrows", "feather", "ipc"), "arrow"),
    **dict.fromkeys(("tsv", "tab"), "tsv"),
    "csv": "csv",
    **dict.fromkeys(("txt", "text", "md"), "text"),
}
_COMPRESSION_OF = {
    **dict.fromkeys(("gz", "gzip"), "gzip"),
    **dict.fromkeys(("zst", "zstd"), "zstd"),
    "bz2": "bzip2",
    "xz": "xz",
}
_PARQUET_MAGIC = b"PAR1"
# What a download that has not ended, or a copy put aside, is called. It may well be Parquet.
_LEFTOVER = re.compile(r"(\.(bak|old|orig|tmp|part|incomplete|crdownload|inprogress)|~)$")


def named_kind(path: str) -> tuple[str | None, str | None]:
    path = remote.without_secrets(path).partition("::")[0] if remote.is_url(path) else path
    endings = ["", *re.split(r"[/\\]", path)[-1].lower().split(".")[1:]]
    compression = _COMPRESSION_OF.get(endings[-1])
    return _FORMAT_OF.get(endings[-2 if compression else -1]), compression


def kind_of(file: Found, input_format: str | None) -> tuple[str | None, str | None]:
    """Hive and Athena give Parquet files no ending, and `.parquet.gzip` tells of their pages."""
    kind, compression = named_kind(file.path)
    is_unclear = kind is None or (kind == "parquet" and compression is not None)
    if is_unclear and input_format in (None, "parquet") and _is_parquet(file):
        return "parquet", None
    return kind, compression


def _is_parquet(file: Found) -> bool:
    if file.version is None or file.size == 0 or (file.below and _LEFTOVER.search(file.below)):
        return False
    with open_input(Input(file.path, file.size, file.version, "parquet")) as content:
        return content.read(len(_PARQUET_MAGIC)) == _PARQUET_MAGIC


def named_file(file: Found, input_format: str | None) -> Input:
    """A pipe has JSON Lines unless its name or the caller says otherwise."""
    kind, compression = kind_of(file, input_format)
    kind = input_format or kind or ("jsonl" if file.version is None else None)
    if kind is None:
        name = remote.without_secrets(file.path)
        raise ValueError(f"{name}: its name does not tell its format: pass --input-format")
    return Input(file.path, file.size, file.version, kind, compression)
