"""From a body's bytes to a validated request, or to a refusal that names the cause."""

import codecs
import re
from typing import TypeVar

import msgspec

from isotok.server.errors import RequestError

Request = TypeVar("Request")

_PATH = re.compile(r"`\$\.(.+)`$")
# Takes whole escapes from the left, so that the `u` of `\\ud800` does not start one.
_LONE_SURROGATE = re.compile(
    rb"(?:[^\\]++|\\[^u]|\\ud[89ab]..\\ud[c-f]..|\\u(?!d[89a-f]))*+(\\ud[89a-f][0-9a-f]{2})",
    re.IGNORECASE,
)


def parse(body: bytes, decoder: msgspec.json.Decoder[Request]) -> Request:
    try:
        return decoder.decode(body.removeprefix(codecs.BOM_UTF8))
    except msgspec.ValidationError as error:
        path = _PATH.search(str(error))
        raise RequestError(f"invalid request: {error}", path and path[1]) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise RequestError(_cause(body) or f"the body is not valid JSON: {error}") from None
    except RecursionError:
        raise RequestError("the body's JSON is nested too deeply") from None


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
