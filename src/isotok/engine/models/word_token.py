"""The result of `model.tokenize`."""

from __future__ import annotations

from typing import Any

from cython.cimports.libc.stdint import uint32_t

from isotok import pickles
from isotok.arguments import text, unsigned


class Token:
    """Its offsets count bytes."""

    def __cinit__(self, id: Any = 0, value: Any = "", offsets: Any = None) -> None:
        """The pickles of isotok 0.1 make one without `__init__`."""
        self.value = value
        if offsets is not None:
            Token.__init__(self, id, value, offsets)

    def __init__(self, id: Any, value: Any, offsets: Any) -> None:
        start, end = offsets
        self.id = unsigned("id", id, 32)
        self.value = text("value", value)
        self.start, self.end = unsigned("offsets", start), unsigned("offsets", end)

    @property
    def offsets(self) -> tuple[int, int]:
        return self.start, self.end

    def as_tuple(self) -> tuple[int, str, tuple[int, int]]:
        return self.id, self.value, self.offsets

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Token) and self.as_tuple() == other.as_tuple()

    def __hash__(self) -> int:
        return hash(self.as_tuple())

    def __repr__(self) -> str:
        return f"Token(id={self.id}, value={self.value!r}, offsets={self.offsets})"

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(Token, *self.as_tuple())

    @staticmethod
    def _restore(*fields: Any) -> Token:
        return Token(*fields)


def new_token(id: uint32_t, value: Any, start: uint32_t, end: uint32_t) -> Token:
    """Without the checks of the constructor."""
    token: Token = Token.__new__(Token)
    token.id, token.value, token.start, token.end = id, value, start, end
    return token
