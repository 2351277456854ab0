"""Reads the options of calls: numbers, flags, and the keywords for truncation and padding."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.libc.stdint import int64_t, uint64_t

from isotok.arguments import choice, flag, text, unsigned
from isotok.spec import Padding, Truncation

DIRECTIONS = {"left": "Left", "right": "Right"}
STRATEGIES = {
    "longest_first": "LongestFirst",
    "only_first": "OnlyFirst",
    "only_second": "OnlySecond",
}
KEYWORDS = {name: keyword for keyword, name in (DIRECTIONS | STRATEGIES).items()}


def whole_number(name: str, value: Any, bits: cython.int = 64) -> uint64_t:
    """`unsigned`, without a Python call for a plain int."""
    overflow: cython.int = 0
    if type(value) is int:
        number: int64_t = PyLong_AsLongLongAndOverflow(value, cython.address(overflow))
        if 0 <= number <= 0xFFFFFFFF:
            return number
    return unsigned(name, value, bits)


def is_on(name: str, value: Any) -> bool:
    """`flag`, without a Python call for a plain bool."""
    return value is True or (value is not False and flag(name, value))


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
    pad_id: Any = None,
    pad_type_id: Any = 0,
    pad_token: Any = None,
    length: Any = None,
    pad_to_multiple_of: Any = None,
) -> Padding:
    return Padding(
        None if length is None else unsigned("length", length),
        choice("direction", direction, DIRECTIONS),
        None if pad_to_multiple_of is None else unsigned("pad_to_multiple_of", pad_to_multiple_of),
        0 if pad_id is None else unsigned("pad_id", pad_id, 32),
        unsigned("pad_type_id", pad_type_id, 32),
        "[PAD]" if pad_token is None else text("pad_token", pad_token),
    )


def check_truncation(truncation: Truncation, special_tokens: Any) -> Truncation:
    room = truncation.max_length - special_tokens
    if 0 <= room < truncation.stride:
        raise ValueError(
            f"`stride` ({truncation.stride}) is more than the {room} tokens that `max_length`"
            f" ({truncation.max_length}) leaves after {special_tokens} special tokens"
        )
    return truncation


def truncation_keywords(truncation: Truncation | None) -> dict[str, Any] | None:
    if truncation is None:
        return None
    return {
        "max_length": truncation.max_length,
        "stride": truncation.stride,
        "strategy": KEYWORDS[truncation.strategy],
        "direction": KEYWORDS[truncation.direction],
    }


def padding_keywords(padding: Padding | None) -> dict[str, Any] | None:
    if padding is None:
        return None
    return {
        "length": padding.strategy,
        "pad_to_multiple_of": padding.pad_to_multiple_of,
        "pad_id": padding.pad_id,
        "pad_token": padding.pad_token,
        "pad_type_id": padding.pad_type_id,
        "direction": KEYWORDS[padding.direction],
    }


def call_truncation(option: Any, special_tokens: Any) -> Truncation | None:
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
