"""The algorithms that turn one piece of text into tokens."""

from __future__ import annotations

from typing import TYPE_CHECKING

from isotok.spec import models

if TYPE_CHECKING:
    from isotok.engine.models.model import Model


def compile_model(spec: models.Model) -> Model:
    """Builds a model's tables. Only the module of its own algorithm is imported."""
    match spec:
        case models.SentencePieceBareBPE():
            from isotok.engine.models.pieces import BareBpe

            return BareBpe(spec)
        case models.SentencePieceWords():
            from isotok.engine.models.pieces import MarkedWords

            return MarkedWords(spec)
        case models.BPE() if spec.merges.ranked_count:
            from isotok.engine.models.bpe.deferred import ranked_model

            return ranked_model(spec)
        case models.BPE():
            from isotok.engine.models.bpe.characters import Bpe

            return Bpe(spec)
        case models.Unigram():
            from isotok.engine.models.unigram.viterbi import Unigram

            return Unigram(spec)
        case models.WordPiece():
            from isotok.engine.models.wordpiece import WordPiece

            return WordPiece(spec)
        case models.WordLevel():
            from isotok.engine.models.wordlevel import WordLevel

            return WordLevel(spec)


def for_raw_bytes(model: Model) -> Model | None:
    """A model that gives for some bytes what this one gives for ByteLevel's stand-ins for them."""
    if (own := getattr(model, "for_raw_bytes", None)) is not None:  # one that is not built yet
        deferred: Model | None = own()
        return deferred
    from isotok.engine.models.bpe.byte_level import for_raw_bytes

    return for_raw_bytes(model)
