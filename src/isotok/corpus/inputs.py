"""One input of a job: a file, a URL, a pipe or records in memory."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from isotok.corpus import remote
from isotok.corpus.remote import is_url

STANDARD_INPUT = "-"


class Input(NamedTuple):
    """`version` changes when the content does. It is None for what can be read only once."""

    path: str
    size: int | None
    version: str | None
    format: str
    compression: str | None = None
    # For a file among source code: if it turns out not to be text, it is passed over.
    may_be_binary: bool = False
    # In place of a file: Arrow's record batches, or Python values if the format is "objects".
    items: Iterable[Any] | None = None

    @property
    def name(self) -> str:
        return remote.without_secrets(self.path)

    @property
    def is_pipe(self) -> bool:
        return self.version is None and self.items is None

    @property
    def is_local_file(self) -> bool:
        return self.is_seen_by_a_cluster and not is_url(self.path)

    @property
    def is_seen_by_a_cluster(self) -> bool:
        return self.version is not None and self.items is None

    def can_be_divided(self, has_separator: bool) -> bool:
        """A web server need not serve ranges, and only its start tells what is quoted in a CSV."""
        is_separated = self.format == "text" and has_separator and not self.may_be_binary
        has_boundaries = self.format in ("jsonl", "parquet") or is_separated
        return has_boundaries and not self.compression and not remote.is_web(self.path)

    def describe(self) -> dict[str, Any]:
        """For the manifest."""
        names = ("size", "version", "format", "compression")
        return {"path": self.name} | {name: getattr(self, name) for name in names}


def local_state(path: str) -> tuple[int | None, str | None]:
    """The size and the version. A pipe has neither."""
    status = os.stat(path)  # noqa: PTH116
    if not stat.S_ISREG(status.st_mode):
        return None, None
    return status.st_size, str(status.st_mtime_ns)


@contextmanager
def open_input(source: Input) -> Iterator[IO[bytes]]:
    if source.path == STANDARD_INPUT:
        yield sys.stdin.buffer
    elif is_url(source.path):
        with remote.open_file(source.path, source.version or "", bool(source.compression)) as file:
            yield file
    else:
        with open(source.path, "rb") as file:  # noqa: PTH123
            yield file


def check_unchanged(source: Input) -> None:
    if source.is_local_file and local_state(source.path) != (source.size, source.version):
        raise ValueError(f"{source.path} has changed since the job began")
