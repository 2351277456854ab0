"""The files that a path, folder, glob or URL stands for, without hidden ones."""

import errno
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from isotok.corpus import remote
from isotok.corpus.inputs import STANDARD_INPUT, local_state


class Found(NamedTuple):
    path: str
    size: int | None
    version: str | None
    # The path below the folder that was asked for or in which a glob starts. "" for a lone file.
    below: str
    # Whether the caller asked for it by name, or by a glob that spells the name's end.
    is_named: bool


def list_files(name: str) -> list[Found]:
    if name == STANDARD_INPUT:
        return [Found(name, None, None, "", True)]
    return list(_remote(name) if remote.is_url(name) else _local(name))


def _local(name: str) -> Iterator[Found]:
    is_pattern = glob.has_magic(name) and not os.path.lexists(name)
    matches = sorted(glob.glob(name, recursive=True)) if is_pattern else [name]  # noqa: PTH207
    if not matches:
        raise FileNotFoundError(errno.ENOENT, "no file matches this pattern", name)
    start = _fixed_start(Path(name).as_posix()) if is_pattern else name
    seen = set()  # `**` matches a folder and its files too
    for match in map(Path, matches):
        # A link to a file keeps its own name, which tells the format.
        root = match.resolve() if match.is_dir() else match.parent.resolve() / match.name
        matched = "/".join(match.relative_to(start).parts)
        for inside in sorted(_walk(root, ())) if root.is_dir() else [""]:
            path = os.path.normpath(f"{root}/{inside}")  # pathlib is slow for a million files
            if path not in seen:
                seen.add(path)
                below = f"{matched}/{inside}".strip("/")
                size, version = local_state(path)
                if version is not None or not below:  # no one writes to a pipe that lies about
                    yield Found(path, size, version, below, not inside and not name.endswith("*"))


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


def _remote(url: str) -> Iterator[Found]:
    for file in remote.list_files(url):
        if not _is_hidden(file.inside):
            matched = file.match[len(_fixed_start(file.pattern)) :] if file.pattern else ""
            below = f"{matched}/{file.inside}".strip("/")
            is_named = not file.inside and not file.pattern.endswith("*")
            yield Found(file.url, file.size, file.version, below, is_named)


def _fixed_start(pattern: str) -> str:
    """The folders before the first wildcard."""
    fixed = re.split(r"[*?\[]", pattern, maxsplit=1)[0]
    return fixed[: fixed.rfind("/") + 1]


def _is_hidden(below: str) -> bool:
    return "/." in f"/{below}"
