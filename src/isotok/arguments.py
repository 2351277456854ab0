"""Checks the arguments of public calls. `name` is the argument's, for the error."""

from __future__ import annotations

import operator
from typing import Any


def unsigned(name: str, value: Any, bits: int = 64) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, not {type(value).__name__}") from None
    if number >> bits:
        raise OverflowError(f"`{name}` must be from 0 to 2**{bits} - 1, not {number}")
    return number


def text(name: str, value: Any) -> str:
    """Returns a plain str that has a UTF-8 form."""
    if not isinstance(value, str):
        raise TypeError(f"`{name}` must be a str, not {type(value).__name__}")
    value.encode()  # raises a ValueError that names a lone surrogate and its position
    return str.__str__(value)


def flag(name: str, value: Any) -> bool:
    if type(value).__name__ not in ("bool", "bool_"):  # NumPy's too
        raise TypeError(f"`{name}` must be a bool, not {type(value).__name__}")
    return bool(value)


def choice(name: str, value: Any, choices: dict[str, str]) -> Any:
    if text(name, value) not in choices:
        raise ValueError(f"Unknown `{name}`: `{value}`. Use one of {', '.join(choices)}")
    return choices[value]


def warn_of_unknown(options: dict[str, Any]) -> None:
    """The reference ignores unknown keywords, and callers rely on that."""
    if options:
        import warnings

        warnings.warn(f"Ignored unknown options: {', '.join(options)}", stacklevel=2)
