"""A hash of all that decides a tokenizer's ids, in a fraction of the time of `to_str`."""

from __future__ import annotations

import hashlib
import json
from array import array
from typing import TYPE_CHECKING

import numpy as np

from isotok.engine.strings import Strings
from isotok.spec import models
from isotok.spec.writing import to_tree

if TYPE_CHECKING:
    from collections.abc import Iterable

    from isotok.engine.merges import Merges
    from isotok.tokenizer import Tokenizer


def packed(strings: Strings) -> list[bytes]:
    """The strings back to back, and where each ends."""
    return [strings.bytes.to_bytes(), strings.ends.to_bytes()]


def packed_tokens(tokens: Iterable[str]) -> list[bytes]:
    strings: Strings = Strings()
    for token in tokens:
        strings.add(token, 0, -1)
    return packed(strings)


def packed_merges(merges: Merges) -> list[bytes]:
    return packed(merges.parts)


def fingerprint(tokenizer: Tokenizer) -> str:
    """The same however the file is laid out. Decoder, truncation and padding do not count."""
    spec = tokenizer.to_spec()
    settings = to_tree(spec.replace(decoder=None, truncation=None, padding=None))
    settings["added_ids"] = sorted(tokenizer.get_added_tokens_decoder())
    vocab, merges = settings["model"].pop("vocab"), settings["model"].pop("merges", None)
    if isinstance(spec.model, models.Unigram):
        tokens = [entry[0] for entry in vocab]
        values = np.array([entry[1] for entry in vocab], "<f8")
    else:
        tokens, values = list(vocab), np.array(array("q", list(vocab.values())), "<i8")
        if np.any(np.diff(values) < 0):
            order = np.argsort(values, kind="stable")
            tokens, values = list(map(tokens.__getitem__, order.tolist())), values[order]
    sections = [
        json.dumps(settings, sort_keys=True).encode(),
        *packed_tokens(tokens),
        values.tobytes(),
        *(() if merges is None else packed_merges(merges)),
    ]
    digest = hashlib.sha256()
    for section in sections:
        digest.update(len(section).to_bytes(8, "little"))
        digest.update(section)
    return f"sha256:{digest.hexdigest()}"
