"""A stage as the flat list of its steps."""

from typing import Any

from isotok.spec.record import Record


def steps_of(stage: Record | None) -> list[Any]:
    """Nested Sequences are opened, and a null stage has no steps."""
    if stage is None:
        return []
    if type(stage).__name__ != "Sequence":
        return [stage]
    (inner,) = vars(stage).values()
    return [step for each in inner for step in steps_of(each)]
