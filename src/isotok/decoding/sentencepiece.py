"""How the `sentencepiece` library decodes.

It differs from the reference's usual chain at the edges: only the faulty bytes of a run become
U+FFFD, a space that is spelled as a byte is never the dummy prefix, and the unknown piece has a
text of its own.
"""

from itertools import groupby

from isotok.decoding.steps import (
    FALLBACK_BYTES,
    ByteFallback,
    DecoderStep,
    ReplaceRegex,
    ReplaceText,
)
from isotok.spec import decoders, normalizers

# Python's `surrogateescape` writes each faulty byte as one of these.
_FAULTY_BYTES = dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd")


def sentencepiece_steps(decoder: decoders.SentencePiece) -> tuple[DecoderStep, ...]:
    return (
        ReplaceText("▁", " "),
        ReplaceText(decoder.unk_piece, decoder.unk_surface),
        _SpellBytes(decoder) if decoder.byte_fallback else _TrimStart(decoder),
        _Join(),
    )


def denormalizing_step(decoder: decoders.Denormalize) -> DecoderStep:
    from isotok.engine.steps.stages import Stages

    rules = normalizers.SentencePieceRules(decoder.precompiled_charsmap, ())
    return ReplaceRegex(Stages(normalizer=rules).normalize)


class _TrimStart(DecoderStep):
    def __init__(self, decoder: decoders.SentencePiece) -> None:
        super().__init__(" ")
        self.decoder = decoder

    def run(self, tokens: list[str]) -> list[str]:
        decoder = self.decoder
        if not (decoder.add_dummy_prefix or decoder.remove_extra_whitespaces):
            return tokens
        for index, token in enumerate(tokens):
            rest = token if token == decoder.unk_surface else token.removeprefix(" ")
            if rest or (token and not decoder.remove_extra_whitespaces):
                return [rest, *tokens[index + 1 :]]
        return []


class _SpellBytes(ByteFallback):
    """Being a ByteFallback tells the table of token bytes to read `<0x41>` as one byte."""

    def __init__(self, decoder: decoders.SentencePiece) -> None:
        super().__init__()
        self.trim = _TrimStart(decoder)

    def run(self, tokens: list[str]) -> list[str]:
        texts: list[str] = []
        for are_bytes, run in groupby(self.trim.run(tokens), FALLBACK_BYTES.__contains__):
            if are_bytes:
                spelled = bytes(map(FALLBACK_BYTES.__getitem__, run))
                texts.append(spelled.decode(errors="surrogateescape").translate(_FAULTY_BYTES))
            else:
                texts += run
        return texts


class _Join(DecoderStep):
    """Not a Fuse, which would let the table join the tokens by the reference's rules."""

    def run(self, tokens: list[str]) -> list[str]:
        return ["".join(tokens)]
