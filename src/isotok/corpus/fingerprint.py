"""A hash of all that decides a tokenizer's ids, in a fraction of the time of `to_str`."""

import hashlib
import json

import numpy as np

from isotok.api.tokenizer import Tokenizer
from isotok.spec import models
from isotok.spec.writing import to_tree


def fingerprint(tokenizer: Tokenizer) -> str:
    """The same however the file is laid out. Decoder, truncation and padding do not count."""
    spec = tokenizer.to_spec()
    bare = spec.model.replace(vocab=[] if isinstance(spec.model, models.Unigram) else {})
    settings = to_tree(spec.replace(model=bare, decoder=None, truncation=None, padding=None))
    settings["added_ids"] = sorted(tokenizer.get_added_tokens_decoder())
    del settings["model"]["vocab"]
    merges = settings["model"].pop("merges", None)
    text, ends, ids, scores = spec.model.packed_vocab().buffers()
    sections = [
        json.dumps(settings, sort_keys=True).encode(),
        *(text, ends, scores or np.frombuffer(ids, np.uint32).astype("<i8").tobytes()),
        *(() if merges is None else merges.buffers()),
    ]
    digest = hashlib.sha256()
    for section in sections:
        digest.update(len(section).to_bytes(8, "little"))
        digest.update(section)
    return f"sha256:{digest.hexdigest()}"
