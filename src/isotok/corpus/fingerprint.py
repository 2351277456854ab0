"""A hash of all that decides a tokenizer's ids, in a fraction of the time of `to_str`."""

from __future__ import annotations

import hashlib
import json
from typing import TYPE_CHECKING

import numpy as np

from isotok.native.strings import Strings
from isotok.spec import models
from isotok.spec.writing import to_tree

if TYPE_CHECKING:
    from isotok.api.tokenizer import Tokenizer
    from isotok.engine.models.model import Model
    from isotok.vocab.merges import Merges


def packed(strings: Strings) -> list[bytes]:
    """The strings back to back, and where each ends."""
    return [strings.bytes.to_bytes(), strings.ends.to_bytes()]


def packed_vocabulary(model: Model) -> list[bytes]:
    """The tokens in the order of their ids, then a Unigram's scores or else those ids."""
    strings = model.vocabulary.strings
    ids = np.frombuffer(model.vocabulary.ids.to_bytes(), np.uint32).astype("<i8")
    if np.any(np.diff(ids) < 0):
        strings = Strings()
        for number in np.argsort(ids, kind="stable").tolist():
            strings.add(model.vocabulary.strings.text(number), 0, -1)
    return [*packed(strings), model.vocabulary.scores.to_bytes() or np.sort(ids).tobytes()]


def packed_merges(merges: Merges) -> list[bytes]:
    return packed(merges.parts)


def fingerprint(tokenizer: Tokenizer) -> str:
    """The same however the file is laid out. Decoder, truncation and padding do not count."""
    spec = tokenizer.to_spec()
    bare = spec.model.replace(vocab=[] if isinstance(spec.model, models.Unigram) else {})
    settings = to_tree(spec.replace(model=bare, decoder=None, truncation=None, padding=None))
    settings["added_ids"] = sorted(tokenizer.get_added_tokens_decoder())
    del settings["model"]["vocab"]
    merges = settings["model"].pop("merges", None)
    sections = [
        json.dumps(settings, sort_keys=True).encode(),
        *packed_vocabulary(tokenizer._state.assembly.model),
        *(() if merges is None else packed_merges(merges)),
    ]
    digest = hashlib.sha256()
    for section in sections:
        digest.update(len(section).to_bytes(8, "little"))
        digest.update(section)
    return f"sha256:{digest.hexdigest()}"
