"""Ties stage objects to the tokenizers that hold them."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

from isotok.api.stages.classes import Model
from isotok.api.stages.stage import BASES, Stage, editing

if TYPE_CHECKING:
    from isotok.api.assembly import Assembly


class Binding:
    """Hands a stage's edits to one tokenizer, until that gets another stage.

    The tokenizer keeps it in `_views`, with the stage and the Spec that it was checked against.
    """

    def __init__(self, tokenizer: Any, stage: Stage) -> None:
        self.tokenizer, self.section = weakref.ref(tokenizer), stage._section
        self.note(tokenizer._state.assembly, stage)
        stage._holders.add(self)

    def note(self, assembly: Assembly, stage: Stage) -> None:
        self.record = getattr(assembly.spec, self.section)
        if isinstance(stage, Model):
            stage._compiled = assembly.model

    def is_current(self, assembly: Assembly) -> bool:
        return getattr(assembly.spec, self.section) is self.record

    def _follow(self, stage: Stage) -> None:
        tokenizer = self.tokenizer()
        if tokenizer is None or self.record is stage._record:
            return
        if self.is_current(tokenizer._state.assembly):
            self.note(tokenizer._set_stage(self.section, stage._record, in_place=True), stage)


def stage_of(tokenizer: Any, section: str) -> Any:
    """What the getter returns: the same object for as long as the tokenizer has the stage."""
    with editing():
        assembly = tokenizer._state.assembly
        _, stage, binding = tokenizer._views.get(section, (None, None, None))
        if binding is not None and binding.is_current(assembly):
            tokenizer._views[section] = assembly.spec, stage, binding
            return stage
        record = getattr(assembly.spec, section)
        return hold(tokenizer, section, None if record is None else BASES[section]._of(record))


def assign(tokenizer: Any, section: str, stage: Any) -> None:
    stage = None if stage is None and section != "model" else to_stage(section, stage)
    with editing():
        tokenizer._set_stage(section, None if stage is None else stage._record, in_place=False)
        hold(tokenizer, section, stage)


def hold(tokenizer: Any, section: str, stage: Stage | None) -> Stage | None:
    """The tokenizer already has the stage's record."""
    with editing():
        _, former, binding = tokenizer._views.get(section, (None, None, None))
        if former is not None:
            former._holders.discard(binding)
        binding = None if stage is None else Binding(tokenizer, stage)
        tokenizer._views[section] = tokenizer._state.assembly.spec, stage, binding
        return stage


def share_trained_model(tokenizer: Any) -> None:
    """In the reference, training changes the model object itself."""
    with editing():
        _, stage, binding = tokenizer._views.get("model", (None, None, None))
        assembly = tokenizer._state.assembly
        if stage is not None and type(stage._record) is type(assembly.spec.model):
            binding.record = assembly.spec.model
            stage._update(assembly.spec.model)
            binding.note(assembly, stage)


def to_stage(section: str, stage: Any) -> Stage:
    """Takes a stage, a record, or an object of the reference."""
    found: Stage = BASES[section]._from(stage)
    return found


def to_record(section: str, stage: Any) -> Any:
    return BASES[section]._record_of(stage)
