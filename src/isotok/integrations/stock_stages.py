"""Stages as objects of `tokenizers`.

transformers tests stages with isinstance, nests them in new Sequences and edits them in place. So
a backend gives out the real objects.
"""

from typing import Any

import tokenizers
from tokenizers import decoders, normalizers, pre_tokenizers, processors

from isotok.spec.json_record import JsonRecord
from isotok.spec.writing import write_stage

STOCK_BASES = {
    "normalizer": normalizers.Normalizer,
    "pre_tokenizer": pre_tokenizers.PreTokenizer,
    "post_processor": processors.PostProcessor,
    "decoder": decoders.Decoder,
}
_NO_MODEL = '{"type": "BPE", "vocab": {}, "merges": []}'


def stock_stage(section: str, record: JsonRecord | None) -> Any:
    sections = {"model": _NO_MODEL, section: "null" if record is None else write_stage(record)}
    text = "{" + ",".join(f'"{name}":{value}' for name, value in sections.items()) + "}"
    return getattr(tokenizers.Tokenizer.from_str(text), section)


def serialized(stage: Any) -> bytes | None:
    """None for no stage, and for one with a custom Python step."""
    try:
        state: bytes | None = stage.__getstate__()
    except Exception:  # tokenizers raises nothing narrower
        return None
    return state
