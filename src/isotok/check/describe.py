"""A pipeline in a few lines."""

from typing import Any

from isotok.spec import Pattern, Record, Spec, processors
from isotok.spec.sequences import steps_of

STAGES = ("normalizer", "pre_tokenizer", "post_processor", "decoder")


def describe_pipeline(spec: Spec) -> dict[str, str]:
    lines = {name: describe_stage(getattr(spec, name)) for name in STAGES}
    special = sum(token.special for token in spec.added_tokens)
    return {
        "added_tokens": f"{len(spec.added_tokens):,}, of which {special:,} special",
        "normalizer": lines.pop("normalizer"),
        "pre_tokenizer": lines.pop("pre_tokenizer"),
        "model": _describe_step(spec.model),
        **lines,
    }


def describe_stage(stage: Record | None) -> str:
    return " -> ".join(map(_describe_step, steps_of(stage))) or "none"


def _describe_step(step: Record) -> str:
    if isinstance(step, processors.TemplateProcessing):
        words = ["$" * isinstance(p, processors.SequencePiece) + p.id for p in step.single]
        return f"TemplateProcessing({' '.join(words)!r})"
    fields = [
        _describe_field(name, value)
        for name, value in vars(step).items()
        if value is not None and value is not False and value not in ("", ())
    ]
    return type(step).__name__ + f"({', '.join(fields)})" * bool(fields)


def _describe_field(name: str, value: Any) -> str:
    if value is True:
        return name
    if isinstance(value, Pattern):
        return "regex " * value.is_regex + repr(value.text).replace("\\\\", "\\")
    if name in ("sep", "cls"):
        return f"{name}={value[0]!r}"
    if isinstance(value, (int, float)) or (isinstance(value, str) and len(value) < 60):
        return f"{name}={value!r}"
    return name if isinstance(value, str) else f"{name}: {len(value):,}"
