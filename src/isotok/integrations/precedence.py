"""Joins a file's stages with a class's: the caller's arguments, then the file, then the class.

Nothing here knows an argument's name. Its effect is the difference between what the class builds
with it and with another value, and that difference is made to the file's stage, step by step.
"""

from typing import Any

from isotok.spec import Spec, decoders, normalizers, pre_tokenizers
from isotok.spec.sequences import steps_of

_SEQUENCES: dict[str, Any] = {
    "normalizer": normalizers.Sequence,
    "pre_tokenizer": pre_tokenizers.Sequence,
    "decoder": decoders.Sequence,
}
_ONE_SPACE = pre_tokenizers.Metaspace(" ", "always", split=False)


def with_defaults(file: Spec, built: Spec) -> Spec:
    nulls = [name for name in (*_SEQUENCES, "post_processor") if getattr(file, name) is None]
    spec = file.replace(**{name: getattr(built, name) for name in nulls})
    if file.pre_tokenizer is None and _adds_prefix(built) and not _adds_prefix(file):
        # The file's decoder knows nothing of this prefix, and would leave it in the text.
        chain = steps_of(spec.decoder)
        strips = [step for step in steps_of(built.decoder) if isinstance(step, decoders.Strip)]
        if strips and strips[0] not in chain:
            return spec.replace(decoder=decoders.Sequence((*chain, *strips)))
    return spec


def _adds_prefix(spec: Spec) -> bool:
    return any(
        isinstance(step, normalizers.Prepend) or getattr(step, "prepend_scheme", "never") != "never"
        for step in steps_of(spec.normalizer) + steps_of(spec.pre_tokenizer)
    )


def with_argument(spec: Spec, built: Spec, other: Spec) -> Spec:
    """`built` is the class's backend for the caller's value of an argument, `other` for another."""
    edited = {
        name: _edited(
            steps_of(getattr(spec, name)),
            steps_of(getattr(built, name)),
            steps_of(getattr(other, name)),
        )
        for name in _SEQUENCES
    }
    normalizer, pre_tokenizer = edited["normalizer"], edited["pre_tokenizer"]
    if pre_tokenizer is None:
        return spec  # it tunes a step of the class that has no place in this file
    if normalizer is None:
        normalizer = steps_of(built.normalizer)
    for step in steps_of(built.pre_tokenizer):
        # Older files add their prefix in the normalizer, out of the reach of Metaspace's scheme.
        if isinstance(step, pre_tokenizers.Metaspace) and step not in steps_of(other.pre_tokenizer):
            normalizer = [s for s in normalizer if s != normalizers.Prepend(step.replacement)]
    edited["normalizer"] = normalizer
    edited["pre_tokenizer"] = _with_one_prefix(
        pre_tokenizer, steps_of(spec.pre_tokenizer), built, other
    )
    for name, new in edited.items():
        if new is not None and new != steps_of(getattr(spec, name)):
            stage = new[0] if len(new) == 1 else _SEQUENCES[name](tuple(new))
            spec = spec.replace(**{name: stage})
    if type(spec.model) is type(built.model):
        changes = _changed_fields(built.model, other.model)
        options = {k: v for k, v in changes.items() if k not in ("vocab", "merges")}
        spec = spec.replace(model=spec.model.replace(**options))
    return spec


def _changed_fields(new: Any, old: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(new).items() if value != getattr(old, name, None)}


def _edited(file: list[Any], built: list[Any], other: list[Any]) -> list[Any] | None:
    """Returns None if a field must change in a kind of step that the file lacks."""
    dropped = [step for step in other if step not in built]
    for position, step in enumerate(built):
        if step in other:
            continue
        if old := next((each for each in dropped if type(each) is type(step)), None):
            dropped.remove(old)
            if all(type(each) is not type(step) for each in file):
                return None
            changes = _changed_fields(step, old)
            file = [s.replace(**changes) if type(s) is type(step) else s for s in file]
        elif step not in file:
            earlier = [i for i, each in enumerate(file) if each in built[:position]]
            place = earlier[-1] + 1 if earlier else 0
            file = [*file[:place], step, *file[place:]]
    return [step for step in file if step not in dropped]


def _with_one_prefix(new: list[Any], old: list[Any], built: Spec, other: Spec) -> list[Any]:
    """ByteLevel adds its space to every piece. Where the class has it first, it means one space
    for the text, and not one for each piece that the file's earlier steps cut."""
    wants_prefix = _starts_with_prefix(built)
    if wants_prefix == _starts_with_prefix(other):
        return new
    if wants_prefix and new != old and not isinstance(new[0], pre_tokenizers.ByteLevel):
        return [_ONE_SPACE, *(step for step in old if step != _ONE_SPACE)]
    return [step for step in new if step != _ONE_SPACE]


def _starts_with_prefix(spec: Spec) -> bool:
    first = next(iter(steps_of(spec.pre_tokenizer)), None)
    return isinstance(first, pre_tokenizers.ByteLevel) and first.add_prefix_space
