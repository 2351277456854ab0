"""The `vocab` and `merges` of a model's constructor: in memory, in files, or left out."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeGuard

from isotok.errors import SpecError
from isotok.spec import models
from isotok.vocab.merges import Merges

FilePath = str | os.PathLike[str]


def complete_bpe(fields: dict[str, Any]) -> dict[str, Any]:
    vocab, merges = fields["vocab"], fields["merges"]
    if (vocab is None) != (merges is None):
        raise ValueError("`vocab` and `merges` must be both specified")
    if _is_path(vocab) != _is_path(merges):
        raise ValueError("`vocab` and `merges` must be both be from memory or both filenames")
    if _is_path(vocab):
        vocab, merges = read_vocab_and_merges(vocab, merges)
    return fields | (
        {"vocab": {}, "merges": []} if vocab is None else {"vocab": vocab, "merges": merges}
    )


def complete_word_piece(fields: dict[str, Any]) -> dict[str, Any]:
    vocab = {} if fields["vocab"] is None else fields["vocab"]
    return fields | {"vocab": read_word_list(vocab) if _is_path(vocab) else vocab}


def complete_word_level(fields: dict[str, Any]) -> dict[str, Any]:
    vocab = {} if fields["vocab"] is None else fields["vocab"]
    return fields | {"vocab": read_vocab(vocab) if _is_path(vocab) else vocab}


def complete_unigram(fields: dict[str, Any]) -> dict[str, Any]:
    if fields["vocab"] is not None:
        return fields
    if fields["unk_id"] is not None:
        raise ValueError("`vocab` and `unk_id` must be both specified")
    return {"vocab": [("<unk>", 0.0)], "unk_id": 0}


def _is_path(value: object) -> TypeGuard[FilePath]:
    return isinstance(value, (str, os.PathLike))


def read_vocab(vocab: FilePath) -> dict[str, int]:
    """From a vocab.json."""
    with _text_of(vocab) as text:
        ids: dict[str, int] = models.WordLevel(json.loads(text)).vocab
    return ids


def read_vocab_and_merges(
    vocab: FilePath, merges: FilePath
) -> tuple[dict[str, int], list[tuple[str, str]]]:
    """From a vocab.json and a merges.txt."""
    ids = read_vocab(vocab)
    with _text_of(merges) as text:
        return ids, list(Merges([line.removesuffix("\r") for line in _lines(text.rstrip("\r\n"))]))


def read_word_list(vocab: FilePath) -> dict[str, int]:
    """From a vocab.txt, in which a token's id is its line."""
    with _text_of(vocab) as text:
        return ids_of_lines(_lines(text))


def ids_of_lines(lines: list[str]) -> dict[str, int]:
    """The reference trims whitespace from the end of each, but not U+001C to U+001F."""
    spaces = "".join(
        c for c in map(chr, range(0x3001)) if c.isspace() and not "\x1c" <= c <= "\x1f"
    )
    return {line.rstrip(spaces): token_id for token_id, line in enumerate(lines)}


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


@contextmanager
def _text_of(path: FilePath) -> Iterator[str]:
    """An error in what is done with the text names the file."""
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
            yield file.read()
    except ValueError as error:
        raise SpecError("", str(error), os.fspath(path)) from None
