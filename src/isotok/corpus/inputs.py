"""Finds the files that some paths, folders, globs and URLs stand for, and opens them."""

import errno
import glob
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from isotok.corpus import remote
from isotok.corpus.remote import is_url

INPUT_FORMATS = ("jsonl", "parquet", "text")
_FORMAT_OF = {
    **dict.fromkeys(("jsonl", "ndjson", "jsonlines", "json"), "jsonl"),
    **dict.fromkeys(("parquet", "pq"), "parquet"),
    **dict.fromkeys(("txt", "text", "md"), "text"),
}
_COMPRESSION_OF = {
    **dict.fromkeys(("gz", "gzip"), "gzip"),
    **dict.fromkeys(("zst", "zstd"), "zstd"),
    "bz2": "bzip2",
    "xz": "xz",
}
# What a data set's folder holds besides data, and what other jobs have left in it.
_NO_DATA = re.compile(
    r"/((README|LICENSE)(\.md|\.txt)?|_SUCCESS|_(common_)?metadata|dataset_infos?\.json)$"
    r"|\.manifest\.json$|\.isotok-partial/"
)


class Input(NamedTuple):
    """`version` changes when the file does. A server may tell no `size`."""

    path: str
    size: int | None
    version: str
    format: str
    compression: str | None

    @property
    def name(self) -> str:
        return remote.without_secrets(self.path)

    @property
    def can_be_entered_midway(self) -> bool:
        """A web server need not serve ranges."""
        return not self.compression and not remote.is_web(self.path)


class _Found(NamedTuple):
    path: str
    size: int | None
    version: str
    # The path below the folder that was asked for, or "" if the file itself was.
    below: str


def find_inputs(
    names: Iterable[str], input_format: str | None, is_ours: Callable[[str], bool]
) -> tuple[list[Input], list[str]]:
    """The data files in order, and the other files in their folders.

    `is_ours` tells the files of this very job, which a folder or glob may have come to include.
    """
    inputs: list[Input] = []
    ignored = []
    for name in names:
        count, has_ours = len(inputs), False
        for path, size, version, below in _remote(name) if is_url(name) else _local(name):
            if is_ours(path):
                has_ours = True
                continue
            kind, compression = _kind_of(path)
            kind = input_format or kind
            if below and (kind is None or _is_no_data(below)):
                ignored.append(path)
            elif kind is None:
                raise ValueError(f"{path}: its name does not tell its format: pass --input-format")
            elif kind == "parquet" and compression:
                raise ValueError(f"{path}: unpack this Parquet file first")
            else:
                inputs.append(Input(path, size, version, kind, compression))
        if len(inputs) == count and not has_ours:
            advice = "" if input_format else ": for files with other endings, pass --input-format"
            raise ValueError(f"{name}: found no JSON Lines, Parquet or text file to read{advice}")
    if not inputs:
        raise ValueError("the only inputs are this job's own output: choose another --out")
    return inputs, ignored


def _kind_of(path: str) -> tuple[str | None, str | None]:
    path = remote.without_secrets(path).partition("::")[0] if is_url(path) else path
    endings = ["", *re.split(r"[/\\]", path)[-1].lower().split(".")[1:]]
    compression = _COMPRESSION_OF.get(endings[-1])
    return _FORMAT_OF.get(endings[-2 if compression else -1]), compression


def _is_no_data(below: str) -> bool:
    return bool(_NO_DATA.search(f"/{below}"))


def _is_hidden(below: str) -> bool:
    return "/." in f"/{below}"


def _local(name: str) -> Iterator[_Found]:
    is_pattern = glob.has_magic(name) and not os.path.lexists(name)
    matches = sorted(glob.glob(name, recursive=True)) if is_pattern else [name]  # noqa: PTH207
    if not matches:
        raise FileNotFoundError(errno.ENOENT, "no file matches this pattern", name)
    seen = set()  # `**` matches a folder and its files too
    for match in map(Path, matches):
        # A link to a file keeps its own name, which tells the format.
        root = match.resolve() if match.is_dir() else match.parent.resolve() / match.name
        for below in sorted(_walk(root, ())) if root.is_dir() else [""]:
            path = str(root / below)
            if path not in seen:
                seen.add(path)
                yield _Found(path, *_local_state(path), below)


def _walk(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[str]:
    """Follows links, but not in circles."""
    if (real := folder.resolve()) in ancestors:
        return
    with os.scandir(folder) as entries:
        visible = [(entry.name, entry.is_dir()) for entry in entries if not _is_hidden(entry.name)]
    for name, is_folder in visible:
        if is_folder:
            yield from (f"{name}/{below}" for below in _walk(folder / name, (*ancestors, real)))
        else:
            yield name


def _local_state(path: str) -> tuple[int, str]:
    status = Path(path).stat()
    if not stat.S_ISREG(status.st_mode):
        raise ValueError(f"{path}: not a regular file, which a job needs in order to resume")
    return status.st_size, str(status.st_mtime_ns)


def _remote(url: str) -> Iterator[_Found]:
    for path, info, below in remote.list_files(url):
        if not _is_hidden(below):
            yield _Found(path, info.get("size"), remote.version_in(info), below)


@contextmanager
def open_input(source: Input) -> Iterator[IO[bytes]]:
    if is_url(source.path):
        with remote.open_file(source.path, seeks=source.format == "parquet") as file:
            yield file
    else:
        with Path(source.path).open("rb") as file:
            yield file


def check_unchanged(source: Input) -> None:
    if not is_url(source.path) and _local_state(source.path) != (source.size, source.version):
        raise ValueError(f"{source.path} has changed since the job began")
