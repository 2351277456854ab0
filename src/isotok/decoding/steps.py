"""The decoders' rules, each from a list of token strings to another."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.isotok.native.alphabet import byte_for

from isotok import arguments

CLEAN_UPS = cython.declare(
    tuple[tuple[str, str], ...],
    (
        *((f" {text}", text) for text in ".?!,"),
        (" ' ", "'"),
        (" n't", "n't"),
        (" 'm", "'m"),
        (" do not", " don't"),
        *((f" {text}", text) for text in ("'s", "'ve", "'re")),
    ),
)
# The reference's number parser takes a plus sign in place of the first digit.
HEX_DIGITS = "0123456789abcdefABCDEF"
FALLBACK_BYTES = {f"<0x{a}{b}>": int(a + b, 16) for a in "+" + HEX_DIGITS for b in HEX_DIGITS}


def clean_up(text: str) -> str:
    if text.find(" ", 1) < 0 and (len(text) < 2 or text[1] not in ".?!,'n"):
        return text  # every rule needs one of these after a space, or a second space
    for old, new in CLEAN_UPS:
        text = text.replace(old, new)
    return text


def fallback_byte(token: str) -> cython.int:
    """The byte that a token such as `<0x41>` stands for, or -1."""
    return FALLBACK_BYTES.get(token, -1) if len(token) == 6 and token[0] == "<" else -1


def byte_level_bytes(token: str) -> bytes:
    """A token with any character outside the byte-level alphabet stands for its own UTF-8."""
    result = PyBytes_FromStringAndSize(cython.NULL, len(token))
    target = cython.cast(cython.p_uchar, result)
    for character in token:
        byte: cython.int = byte_for(ord(character))
        if byte < 0:
            return token.encode()
        target[0] = byte
        target += 1
    return result


def spell_run(run: bytearray) -> list[str]:
    try:
        return [run.decode()] if run else []
    except UnicodeDecodeError:
        return ["\ufffd"] * len(run)


def plain_strings(tokens: Any) -> list[str]:
    if isinstance(tokens, str):
        raise TypeError("tokens must be a sequence of str, not one str")
    return [token if type(token) is str else arguments.text("token", token) for token in tokens]


def run_steps(steps: Iterable[DecoderStep], tokens: list[str]) -> str:
    step: DecoderStep
    for step in steps:
        tokens = step.run(tokens)
    return "".join(tokens)


def run_on_text(steps: Any, text: str) -> str:
    """`run_steps` for one token, without lists as far as possible."""
    i: cython.Py_ssize_t
    for i, step in enumerate(steps):
        if not isinstance(step, TokenStep):
            return run_steps(steps[i:], [text])
        text = cython.cast(TokenStep, step).rewrite(text, True, True)
    return text


class DecoderStep:
    def __init__(self, *needles: str) -> None:
        """`needles` are the strings that the step looks for; "" stands for any string."""
        self.needles = needles

    def run(self, tokens: list[str]) -> list[str]:
        raise NotImplementedError


class TokenStep(DecoderStep):
    """Rewrites each token alone, knowing only whether it is the first or the last."""

    def rewrite(self, token: str, first: cython.bint, last: cython.bint) -> str:
        raise NotImplementedError

    def run(self, tokens: list[str]) -> list[str]:
        count: cython.Py_ssize_t = len(tokens)
        return [self.rewrite(tokens[i], i == 0, i == count - 1) for i in range(count)]


class ReplaceText(TokenStep):
    def __init__(self, old: str, new: str) -> None:
        super().__init__(old)
        self.old = old
        self.new = new

    def rewrite(self, token: str, first: cython.bint, last: cython.bint) -> str:
        return token.replace(self.old, self.new) if token else token


class ReplaceRegex(TokenStep):
    def __init__(self, normalize: Callable[[str], str]) -> None:
        super().__init__("")
        self.normalize = normalize

    def rewrite(self, token: str, first: cython.bint, last: cython.bint) -> str:
        return self.normalize(token)


class Strip(TokenStep):
    def __init__(self, content: str, start: int, stop: int) -> None:
        super().__init__("" if stop else content)
        self.content = content
        self.start = min(start, sys.maxsize)
        self.stop = min(stop, sys.maxsize)

    def rewrite(self, token: str, first: cython.bint, last: cython.bint) -> str:
        size: cython.Py_ssize_t = len(token)
        left: cython.Py_ssize_t = 0
        right: cython.Py_ssize_t = 0
        while left < min(self.start, size) and token[left] == self.content[0]:
            left += 1
        while right < min(self.stop, size) and token[size - 1 - right] == self.content[0]:
            right += 1
        if left + right > size or right == size < self.stop:  # the reference panics here
            raise ValueError(f"the Strip decoder would remove more than all of {token!r}")
        return token[left : size - right]


class Metaspace(TokenStep):
    def __init__(self, marker: str, first_space: str) -> None:
        super().__init__(marker)
        self.marker = marker
        self.first_space = first_space

    def rewrite(self, token: str, first: cython.bint, last: cython.bint) -> str:
        return token.replace(self.marker, self.first_space if first else " ")


class WordPiece(TokenStep):
    """With no prefix, it puts a space between all tokens."""

    def __init__(self, prefix: str | None, cleanup: bool) -> None:
        super().__init__(prefix or " ")
        self.prefix = prefix
        self.cleanup = cleanup

    def rewrite(self, token: str, first: cython.bint, last: cython.bint) -> str:
        if not first:
            continues = self.prefix is not None and token.startswith(self.prefix)
            token = token[len(self.prefix or "") :] if continues else " " + token
        return clean_up(token) if self.cleanup else token


class WordEnds(TokenStep):
    """The BPEDecoder."""

    def __init__(self, suffix: str) -> None:
        super().__init__(suffix)
        self.suffix = suffix

    def rewrite(self, token: str, first: cython.bint, last: cython.bint) -> str:
        return token.replace(self.suffix, "" if last else " ")


class Ctc(DecoderStep):
    def __init__(self, pad: str, delimiter: str, cleanup: bool) -> None:
        super().__init__(pad, delimiter)
        self.pad = pad
        self.delimiter = delimiter
        self.cleanup = cleanup

    def run(self, tokens: list[str]) -> list[str]:
        result = []
        previous = None
        token: str
        for token in tokens:
            if token != previous:
                previous = token
                token = token.replace(self.pad, "")
                if self.cleanup:
                    token = clean_up(token).replace(self.delimiter, " ")
                if token:
                    result.append(token)
        return result


class Fuse(DecoderStep):
    def run(self, tokens: list[str]) -> list[str]:
        return ["".join(tokens)]


class ByteLevel(DecoderStep):
    def run(self, tokens: list[str]) -> list[str]:
        return [b"".join([byte_level_bytes(token) for token in tokens]).decode(errors="replace")]


class ByteFallback(DecoderStep):
    def run(self, tokens: list[str]) -> list[str]:
        result: list[str] = []
        run = bytearray()
        for token in tokens:
            byte = fallback_byte(token)
            if byte >= 0:
                run.append(byte)
                continue
            if run:
                result += spell_run(run)
                run.clear()
            result.append(token)
        return result + spell_run(run)
