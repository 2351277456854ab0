"""The base of the records that stand for a part of tokenizer.json."""

from typing import Any, ClassVar, Literal, Self

from isotok import pickles
from isotok.spec.packing import KINDS, kind_name, pack, unpack
from isotok.spec.reading import checked_fields
from isotok.spec.record import Record


class JsonRecord(Record):
    """Its constructor checks each field as that of a file is checked, and raises SpecError.

    Class keywords say how the reference reads the record from JSON:

    - `tag`: its `type` key is "checked", written but "ignored" on reading, "optional" (checked
      if it is there), or "absent".
    - `selected_by`: the `type` that picks it from a union without trying the others. By default
      this is the name of the class.
    - `complete`: a file must give even the fields that have a default here, unless they can
      be null.
    """

    _tag: ClassVar[str]
    _selected_by: ClassVar[str | None]
    _complete: ClassVar[bool]

    def __init_subclass__(
        cls,
        tag: Literal["checked", "ignored", "optional", "absent"] = "checked",
        selected_by: str | None = "",
        complete: bool = False,
    ) -> None:
        super().__init_subclass__()
        cls._tag = tag
        cls._selected_by = cls.__name__ if selected_by == "" else selected_by
        cls._complete = complete
        KINDS[kind_name(cls)] = cls

    def __init__(self, *args: Any, **named: Any) -> None:
        super().__init__(*args, **named)
        vars(self).update(checked_fields(type(self), vars(self)))

    def replace(self, **changes: Any) -> Self:
        """Returns a copy with some fields changed. Only those are checked again."""
        copy = object.__new__(type(self))
        Record.__init__(copy, **vars(self) | changes)
        vars(copy).update(checked_fields(type(self), changes))
        return copy

    @classmethod
    def upgrade_json(cls, fields: dict[str, Any], path: str) -> dict[str, Any]:
        """Rewrites a JSON object that is not laid out as the record is."""
        return fields

    def wrap_json(self, fields: dict[str, Any]) -> Any:
        """The inverse of `upgrade_json`."""
        return fields

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(JsonRecord, *pack(self))

    _restore = staticmethod(unpack)
