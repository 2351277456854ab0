"""Reads the text files among the files, folders and globs that a user names."""

import errno
import glob
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from isotok.cli.arguments import check_standard_input, read_text
from isotok.cli.ignoring import IgnoredFiles
from isotok.cli.printing import counted, visible

# As git does, look for a NUL only at the start, so that a large binary file is never read.
_HEAD_BYTES = 8000
_BATCH_CHARACTERS = 1 << 24
_NAMED_EXAMPLES = 3


def add_paths(parser: ArgumentParser) -> None:
    """Adds `-f PATH...`, and the options that `TextFiles` reads."""
    parser.add_argument(
        "-f",
        "--file",
        metavar="PATH",
        dest="paths",
        nargs="+",
        action="extend",
        default=[],
        help="UTF-8 files, folders or globs",
    )
    parser.add_argument("--no-ignore", action="store_true", help="read git-ignored files too")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


class TextFiles:
    """`binary` and `ignored` list what was passed over, once the batches have been read."""

    def __init__(self, arguments: Namespace) -> None:
        names: list[str] = arguments.paths
        check_standard_input(names)
        self.is_one_file = len(names) == 1 and not (_is_glob(names[0]) or Path(names[0]).is_dir())
        self.binary: list[str] = []
        self.ignored: list[str] = []
        self._paths = [path for name in names for path in self._find(name, arguments.no_ignore)]

    def batches(self) -> Iterator[list[tuple[str, str]]]:
        """Each file's path and text, in groups that are large enough to keep all cores busy."""
        batch, size = [], 0
        for path in self._paths:
            text = self._read(path)
            if text is None:
                self.binary.append(path)
                continue
            batch.append((path, text))
            size += len(text)
            if size >= _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def passed_over(self) -> dict[str, list[str]]:
        return {"binary": self.binary, "ignored": self.ignored}

    def report_passed_over(self) -> None:
        kinds = {"binary or non-UTF-8 file": self.binary, "git-ignored file": self.ignored}
        sys.stdout.flush()
        for kind, paths in kinds.items():
            if paths:
                examples = ", ".join(paths[:_NAMED_EXAMPLES])
                more = ", ..." * (len(paths) > _NAMED_EXAMPLES)
                line = f"Passed over {counted(len(paths), kind)}: {examples}{more}"
                print(visible(line), file=sys.stderr)

    def _find(self, name: str, keep_ignored: bool) -> Iterator[str]:
        if _is_glob(name):
            top = Path(*takewhile(lambda part: not glob.has_magic(part), Path(name).parts))
            matches = sorted(glob.glob(name, recursive=True))  # noqa: PTH207 (any pattern)
            if not matches:
                raise FileNotFoundError(errno.ENOENT, "no file matches this pattern", name)
        elif name != "-" and Path(name).is_dir():
            top, matches = Path(name), [name]
        else:
            yield name
            return
        ignored = () if keep_ignored else IgnoredFiles(top)
        for path in _files_in(matches):
            if Path(path) in ignored:
                self.ignored.append(path)
            else:
                yield path

    def _read(self, path: str) -> str | None:
        if self.is_one_file:
            return read_text(path)
        if path != "-" and Path(path).is_file():  # A pipe can be read only once.
            with Path(path).open("rb", buffering=0) as file:
                if b"\0" in file.read(_HEAD_BYTES):
                    return None
        try:
            return read_text(path)
        except ValueError:
            return None


def _is_glob(name: str) -> bool:
    return glob.has_magic(name) and not os.path.lexists(name)


def _files_in(paths: list[str]) -> Iterator[str]:
    """The regular files among the paths and below them, each once: `**` matches both."""
    seen = set()
    pending = paths[::-1]
    while pending:
        path = pending.pop()
        if path in seen:
            continue
        seen.add(path)
        if Path(path).is_file():
            yield path
        elif Path(path).is_dir():
            with os.scandir(path) as entries:
                # A link to a folder could lead in a circle, or to what is counted already.
                inside = [e.path for e in entries if not (e.is_symlink() and e.is_dir())]
            pending += sorted((p for p in inside if Path(p).name != ".git"), reverse=True)
