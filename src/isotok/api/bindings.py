"""Ties stage views to their tokenizer, and reads the stages that a setter is given."""

from __future__ import annotations

import json
import os
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from isotok import spec
from isotok.engine.models import compile_model
from isotok.spec.reading import reader

if TYPE_CHECKING:
    from isotok.api.assembly import Assembly
    from isotok.engine.models.model import Model

# Each section's records, and the reference's base class for it.
SECTIONS: dict[str, tuple[Any, str]] = {
    "normalizer": (spec.Normalizer, "Normalizer"),
    "pre_tokenizer": (spec.PreTokenizer, "PreTokenizer"),
    "post_processor": (spec.Processor, "PostProcessor"),
    "decoder": (spec.Decoder, "Decoder"),
    "model": (spec.Model, "Model"),
}


_lock = threading.RLock()  # one edit at a time, so that a binding and its tokenizer agree


def _renew_lock() -> None:
    """A forked child lacks the thread that may have held it."""
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class Binding:
    """One stage, shared by all views of it. Edits reach the tokenizer until it gets another."""

    def __init__(self, section: str, record: Any, tokenizer: Any = None) -> None:
        self.section = section
        self.record = record
        self.tokenizer = None if tokenizer is None else weakref.ref(tokenizer)
        self.model: Model | None = None  # a model's record, compiled

    def edit(self, change: Callable[[Any], Any]) -> None:
        with _lock:
            record, model = change(self.record), None
            tokenizer = self.tokenizer() if self.tokenizer else None
            if tokenizer is not None and self.is_in(tokenizer._state.assembly):
                model = tokenizer._set_stage(self.section, record, in_place=True).model
            self.record, self.model = record, model if self.section == "model" else None

    def is_in(self, assembly: Assembly) -> bool:
        """False once the tokenizer has got another stage, be it from a setter or from training."""
        return self.tokenizer is not None and getattr(assembly.spec, self.section) is self.record

    def compiled_model(self) -> Model:
        record = self.record
        model = self.model or compile_model(record)
        with _lock:
            if self.record is record:
                self.model = model
        return model


def bound_view(tokenizer: Any, section: str, make_view: Callable[[Binding], Any]) -> Any:
    """The tokenizer keeps it in `_views`, with the stages that it was last checked against."""
    with _lock:
        assembly = tokenizer._state.assembly
        _, view, binding = tokenizer._views.get(section, (None, None, None))
        if binding is None or not binding.is_in(assembly):
            binding = Binding(section, getattr(assembly.spec, section), tokenizer)
            binding.model = assembly.model if section == "model" else None
            view = make_view(binding)
        tokenizer._views[section] = assembly.spec, view, binding
        return view


def assign(tokenizer: Any, section: str, stage: Any) -> None:
    record = None if stage is None and section != "model" else to_record(section, stage)
    with _lock:
        tokenizer._set_stage(section, record, in_place=False)
        if section in tokenizer._views:
            tokenizer._views.pop(section)[2].tokenizer = None


def to_record(section: str, stage: Any) -> Any:
    """Takes a record, a view of one, or an object of the reference."""
    records, base = SECTIONS[section]
    record = getattr(stage, "_record", stage)
    if isinstance(record, records):
        return record
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(stage).__mro__}
    if ("tokenizers", base) not in kinds:
        raise TypeError(
            f"`{section}` must be a {base} of tokenizers or of isotok, not {type(stage).__name__}"
        )
    if getattr(stage, "alpha", None):
        raise TypeError("isotok does not sample from a Unigram model: `alpha` must be None")
    try:
        text = stage.__getstate__()
    except Exception as error:  # the reference raises nothing narrower
        raise TypeError(f"isotok cannot run a {section} with a custom Python step") from error
    # Its scores are exact doubles, so the reference's rounding of a file's digits does not apply.
    return reader(records)(json.loads(text), section)
