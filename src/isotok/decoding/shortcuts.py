"""Works out how much of a chain of steps a table of each id's bytes can stand for.

    head            joint                         rest
    token by token  ByteLevel, ByteFallback,      on the whole text, if the joint
                    Fuse or nothing               fuses the tokens into one

The head sees one token at a time, so its results can be stored. What it makes of the first and
the last token may differ, and is worked out when it is needed.
"""

from itertools import takewhile

from isotok.decoding.chain import compile_chain
from isotok.decoding.steps import (
    ByteFallback,
    ByteLevel,
    Ctc,
    DecoderStep,
    Fuse,
    Metaspace,
    ReplaceText,
    Strip,
    TokenStep,
    WordEnds,
    WordPiece,
)
from isotok.spec import Decoder, decoders


def is_storable(step: DecoderStep) -> bool:
    """Stripping from the end can fail, which must not happen for ids that nobody decodes."""
    return isinstance(step, TokenStep) and not (isinstance(step, Strip) and step.stop)


def replaces_character(step: DecoderStep) -> bool:
    """Such a step gives the same text before and after any joining of tokens."""
    return isinstance(step, ReplaceText) and len(step.old) == 1


def keeps_broken_end(step: DecoderStep) -> bool:
    """A step that looks for no U+FFFD leaves a final one in place."""
    return all(needle and "\ufffd" not in needle for needle in step.needles)


class Shortcuts:
    def __init__(self, decoder: Decoder | None) -> None:
        self.steps = steps = compile_chain(decoder)
        self.head = tuple(takewhile(is_storable, steps))
        self.first_differs = any(isinstance(step, Metaspace | WordPiece) for step in self.head)
        self.last_differs = any(isinstance(step, WordEnds) for step in self.head)
        self.drops_repeats = bool(steps) and isinstance(steps[0], Ctc)

        rest = steps[len(self.head) :]
        self.byte_level = bool(rest) and isinstance(rest[0], ByteLevel)
        self.byte_fallback = bool(rest) and isinstance(rest[0], ByteFallback)
        has_bytes = self.byte_level or self.byte_fallback
        rest = rest[has_bytes:]
        replacements = tuple(takewhile(replaces_character, rest))
        others = rest[len(replacements) :]
        fuses = bool(others) and isinstance(others[0], Fuse)

        # Whether decoding is: join the stored pieces, then run the rest on that one string.
        self.folded = self.byte_level or fuses or not others
        self.rest = replacements + others[fuses:]
        # The part of the rest that can reach the middle of a text.
        self.inner = tuple(s for s in self.rest if not (self.folded and isinstance(s, Strip)))
        # A replacement that finds nothing the second time can be stored as well. It still runs
        # on the text, for characters spelled in fallback bytes, but there is little left to do.
        self.after_fallback = tuple(
            step
            for step in replacements[: self.byte_fallback]
            if isinstance(step, ReplaceText) and step.old not in step.new
        )

        # Whether the start of a text can change what a later token adds, or its validity.
        self.start_matters = self.inner != self.rest or (self.first_differs and has_bytes)
        # Whether the text ends in U+FFFD whenever the joined pieces do.
        self.shows_broken_end = not self.last_differs and all(map(keeps_broken_end, self.rest))
        # Whether more ids only add their own text, once there is some text. A Strip that leaves
        # something has finished, and a replaced character does not depend on its neighbours.
        self.appends = self.folded and self.shows_broken_end
        self.appends &= all(map(replaces_character, self.inner))

        # SentencePiece has rules of its own only for a text's start and for faulty bytes. After
        # some text, valid pieces are simply joined.
        self.own_edges = isinstance(decoder, decoders.SentencePiece)
        if self.own_edges:
            self.inner = ()
            self.appends = True
