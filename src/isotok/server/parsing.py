"""From a body's bytes to a validated request, or to a refusal that names the cause."""

import codecs
import re
from itertools import accumulate
from typing import TypeVar

import msgspec

from isotok.chat.inputs import MAX_NESTING
from isotok.server.errors import HttpError
from isotok.server.limits import MAX_CONTAINERS, MAX_STRINGS
from isotok.server.protocol import Object

Request = TypeVar("Request")

_OBJECT = msgspec.json.Decoder(Object)
_NOT_MARKS = bytes(byte for byte in range(256) if byte not in b'[]{}"\\')
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # as signed bytes, 1 and -1
_PATH = re.compile(r"`\$\.(.+)`$")
# Takes whole escapes from the left, so that the `u` of `\\ud800` does not start one.
_LONE_SURROGATE = re.compile(
    rb"(?:[^\\]++|\\[^u]|\\ud[89ab]..\\ud[c-f]..|\\u(?!d[89a-f]))*+(\\ud[89a-f][0-9a-f]{2})",
    re.IGNORECASE,
)


def read_object(body: bytes) -> Object:
    _check_structure(body)
    try:
        return _OBJECT.decode(body.removeprefix(codecs.BOM_UTF8))
    except msgspec.ValidationError as error:
        raise _invalid(error) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HttpError(_cause(body) or f"the body is not valid JSON: {error}") from None


def validate(fields: Object, kind: type[Request]) -> Request:
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise _invalid(error) from None


def _invalid(error: msgspec.ValidationError) -> HttpError:
    path = _PATH.search(str(error))
    return HttpError(f"invalid request: {error}", path and path[1])


def _check_structure(body: bytes) -> None:
    """Before parsing, which would already take the memory that these limits save."""
    marks = body.translate(None, _NOT_MARKS)
    if marks.count(b"[") + marks.count(b"{") <= MAX_NESTING and len(marks) <= MAX_STRINGS:
        return
    if b'\\"' in marks:  # with the escapes gone, each quote starts or ends a string
        marks = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_MARKS)
    outside_strings = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    steps = outside_strings.translate(_DEPTH_STEPS, b"\\")
    for count, limit, kind in (
        (steps.count(1), MAX_CONTAINERS, "arrays and objects"),
        (marks.count(b'"') // 2, MAX_STRINGS, "strings"),
    ):
        if count > limit:
            raise HttpError(f"the body has more than the limit of {limit} {kind}", None, 413)
    # In longer ones more is closed than opened, which the parser refuses at that point.
    depths = accumulate(memoryview(steps[: 2 * MAX_CONTAINERS]).cast("b"))
    if max(depths, default=0) > MAX_NESTING:
        raise HttpError(f"the body is nested more deeply than the limit of {MAX_NESTING}")


def _cause(body: bytes) -> str | None:
    """Names the faults that the parser words badly: it calls some lone surrogates a truncation."""
    if not body:
        return "the body is empty: expected a JSON object"
    try:
        body.decode()
    except UnicodeDecodeError as error:
        is_surrogate = re.match(rb"\xed[\xa0-\xbf]", body[error.start : error.start + 2])
        reason = "a surrogate" if is_surrogate else error.reason
        return f"the body is not UTF-8: {reason} at byte {error.start}"
    if found := _LONE_SURROGATE.match(body):
        return f"the body has a lone surrogate, {found[1].decode()}, at byte {found.start(1)}"
    return None
