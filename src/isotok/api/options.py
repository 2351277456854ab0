"""Checks the arguments of the public calls, and turns keywords into settings and back."""

from __future__ import annotations

import operator
from typing import Any

from isotok.spec import Padding, Truncation

DIRECTIONS = {"left": "Left", "right": "Right"}
STRATEGIES = {
    "longest_first": "LongestFirst",
    "only_first": "OnlyFirst",
    "only_second": "OnlySecond",
}
KEYWORDS = {name: keyword for keyword, name in (DIRECTIONS | STRATEGIES).items()}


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


def make_truncation(
    max_length: Any, stride: Any = 0, strategy: Any = "longest_first", direction: Any = "right"
) -> Truncation:
    return Truncation(
        choice("direction", direction, DIRECTIONS),
        unsigned("max_length", max_length),
        choice("strategy", strategy, STRATEGIES),
        unsigned("stride", stride),
    )


def make_padding(
    direction: Any = "right",
    pad_id: Any = 0,
    pad_type_id: Any = 0,
    pad_token: Any = "[PAD]",
    length: Any = None,
    pad_to_multiple_of: Any = None,
) -> Padding:
    return Padding(
        None if length is None else unsigned("length", length),
        choice("direction", direction, DIRECTIONS),
        None if pad_to_multiple_of is None else unsigned("pad_to_multiple_of", pad_to_multiple_of),
        unsigned("pad_id", pad_id, 32),
        unsigned("pad_type_id", pad_type_id, 32),
        text("pad_token", pad_token),
    )


def check_truncation(truncation: Truncation, special_tokens: int) -> Truncation:
    room = truncation.max_length - special_tokens
    if 0 <= room < truncation.stride:
        raise ValueError(
            f"`stride` ({truncation.stride}) is more than the {room} tokens that `max_length`"
            f" ({truncation.max_length}) leaves after {special_tokens} special tokens"
        )
    return truncation


def truncation_keywords(truncation: Truncation) -> dict[str, Any]:
    return {
        "max_length": truncation.max_length,
        "stride": truncation.stride,
        "strategy": KEYWORDS[truncation.strategy],
        "direction": KEYWORDS[truncation.direction],
    }


def padding_keywords(padding: Padding) -> dict[str, Any]:
    return {
        "length": padding.strategy,
        "pad_to_multiple_of": padding.pad_to_multiple_of,
        "pad_id": padding.pad_id,
        "pad_token": padding.pad_token,
        "pad_type_id": padding.pad_type_id,
        "direction": KEYWORDS[padding.direction],
    }


def call_truncation(option: Any, special_tokens: int) -> Truncation | None:
    """Reads the `truncation=` of one call."""
    if option is False:
        return None
    if option is True or not (isinstance(option, dict) or hasattr(option, "__index__")):
        raise TypeError("`truncation` must be a length, a dict like Tokenizer.truncation, or False")
    truncation = make_truncation(**option) if isinstance(option, dict) else make_truncation(option)
    return check_truncation(truncation, special_tokens)


def call_padding(option: Any) -> Padding | None:
    """Reads the `padding=` of one call."""
    if option is False:
        return None
    if not isinstance(option, dict):
        raise TypeError("`padding` must be a dict like Tokenizer.padding, or False")
    return make_padding(**option)
