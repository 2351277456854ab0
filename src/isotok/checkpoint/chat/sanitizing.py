"""Encodes a chat so that only the template's own control tokens become control ids.

Most chats hold no other, and are encoded as they are. In the rest, each of the template's tokens
gets an alias, a stand-in for its first character, and a pipeline that knows control tokens only by
their aliases encodes the text. So the typed ones are ordinary text in their surroundings, and every
rule for what stands next to an added token still applies.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from isotok.api.assembly import Assembly
from isotok.api.parts import Layout, Part, Source
from isotok.checkpoint.chat.control import ControlTokens
from isotok.checkpoint.chat.disguise import unused_stand_ins
from isotok.checkpoint.chat.request import ChatRequest, Span
from isotok.engine.lists import unpack_ids
from isotok.engine.pipeline import MATCH_ALL, Pipeline

Token = tuple[int, str | None, Span, int]
"""An id, its string, its offsets and its word."""

_MAX_TEMPLATES = 32
_SANITIZERS: WeakKeyDictionary[Assembly, dict[Any, "Sanitizer"]] = WeakKeyDictionary()


def sanitizer_for(
    assembly: Assembly, source: str, named: Mapping[str, str], listed: tuple[str, ...] | None
) -> "Sanitizer":
    known = _SANITIZERS.setdefault(assembly, {})
    sanitizer = known.get((source, listed))
    if sanitizer is None:
        if len(known) >= _MAX_TEMPLATES:
            known.clear()
        sanitizer = known[source, listed] = Sanitizer(assembly, source, named, listed)
    return sanitizer


class Sanitizer:
    """For one template and one state of a tokenizer."""

    def __init__(
        self,
        assembly: Assembly,
        source: str,
        named: Mapping[str, str],
        listed: Collection[str] | None,
    ) -> None:
        self.model, self.stages = assembly.model, assembly.stages
        self.pipeline, self.added = assembly.pipeline, assembly.added
        # A character of the model's own, such as a pad token `!`, has no other spelling.
        candidates = {
            token_id: token
            for token_id, token in self.added.tokens.items()
            if len(token.content) > 1 or self.model.token_to_id(token.content) is None
        }
        self.control = ControlTokens(source, named, candidates, listed)
        tokens = self.control.tokens
        self.initials = sorted({token.content[0] for token in tokens.values()})
        # The model gives this one for any text that it has no token for.
        unknown = getattr(assembly.spec.model, "unk_token", None)
        unknown_id = getattr(assembly.spec.model, "unk_id", self.added.ids.get(unknown or ""))
        self.ids = frozenset(tokens) - {unknown_id}
        # A normalizer can make a control token of other text, such as `＜/s＞` or `</S>`.
        self.has_other_spellings = bool(self.stages.normalizing.steps) and any(
            token.normalized or self.model.token_to_id(token.content) is not None
            for token in tokens.values()
        )
        self.aliased_pipeline = lru_cache(maxsize=4)(self._aliased_pipeline)

    def encode(self, request: ChatRequest, text: str) -> Layout | None:
        """The tokens before post-processing, or None if a plain encode gives just those."""
        typed = self.control.typed_starts(request, text)
        if not typed and not self.has_other_spellings:
            return None
        ids = self.added.ids
        own = [(m.start(), ids[m[0]]) for m in self.control.find(text) if m.start() not in typed]
        if not typed:
            found = unpack_ids(self.pipeline.encode(text, MATCH_ALL, 0))
            if list(filter(self.ids.__contains__, found)) == [i for _, i in own if i in self.ids]:
                return None
        tokens = list(self._tokens(text, own))
        names = enumerate(("ids", "tokens", "offsets", "word_ids"))
        columns = {name: [token[column] for token in tokens] for column, name in names}
        return Layout([Part(Source(**columns), len(tokens), 0)])

    def _tokens(self, text: str, own: list[tuple[int, int]]) -> Iterator[Token]:
        """`own` has the start and the id of each control token that the template wrote."""
        # One that the tokenizer would not match here, say for `single_word`, must stay as it is.
        matched = {
            (at, token_id)
            for token_id, _, span, _ in self._trace(self.pipeline, text)
            if token_id in self.control.tokens
            for at in range(*span)
        }
        stand_ins = unused_stand_ins(len(self.initials), text)
        alias_of = dict(zip(self.initials, stand_ins, strict=True))
        characters = list(text)
        kept = matched.intersection(own)
        unmatched = len(kept)
        for start, _ in kept:
            characters[start] = alias_of[text[start]]

        restore = str.maketrans(stand_ins, "".join(self.initials))
        aliased = "".join(characters)
        for token_id, string, (start, end), word in self._trace(
            self.aliased_pipeline(stand_ins), aliased
        ):
            if token_id in self.control.tokens and aliased[start:end] != text[start:end]:
                unmatched -= 1
                yield token_id, (string or "").translate(restore), (start, end), word
            elif token_id in self.ids:
                yield from self._spelled_out(string or "", (start, end), word)
            else:
                yield token_id, string, (start, end), word
        if unmatched:
            raise ValueError("cannot tell the template's control tokens from those in the messages")

    def _spelled_out(self, string: str, span: Span, word: int) -> Iterator[Token]:
        """A Unigram model, for one, finds a control token in plain text too."""
        for index, char in enumerate(string):
            is_aligned = span[1] - span[0] == len(string)
            place = (span[0] + index, span[0] + index + 1) if is_aligned else span
            for token_id, piece, _ in self.model.tokenize(char):
                if token_id in self.ids:
                    raise ValueError(f"the model can write {char!r} only as a control token")
                yield token_id, piece, place, word

    def _trace(self, pipeline: Pipeline, text: str) -> Iterator[Token]:
        ids = unpack_ids(pipeline.encode(text, MATCH_ALL, 0))
        offsets, words, strings = pipeline.trace(text, MATCH_ALL, 0)
        pieces = map(strings.get, range(len(ids)), map(self.model.id_to_token, ids))
        return zip(ids, pieces, offsets, words, strict=True)

    def _aliased_pipeline(self, stand_ins: str) -> Pipeline:
        alias_of = dict(zip(self.initials, stand_ins, strict=True))
        patterns = []
        for token_id, pattern, token, is_special in self.added.patterns():
            if token_id in self.control.tokens:
                alias = alias_of[token.content[0]] + token.content[1:]
                pattern = self.stages.normalize(alias) if token.normalized else alias
            patterns.append((token_id, pattern, token, is_special))
        return Pipeline(self.model, self.stages, patterns, self.pipeline)
