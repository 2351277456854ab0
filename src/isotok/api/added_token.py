# cython: annotation_typing=False
"""The public, mutable form of an added token."""

from __future__ import annotations

from typing import Any

from isotok import pickles, spec
from isotok.arguments import flag, text, warn_of_unknown

_new = object.__new__
_FIELDS = spec.AddedToken.__match_args__
# The fields of a token that is given as a string. They need no check for each token.
_PLAIN = {on: vars(spec.AddedToken("", normalized=not on, special=on)) for on in (False, True)}


def _field(name: str) -> Any:
    def read(token: Any) -> Any:
        return token._values[name]

    def assign(token: Any, value: Any) -> None:
        token._values = token._values | {name: value}

    return property(read, assign)


class AddedToken:
    """A string that is matched whole, before the model sees the text.

    `normalized` is true by default for an ordinary token and false for a special one.
    """

    content = _field("content")
    single_word = _field("single_word")
    lstrip = _field("lstrip")
    rstrip = _field("rstrip")
    special = _field("special")

    # It may be a record's own, so a change replaces it.
    _values: dict[str, Any] = _PLAIN[False]

    def __init__(
        self,
        content: str | None = None,
        single_word: bool = False,
        lstrip: bool = False,
        rstrip: bool = False,
        normalized: bool | None = None,
        special: bool = False,
        **unknown: Any,
    ) -> None:
        warn_of_unknown(unknown)
        self._values = {
            "content": text("content", "" if content is None else content),
            "single_word": flag("single_word", single_word),
            "lstrip": flag("lstrip", lstrip),
            "rstrip": flag("rstrip", rstrip),
            "normalized": None if normalized is None else flag("normalized", normalized),
            "special": flag("special", special),
        }

    @property
    def normalized(self) -> bool:
        given = self._values["normalized"]
        return not self.special if given is None else bool(given)

    def __getstate__(self) -> dict[str, Any]:
        return _fields(self)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        self._values = self._values | fields

    def __reduce__(self) -> tuple[Any, ...]:
        return *pickles.reduced(type(self)), self.__getstate__()

    @classmethod
    def _restore(cls) -> AddedToken:
        return cls.__new__(cls)

    def __str__(self) -> str:
        return str(self.content)

    def __repr__(self) -> str:
        return (
            f'AddedToken("{self.content}", rstrip={self.rstrip}, lstrip={self.lstrip},'
            f" single_word={self.single_word}, normalized={self.normalized},"
            f" special={self.special})"
        )

    def __eq__(self, other: object) -> bool:
        return _fields(self) == _fields(other) if _is_token(other) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.content)


def _is_token(value: object) -> bool:
    """Also true for the reference's class."""
    return any(kind.__name__ == "AddedToken" for kind in type(value).__mro__)


def _fields(token: object) -> dict[str, Any]:
    return {name: getattr(token, name) for name in _FIELDS}


def from_record(record: spec.AddedToken) -> AddedToken:
    token = _new(AddedToken)
    token._values = record.__dict__
    return token


def to_records(tokens: Any, special: bool) -> list[spec.AddedToken]:
    """As in the reference, `special` also marks the caller's own objects."""
    if isinstance(tokens, str):
        raise TypeError("Input must be a List[Union[str, AddedToken]], not one str")
    records = []
    for token in tokens:
        if isinstance(token, str):
            fields = _PLAIN[special].copy()
            is_plain = type(token) is str and token.isascii()
            fields["content"] = token if is_plain else text("content", token)
            record = object.__new__(spec.AddedToken)
            object.__setattr__(record, "__dict__", fields)
        elif not _is_token(token):
            raise TypeError("Input must be a List[Union[str, AddedToken]]")
        elif isinstance(token, spec.AddedToken):
            record = token.replace(special=True) if special else token
        else:
            if special:
                token.special = True
            record = spec.AddedToken(*[getattr(token, name) for name in _FIELDS])
        records.append(record)
    return records
