"""Writes Thrift's compact protocol, as far as Parquet's headers and footers use it."""

from typing import Any

_I32, _I64, _BINARY, _LIST, _STRUCT = 5, 6, 8, 9, 12
# A list's length, or the step to the next field's number, shares a byte with a type up to here.
_NIBBLE = 15


class Long(int):
    """An i64. A plain int is an i32."""


def struct(fields: dict[int, Any]) -> bytes:
    """Takes values by their rising field numbers: ints, strings, lists, dicts, or None for none."""
    parts: list[bytes] = []
    previous = 0
    for number, value in fields.items():
        if value is not None:
            parts += bytes([(number - previous) << 4 | _TYPES[type(value)]]), _encoded(value)
            previous = number
    return b"".join([*parts, b"\0"])


def varint(number: int) -> bytes:
    data = bytearray()
    while number > 0x7F:
        data.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*data, number])


def _encoded(value: Any) -> bytes:
    if isinstance(value, int):
        return varint(2 * value)  # the zigzag form of a number that is not negative
    if isinstance(value, str):
        return varint(len(value.encode())) + value.encode()
    if isinstance(value, dict):
        return struct(value)
    kind = _TYPES[type(value[0])] if value else _STRUCT
    header = bytes([min(len(value), _NIBBLE) << 4 | kind])
    length = varint(len(value)) if len(value) >= _NIBBLE else b""
    return b"".join([header, length, *map(_encoded, value)])


_TYPES = {int: _I32, Long: _I64, str: _BINARY, list: _LIST, dict: _STRUCT}
