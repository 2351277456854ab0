"""Checks that the code of transformers which the patch restates is code that it was tested with.

A method's fingerprint is that of its source without comments, docstrings and spacing. After a new
release, `python -m isotok.integrations.expectations` prints those that are not listed. Read their
changes, and list them once the tests of the patch pass with them.
"""

import inspect
import re
import sys
import zlib
from functools import cache
from types import CodeType
from typing import Any

_ENCODING = (
    "_encode_plus",
    "_get_padding_truncation_strategies",
    "set_truncation_and_padding",
    "_convert_encoding",
    "_eventual_warn_about_too_long_sequence",
    "_switch_to_input_mode",
    "BatchEncoding.__init__",
)
# For each method that the patch replaces, the methods whose work it does in its own way.
RESTATED: dict[str, tuple[str, ...]] = {
    "__call__": ("__call__", *_ENCODING),
    "encode": ("encode", *_ENCODING),
    "tokenize": ("tokenize", *_ENCODING),
    "convert_ids_to_tokens": ("convert_ids_to_tokens",),
    "convert_tokens_to_ids": ("convert_tokens_to_ids", "_convert_token_to_id_with_added_voc"),
    "convert_tokens_to_string": ("convert_tokens_to_string",),
    "decode": ("decode",),
    "batch_decode": ("batch_decode", "decode"),
    "convert_to_native_format": ("convert_to_native_format",),
}
# From transformers 5.18.0 to 5.27.1.
TESTED = {
    "BatchEncoding.__init__": "e8201589",
    "__call__": "b213ccdf",
    "_convert_encoding": "76a98193",
    "_convert_token_to_id_with_added_voc": "d9851abd",
    "_encode_plus": "63c60243 6c406a3c",
    "_eventual_warn_about_too_long_sequence": "0800fc38",
    "_get_padding_truncation_strategies": "208df4d5",
    "_switch_to_input_mode": "absent",
    "batch_decode": "3fc32994 e994a57b",
    "convert_ids_to_tokens": "60701b92",
    "convert_to_native_format": "bd426432 f082a9e0",
    "convert_tokens_to_ids": "521a2b48",
    "convert_tokens_to_string": "7fecea3f",
    "decode": "6bf8b61f",
    "encode": "e6378dcb",
    "set_truncation_and_padding": "65a94d41",
    "tokenize": "de1e17fa",
}

_NOT_CODE = re.compile(r'(?s)r?""".*?"""|# [^\n]*|\s+')


def fingerprint(base: type, path: str) -> str:
    owner, _, name = path.rpartition(".")
    holder = getattr(sys.modules[base.__module__], owner, None) if owner else base
    if (method := getattr(holder, name, None)) is None:
        return "absent"
    try:
        # Through its code, so that another library's wrapper does not pass for the method.
        return _fingerprint_of(getattr(method, "__func__", method).__code__)
    except (AttributeError, OSError):
        return "unreadable"


@cache
def _fingerprint_of(code: CodeType) -> str:
    source = inspect.getsource(code)
    return f"{zlib.crc32(_NOT_CODE.sub('', source).encode()):08x}"


def unknown_methods(base: type) -> dict[str, str]:
    paths = {path for restated in RESTATED.values() for path in restated}
    found = {path: fingerprint(base, path) for path in sorted(paths)}
    return {path: mark for path, mark in found.items() if mark not in TESTED[path].split()}


def has_parameters(function: Any, *names: str) -> bool:
    """Whether its first parameters are these."""
    return callable(function) and [*inspect.signature(function).parameters][: len(names)] == [
        *names
    ]


def bytecode_names_attributes() -> bool:
    """`Rebuild` looks in a method's `co_names` to see whether it sets the post-processor."""

    def probe(tokenizer: Any) -> None:
        tokenizer.backend.post_processor = None

    return "post_processor" in getattr(probe.__code__, "co_names", ())


if __name__ == "__main__":
    from transformers import TokenizersBackend

    for path, mark in unknown_methods(TokenizersBackend).items():
        print(path, mark)
