"""Immutable records, declared by annotations.

`dataclasses` would do, but importing it takes longer than loading a small tokenizer.
"""

from typing import Any, ClassVar, Literal, NoReturn, Self, dataclass_transform


@dataclass_transform(frozen_default=True)
class Record:
    """An immutable value whose fields are the annotations of its class.

    Class keywords say how the reference reads the record from JSON:

    - `tag`: its `type` key is "checked", written but "ignored" on reading, "optional" (checked
      if it is there), or "absent".
    - `selected_by`: the `type` that picks it from a union without trying the others. By default
      this is the name of the class.
    - `complete`: a file must give even the fields that have a default here, unless they can
      be null.
    """

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _tag: ClassVar[str]
    _selected_by: ClassVar[str | None]
    _complete: ClassVar[bool]

    def __init_subclass__(
        cls,
        tag: Literal["checked", "ignored", "optional", "absent"] = "checked",
        selected_by: str | None = "",
        complete: bool = False,
    ) -> None:
        own = tuple(cls.__annotations__)
        cls.__match_args__ += own  # type: ignore[misc]
        cls._defaults = cls._defaults | {name: vars(cls)[name] for name in own if name in vars(cls)}
        cls._tag = tag
        cls._selected_by = cls.__name__ if selected_by == "" else selected_by
        cls._complete = complete

    def __init__(self, *args: Any, **named: Any) -> None:
        names = self.__match_args__
        if len(args) == len(names) and not named:
            vars(self).update(zip(names, args, strict=False))
            return
        given = dict(zip(names, args, strict=False), **named)
        values = self._defaults | given
        if len(given) != len(args) + len(named) or values.keys() != set(names):
            raise TypeError(f"{type(self).__name__} takes {list(names)}, not {list(given)}")
        vars(self).update({name: values[name] for name in names})

    def replace(self, **changes: Any) -> Self:
        """Returns a copy with some fields changed."""
        return type(self)(**vars(self) | changes)

    @classmethod
    def upgrade_json(cls, fields: dict[str, Any], path: str) -> dict[str, Any]:
        """Rewrites a JSON object that is not laid out as the record is."""
        return fields

    def wrap_json(self, fields: dict[str, Any]) -> Any:
        """The inverse of `upgrade_json`."""
        return fields

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable: use replace({name}=...)")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((type(self), *vars(self).values()))

    def __repr__(self) -> str:
        fields = (f"{name}={_shorten(value)}" for name, value in vars(self).items())
        return f"{type(self).__name__}({', '.join(fields)})"


def _shorten(value: Any) -> str:
    if hasattr(value, "__len__") and len(value) > 500:
        return f"<{type(value).__name__} of {len(value)}>"
    return repr(value)
