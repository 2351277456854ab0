"""A hash of all that decides a tokenizer's ids, in a fraction of the time of `to_str`."""

from __future__ import annotations

import hashlib
import json
from typing import TYPE_CHECKING

import numpy as np

from isotok.spec import models
from isotok.spec.writing import to_tree

if TYPE_CHECKING:
    from isotok.engine.merges import Merges
    from isotok.tokenizer import Tokenizer


def packed(merges: Merges) -> tuple[bytes, bytes]:
    """The merges' tokens back to back, and where each ends."""
    return merges.parts.bytes.to_bytes(), merges.parts.ends.to_bytes()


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
        tokens, values = list(vocab), np.fromiter(vocab.values(), "<i8", len(vocab))
        if np.any(np.diff(values) < 0):
            order = np.argsort(values, kind="stable")
            tokens, values = list(map(tokens.__getitem__, order.tolist())), values[order]
    sections = [
        json.dumps(settings, sort_keys=True).encode(),
        "".join(tokens).encode(),
        np.fromiter(map(len, tokens), "<u4", len(tokens)).tobytes(),
        values.tobytes(),
        *(() if merges is None else packed(merges)),
    ]
    digest = hashlib.sha256()
    for section in sections:
        digest.update(len(section).to_bytes(8, "little"))
        digest.update(section)
    return f"sha256:{digest.hexdigest()}"
