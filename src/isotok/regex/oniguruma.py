"""Oniguruma itself, for the patterns that no automaton matches exactly."""

from functools import cache
from typing import Any

MISMATCH = -1
REQUIREMENT = "onigurumacffi==1.4.1"


@cache
def _binding() -> tuple[Any, Any]:
    try:
        from _onigurumacffi import ffi, lib
    except ImportError as error:
        raise ValueError(
            "this pattern is malformed, or is one of the few that need Oniguruma, which is not"
            f" installed ({error}). `pip install {REQUIREMENT}` adds it; where that has no wheel,"
            " install Oniguruma's headers first (Debian: libonig-dev)"
        ) from None
    lib.onigcffi_initialize()
    return ffi, lib


class Program:
    """A pattern compiled as the reference does it: UTF-8, Oniguruma's own syntax, no options.

    Raises ValueError with Oniguruma's message if the pattern is malformed, and with the way to
    install Oniguruma if that is missing.

    The attributes are addresses for compiled code, which needs no GIL to call them. `regex` lives
    as long as this object, and threads may share it if each has its own region.

        regex        regex_t *
        region_new   OnigRegion *(*)(void)                   NULL when out of memory
        region_free  void (*)(OnigRegion *)
        search       int (*)(regex_t *, const unsigned char *text, size_t length, size_t start,
                             OnigRegion *, unsigned int options)

        typedef struct { int allocated; int num_regs; int *beg; int *end; ... } OnigRegion;

    `search` takes valid UTF-8 of less than 2 GiB, and 0 for the options. It finds the first match
    at or after `start`, with all of `text` in view of anchors and lookbehind. The match is the
    bytes from `beg[0]` to `end[0]`, and the result is then at least 0. MISMATCH (-1) means no
    match. Anything lower is an error for `error_message`, on which the reference panics: -17 after
    10 million retries at one position, -5 when out of memory.

    Check a match before using it: with `\\K` in a lookbehind it can begin before `start`, and a few
    classes, such as `[[^[:^ascii:]]]`, can end it inside a character.
    """

    def __init__(self, pattern: str) -> None:
        ffi, lib = _binding()
        source = pattern.encode()
        compiled = ffi.new("regex_t *[1]")
        details = ffi.new("OnigErrorInfo[1]")
        code = lib.onigcffi_new(compiled, source, len(source), details)
        if code < 0:
            raise ValueError(_message(code, details))
        self._owner = ffi.gc(compiled[0], lib.onig_free)
        self.regex = _address(self._owner)
        self.search = _address(ffi.addressof(lib, "onigcffi_search"))
        self.region_new = _address(ffi.addressof(lib, "onig_region_new"))
        self.region_free = _address(ffi.addressof(lib, "onigcffi_region_free"))


def error_message(code: int) -> str:
    """Oniguruma's words for an error that `search` returned."""
    ffi, _ = _binding()
    return _message(code, ffi.new("OnigErrorInfo[1]"))


def escape(text: str) -> str:
    """A pattern that matches `text`, for literals too large for `literal_dfa`."""
    return "".join("\\" + char if char in "\\.+*?()|[]{}^$" else char for char in text)


def _message(code: int, details: object) -> str:
    ffi, lib = _binding()
    buffer = ffi.new("OnigUChar[ONIG_MAX_ERROR_MESSAGE_LEN]")
    length = lib.onig_error_code_to_str(buffer, code, details)
    return bytes(buffer[0:length]).decode(errors="replace")


def _address(pointer: object) -> int:
    ffi, _ = _binding()
    return int(ffi.cast("uintptr_t", pointer))
