"""Writes files, and finds them on the hub."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from isotok.spec import Model, models
from isotok.spec.writing import write_model, write_vocab


def download(identifier: str, revision: str, token: str | None) -> str:
    from huggingface_hub import hf_hub_download

    return hf_hub_download(identifier, "tokenizer.json", revision=revision, token=token)


def write_whole(path: str | os.PathLike[str], text: str) -> None:
    """A reader, or a crash, finds either the old file or all of the new one."""
    data = text.encode()
    if Path(path).exists() and not Path(path).is_file():
        Path(path).write_bytes(data)  # a pipe or a device cannot be replaced
        return
    target = Path(path).resolve()
    draft = target.with_name(f".isotok-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.write(data)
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
        files = {"unigram.json": write_model(model, pretty=True).replace("\n  ", "\n")}
    elif isinstance(model, models.WordPiece):
        by_id = sorted(model.vocab, key=model.vocab.__getitem__)
        files = {"vocab.txt": "".join(f"{token}\n" for token in by_id)}
    else:
        files = {"vocab.json": write_vocab(model.vocab)}
    if isinstance(model, models.BPE):
        files["merges.txt"] = "#version: 0.2\n" + "".join(f"{a} {b}\n" for a, b in model.merges)
    paths = [str(Path(folder, name if prefix is None else f"{prefix}-{name}")) for name in files]
    for path, text in zip(paths, files.values(), strict=True):
        write_whole(path, text)
    return paths
