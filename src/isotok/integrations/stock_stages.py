"""Stages as objects of `tokenizers`, and word of every edit to one.

transformers tests stages with isinstance, nests them in new Sequences and edits them in place. So
a backend gives out the real objects. Their classes cannot be subclassed, and a step may be shared
by many Sequences, so edits are noticed on the classes, and then every watcher compares its stages.
"""

import threading
import weakref
from collections.abc import Callable
from typing import Any, Protocol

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


class Watcher(Protocol):
    def take_edits(self) -> None: ...


_watchers: weakref.WeakSet[Watcher] = weakref.WeakSet()
_lock = threading.RLock()
_is_hooked = False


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


def watch(watcher: Watcher) -> None:
    """The hooks outlast the patch, as the backends do."""
    global _is_hooked
    with _lock:
        _watchers.add(watcher)
        if not _is_hooked:
            _is_hooked = True
            for base in STOCK_BASES.values():
                _hook(base, "__setattr__")
            for module in (normalizers, pre_tokenizers, processors):
                _hook(module.Sequence, "__setitem__")


def _hook(kind: type, name: str) -> None:
    edit: Callable[[Any, Any, Any], None] = getattr(kind, name)

    def edit_and_tell(stage: Any, key: Any, value: Any) -> None:
        edit(stage, key, value)
        with _lock:
            watchers = list(_watchers)
        for watcher in watchers:
            watcher.take_edits()

    setattr(kind, name, edit_and_tell)
