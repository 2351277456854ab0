"""The algorithms that turn one piece of text into tokens."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from isotok.engine.models.model import Model
    from isotok.spec import models


def compile_model(spec: models.Model) -> Model:
    """Builds a model's tables. Only the module of its own algorithm is imported."""
    from isotok.spec import models  # which itself imports from this package

    match spec:
        case models.SentencePieceBareBPE():
            from isotok.engine.models.pieces import BareBpe

            return BareBpe(spec)
        case models.SentencePieceWords():
            from isotok.engine.models.pieces import Words

            return Words(spec)
        case models.BPE():
            from isotok.engine.models.bpe.characters import Bpe

            return Bpe(spec)
        case models.Unigram():
            from isotok.engine.models.unigram.viterbi import Unigram

            return Unigram(spec)
        case models.WordPiece():
            from isotok.engine.models.words import WordPiece

            return WordPiece(spec)
        case models.WordLevel():
            from isotok.engine.models.words import WordLevel

            return WordLevel(spec)
