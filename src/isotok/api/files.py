"""Writes a file whole or not at all, and a model's own files."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from isotok.spec import Model, models
from isotok.spec.writing import write_model
from isotok.vocab.writer import write_table


def write_whole(path: str | os.PathLike[str], content: str | list[bytes]) -> None:
    """A reader, or a crash, finds either the old file or all of the new one."""
    parts = [content.encode()] if isinstance(content, str) else content
    if Path(path).exists() and not Path(path).is_file():
        Path(path).write_bytes(b"".join(parts))  # a pipe or a device cannot be replaced
        return
    target = Path(path).resolve()
    draft = target.with_name(f".isotok-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def save_model(model: Model, folder: str | os.PathLike[str], prefix: str | None) -> list[str]:
    """Writes the model alone, in the older files that the reference writes for it."""
    if isinstance(model, models.Unigram):
        text = b"".join(write_model(model, pretty=True)).decode()
        files = {"unigram.json": text.replace("\n  ", "\n")}
    elif isinstance(model, models.WordPiece):
        by_id = sorted(model.vocab, key=model.vocab.__getitem__)
        files = {"vocab.txt": "".join(f"{token}\n" for token in by_id)}
    else:
        files = {"vocab.json": write_table(model.packed_vocab(), False).decode()}
    if isinstance(model, models.BPE):
        files["merges.txt"] = "#version: 0.2\n" + "".join(f"{a} {b}\n" for a, b in model.merges)
    paths = [str(Path(folder, name if prefix is None else f"{prefix}-{name}")) for name in files]
    for path, text in zip(paths, files.values(), strict=True):
        write_whole(path, text)
    return paths
