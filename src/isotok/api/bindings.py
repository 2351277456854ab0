"""Ties stage views to their tokenizer, and reads the stages that a setter is given."""

from __future__ import annotations

import json
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from isotok import spec
from isotok.spec.reading import reader

if TYPE_CHECKING:
    from isotok.api.configurable import Configurable
    from isotok.engine.models.model import Model

# Each section's records, and the reference's base class for it.
SECTIONS: dict[str, tuple[Any, str]] = {
    "normalizer": (spec.Normalizer, "Normalizer"),
    "pre_tokenizer": (spec.PreTokenizer, "PreTokenizer"),
    "post_processor": (spec.Processor, "PostProcessor"),
    "decoder": (spec.Decoder, "Decoder"),
    "model": (spec.Model, "Model"),
}


class Binding:
    """One stage, shared by all views of it. Edits reach the tokenizer until it gets another."""

    def __init__(self, section: str, record: Any, owner: Bindings | None = None) -> None:
        self.section = section
        self.record = record
        self.owner = owner
        self.lock = owner.lock if owner else threading.RLock()
        self.model: Model | None = None

    def edit(self, change: Callable[[Any], Any]) -> None:
        with self.lock:
            record, model = change(self.record), None
            tokenizer = self.owner.tokenizer() if self.owner else None
            if tokenizer is not None:
                model = tokenizer._set_stage(self.section, record, in_place=True).model
            self.record, self.model = record, model if self.section == "model" else None


class Bindings:
    """The stages of one tokenizer of which views have been given out."""

    def __init__(self, tokenizer: Configurable) -> None:
        self.tokenizer = weakref.ref(tokenizer)
        self.lock = threading.RLock()
        self.live: dict[str, Binding] = {}

    def get(self, tokenizer: Configurable, section: str) -> Binding:
        binding = self.live.get(section)
        if binding is None:
            with self.lock:
                assembly = tokenizer._state.assembly
                binding = Binding(section, getattr(assembly.spec, section), self)
                binding.model = assembly.model if section == "model" else None
                binding = self.live.setdefault(section, binding)
        return binding

    def set(self, tokenizer: Configurable, section: str, stage: Any) -> None:
        record = None if stage is None and section != "model" else to_record(section, stage)
        with self.lock:
            tokenizer._set_stage(section, record, in_place=False)
            if section in self.live:
                self.live.pop(section).owner = None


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
