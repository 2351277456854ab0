"""Writes a file whole or not at all, and a model's own files."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from isotok.spec import Model, models
from isotok.spec.json_writer import to_json
from isotok.spec.writing import model_tree

Content = str | list[bytes] | Callable[[Callable[[bytes], object]], None]
"""A text, its parts, or a function that calls its argument with each part."""
_MOST_RESERVED = 64 << 20


def _write(file: BinaryIO, content: Content) -> None:
    if callable(content):
        content(file.write)
    else:
        file.writelines([content.encode()] if isinstance(content, str) else content)


def write_whole(path: str | os.PathLike[str], content: Content) -> None:
    """A reader, or a crash, finds either the old file or all of the new one."""
    target = Path(path)
    old = target.stat() if target.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        with target.open("wb") as file:  # a pipe or a device cannot be replaced
            _write(file, content)
        return
    if target.is_symlink():
        target = target.resolve()
    draft = target.parent / f".isotok-{os.urandom(8).hex()}"
    try:
        with draft.open("xb") as file:
            if old:
                draft.chmod(stat.S_IMODE(old.st_mode))
                _reserve(file, old.st_size)
            _write(file, content)
            file.truncate()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _reserve(file: BinaryIO, size: int) -> None:
    """Blocks that are taken all at once cost less to fill. It is only a hint."""
    if hasattr(os, "posix_fallocate"):
        with contextlib.suppress(OSError):
            os.posix_fallocate(file.fileno(), 0, min(size, _MOST_RESERVED))


def save_model(model: Model, folder: str | os.PathLike[str], prefix: str | None) -> list[str]:
    """Writes the model alone, in the older files that the reference writes for it."""
    if isinstance(model, models.Unigram):
        files = {"unigram.json": to_json(model_tree(model), pretty=True)}
    elif isinstance(model, models.WordPiece):
        by_id = sorted(model.vocab, key=model.vocab.__getitem__)
        files = {"vocab.txt": "".join(f"{token}\n" for token in by_id)}
    else:
        files = {"vocab.json": to_json(model.packed_vocab())}
    if isinstance(model, models.BPE):
        files["merges.txt"] = "#version: 0.2\n" + "".join(f"{a} {b}\n" for a, b in model.merges)
    paths = [str(Path(folder, name if prefix is None else f"{prefix}-{name}")) for name in files]
    for path, text in zip(paths, files.values(), strict=True):
        write_whole(path, text)
    return paths
