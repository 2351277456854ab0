"""Encodes a chat so that only the template's own control tokens become control ids.

Most chats hold no other, and are encoded as they are. In the rest, each of the template's tokens
gets an alias, a stand-in for its first character, and a pipeline that knows control tokens only by
their aliases encodes the text. So the typed ones are ordinary text in their surroundings, and every
rule for what stands next to an added token still applies.
"""

from array import array
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary

from isotok.api.assembly import Assembly
from isotok.chat.control import ControlTokens
from isotok.chat.disguise import unused_stand_ins
from isotok.chat.request import ChatRequest, Span
from isotok.encoding.layout import Layout, Part, Source
from isotok.engine.pipeline import MATCH_ALL, Pipeline
from isotok.results.lists import unpack_ids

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


class _TracedOnDemand(Source):
    def __init__(self, ids: bytes, trace: Callable[[], Iterator[Token]]) -> None:
        super().__init__()
        self.ids = ids
        self.trace = trace

    def read(self, column: str, start: int, stop: int) -> list[Any]:
        if column == "ids":
            return unpack_ids(self.ids[4 * start : 4 * stop])
        if not self.columns:
            rows = list(self.trace())
            names = enumerate(("tokens", "offsets", "word_ids"), 1)
            self.columns = {name: [row[index] for row in rows] for index, name in names}
        return super().read(column, start, stop)


def _with_aliases(text: str, tokens: list[tuple[int, int]], alias_of: dict[str, str]) -> str:
    parts: list[str] = []
    done = 0
    for start, _ in tokens:
        parts += text[done:start], alias_of[text[start]]
        done = start + 1
    return "".join((*parts, text[done:]))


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
        # Whether a control token can stand in a text and yet not be found there.
        self.may_not_match = any(
            token.single_word or token_id in self.added.normalized
            if token_id in tokens
            else self.control.find(token.content)
            for token_id, token in self.added.tokens.items()
        )
        self.aliased_pipeline = lru_cache(maxsize=4)(self._aliased_pipeline)

    def encode(self, request: ChatRequest, text: str) -> Layout | None:
        """The tokens before post-processing, or None if a plain encode gives just those."""
        typed = self.control.typed_starts(request, text)
        if not typed and not self.has_other_spellings:
            return None
        ids = self.added.ids
        own = [(m.start(), ids[m[0]]) for m in self.control.find(text) if m.start() not in typed]
        expected = [token_id for _, token_id in own if token_id in self.ids]
        if not typed and self._control_ids(self.pipeline.encode(text, MATCH_ALL, 0)) == expected:
            return None
        if self.may_not_match:
            own = self._matched(text, own)
            expected = [token_id for _, token_id in own if token_id in self.ids]

        stand_ins = unused_stand_ins(len(self.initials), text)
        aliased = _with_aliases(text, own, dict(zip(self.initials, stand_ins, strict=True)))
        trace = partial(self._tokens, text, aliased, stand_ins, len(own))
        packed = self.aliased_pipeline(stand_ins).encode(aliased, MATCH_ALL, 0)
        if self._control_ids(packed) != expected:  # `_tokens` mends or refuses these
            packed = array("I", (token[0] for token in trace())).tobytes()
        return Layout([Part(_TracedOnDemand(packed, trace), len(packed) // 4, 0)])

    def _control_ids(self, packed: bytes) -> list[int]:
        return list(filter(self.ids.__contains__, memoryview(packed).cast("I")))

    def _matched(self, text: str, own: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Those that the tokenizer finds in `text`. The others must get no alias."""
        covered = {
            (at, token_id)
            for token_id, _, span, _ in self._trace(self.pipeline, text)
            if token_id in self.control.tokens
            for at in range(*span)
        }
        return [token for token in own if token in covered]

    def _tokens(self, text: str, aliased: str, stand_ins: str, aliases: int) -> Iterator[Token]:
        restore = str.maketrans(stand_ins, "".join(self.initials))
        pipeline = self.aliased_pipeline(stand_ins)
        for token_id, string, (start, end), word in self._trace(pipeline, aliased):
            if token_id in self.control.tokens and aliased[start:end] != text[start:end]:
                aliases -= 1
                yield token_id, (string or "").translate(restore), (start, end), word
            elif token_id in self.ids:
                yield from self._spelled_out(string or "", (start, end), word)
            else:
                yield token_id, string, (start, end), word
        if aliases:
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
