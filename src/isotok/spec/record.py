"""Immutable records, declared by annotations.

`dataclasses` would do, but importing it takes longer than loading a small tokenizer.
"""

from typing import Any, ClassVar, NoReturn, Self, dataclass_transform


@dataclass_transform(frozen_default=True)
class Record:
    """An immutable value whose fields are the annotations of its class."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        own = tuple(name for name in cls.__annotations__ if not name.startswith("_"))
        cls.__match_args__ += own  # type: ignore[misc]
        cls._defaults = cls._defaults | {name: vars(cls)[name] for name in own if name in vars(cls)}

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
