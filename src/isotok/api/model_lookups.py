# cython: binding=False, infer_types=True
"""What a model alone makes of a word or a token, as in `tokenizer.model.tokenize`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cython.cimports.isotok.engine.models.model import Model
from cython.cimports.isotok.native.ids import NO_TOKEN

from isotok.arguments import text, unsigned

if TYPE_CHECKING:
    from isotok.engine.models.word_token import Token


class ModelLookups:
    """The methods of `models.Model` that are called for each word or token."""

    def __cinit__(self) -> None:
        self._compiled: Model | None = None

    def _compile(self) -> Model:
        raise NotImplementedError

    def compiled(self) -> Model:
        model = self._compiled
        return self._compile() if model is None else model

    def tokenize(self, sequence: Any) -> list[Token]:
        word = sequence if type(sequence) is str else text("sequence", sequence)
        return self.compiled().tokenize(word)

    def token_to_id(self, token: Any) -> Any:
        found = self.compiled().find(token if type(token) is str else text("token", token))
        return None if found == NO_TOKEN else found

    def id_to_token(self, id: Any) -> Any:
        return self.compiled().id_to_token(unsigned("id", id, 32))
