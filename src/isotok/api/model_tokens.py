"""What a model alone makes of a word: `tokenizer.model.tokenize`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from isotok import pickles
from isotok.arguments import text, unsigned

if TYPE_CHECKING:
    from isotok.engine.models.model import Model


class Token:
    """Its offsets count bytes."""

    def __cinit__(self, id: Any = 0, value: Any = "", offsets: Any = (0, 0)) -> None:
        """The pickles of isotok 0.1 make one without `__init__`."""
        self.id, self.value, self.offsets = id, value, offsets

    def __init__(self, id: Any, value: Any, offsets: Any) -> None:
        start, end = offsets
        self.id = unsigned("id", id, 32)
        self.value = text("value", value)
        self.offsets = unsigned("offsets", start), unsigned("offsets", end)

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


class ModelLookups:
    """The methods of `models.Model` that are called for each word or token."""

    def __cinit__(self) -> None:
        self._compiled: Model | None = None

    def _compile(self) -> Model:
        raise NotImplementedError

    def compiled(self) -> Any:
        model = self._compiled
        return self._compile() if model is None else model

    def tokenize(self, sequence: Any) -> list[Token]:
        word = sequence if type(sequence) is str else text("sequence", sequence)
        tokens = []
        fields: Any
        for fields in self.compiled().tokenize(word):
            token: Token = Token.__new__(Token)
            token.id, token.value, token.offsets = fields
            tokens.append(token)
        return tokens

    def token_to_id(self, token: Any) -> Any:
        return self.compiled().token_to_id(token if type(token) is str else text("token", token))

    def id_to_token(self, id: Any) -> Any:
        return self.compiled().id_to_token(unsigned("id", id, 32))
