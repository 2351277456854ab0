"""Finds the GGUF file that a name stands for, and reads no more of it than its header."""

import os
from pathlib import Path, PurePosixPath
from typing import Any

from isotok.loading.formats.contents import Contents
from isotok.loading.formats.files import blame


def is_gguf(name_or_path: str | os.PathLike[str]) -> bool:
    """By its content, since Ollama's blobs have no ending."""
    path = os.path.expanduser(name_or_path)  # noqa: PTH111 (Path's raises for an unknown user)
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(4) == b"GGUF"


def read_gguf_file(
    name_or_path: str | os.PathLike[str], inner: PurePosixPath, **hub_options: Any
) -> tuple[Path, Contents]:
    """`inner` is the file's place in a folder or a hub repository, or is empty."""
    from isotok.loading.formats.gguf.reading import read_gguf

    name = os.fspath(name_or_path)
    root = Path(os.path.expanduser(name))  # noqa: PTH111
    path = root / inner
    if root.exists() or name.startswith((".", "/", "~")) or not isinstance(name_or_path, str):
        if hub_options.get("revision") is not None:
            raise ValueError(f"{name} is a local path, which has no revisions")
        if not path.is_file():
            raise FileNotFoundError(f"{path}: no such file")
        with blame(path), path.open("rb") as file:
            return path, read_gguf(file.read)
    from isotok.loading.formats.gguf.remote import open_remote

    with blame(path), open_remote(name, str(inner), **hub_options) as read:
        return path, read_gguf(read)
