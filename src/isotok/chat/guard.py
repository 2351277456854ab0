"""Encodes a chat so that no message can pass for another: typed text never gives a frame's ids.

*Control tokens* are the special tokens and the added tokens among the frames. Most chats have only
the template's own, and are encoded as they are. In the rest, each of the template's gets an alias,
a stand-in for its first character, and a pipeline that knows control tokens only by their aliases
encodes the text. So the typed ones are ordinary text in their surroundings, and every rule for what
stands next to an added token still applies.

Frames that are plain text in the vocabulary are the job of `plain_frames`.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from isotok.api.respelling import Speller
from isotok.chat.errors import ChatTemplateError
from isotok.chat.markers import finder_of
from isotok.chat.packed import ids_among, token_range
from isotok.chat.plain_frames import PlainFrames
from isotok.chat.templates.text import OWN
from isotok.chat.tokens import ChatTokens, RespelledTokens, check_respelled

if TYPE_CHECKING:
    from isotok.api.assembly import Assembly
    from isotok.chat.frames import Frames
    from isotok.chat.inputs import Message
    from isotok.chat.templates.rendering import Rendering
    from isotok.engine.pipeline import Pipeline

# SignWriting's symbols have no case, decomposition or word class.
_STAND_INS = "".join(map(chr, range(0x1D800, 0x1DA00)))


class Guard:
    def __init__(
        self,
        assembly: Assembly,
        frames: Frames,
        named: frozenset[str],
        allowed: frozenset[str],
    ) -> None:
        """`named` are the model's named tokens. The `allowed` ones are not guarded."""
        self.assembly, self.model, self.added = assembly, assembly.model, assembly.added
        self.never_built = frames.fixed | named
        framing = frames.fixed | frames.role_tokens
        self.tokens = {
            token_id: token
            for token_id, token in self.added.tokens.items()
            if (token.special or token.content in framing) and token.content not in allowed
            # A character of the model's own, such as a pad token `!`, has no other spelling.
            if len(token.content) > 1 or self.model.token_to_id(token.content) is None
        }
        self.finder = finder_of(token.content for token in self.tokens.values())
        self.initials = "".join(sorted({token.content[0] for token in self.tokens.values()}))
        # The model gives this one for any text that it has no token for.
        unknown = getattr(assembly.spec.model, "unk_token", None)
        unknown_id = getattr(assembly.spec.model, "unk_id", self.added.ids.get(unknown or ""))
        self.is_control = bytes(
            i in self.tokens and i != unknown_id for i in range(max(self.tokens, default=-1) + 1)
        )
        self.unknown = self.tokens[unknown_id].content if unknown_id in self.tokens else None
        # Whether a control token can stand in a text and yet not be found there.
        self.may_not_match = any(
            token.single_word or token_id in self.added.normalized
            if token_id in self.tokens
            else self.finder.search(token.content)
            for token_id, token in self.added.tokens.items()
        )
        self.speller = Speller(assembly, frozenset(self.tokens) - {unknown_id})
        plain = frames.fixed - self.added.ids.keys() - allowed
        self.plain_frames = None
        if plain or frames.of_any_role:
            spared = frames.inner | frames.role_tokens | allowed
            self.plain_frames = PlainFrames(
                assembly, plain, frames.of_any_role, spared, self.speller
            )
        self.spelled = lru_cache(maxsize=1024)(self._spelled)
        self.aliased_pipeline = lru_cache(maxsize=4)(self._aliased_pipeline)

    def encode(self, rendering: Rendering, messages: list[Message], with_spans: bool) -> ChatTokens:
        text, own_text = rendering.text, rendering.own_text()
        tokens = ChatTokens(self.assembly.pipeline, self.model, text, with_spans)
        # Comparing ids also finds a token that the normalizer or the model's merges have made.
        expected = list(map(self.added.ids.__getitem__, self.finder.findall(own_text)))
        if (
            ids_among(tokens.ids, self.is_control) != expected
            or (self.unknown and self.unknown in text)
            or self.may_not_match
        ):
            tokens = self._with_aliases(rendering, tokens, with_spans)
        if self.plain_frames:
            return self.plain_frames.respelled(tokens, rendering, own_text, messages)
        return tokens

    def _with_aliases(
        self, rendering: Rendering, unguarded: ChatTokens, with_spans: bool
    ) -> ChatTokens:
        text = rendering.text
        own = self._own_tokens(rendering)
        if self.may_not_match:  # those that the tokenizer does not find must get no alias
            ids, spans = memoryview(unguarded.ids).cast("I"), unguarded.spans()
            own = [(at, i) for at, i in own if i in ids[slice(*token_range(spans, at, at + 1))]]
        stand_ins = "".join(islice((c for c in _STAND_INS if c not in text), len(self.initials)))
        if len(stand_ins) < len(self.initials):
            raise ValueError(
                "cannot keep control tokens out of a chat that uses nearly every SignWriting symbol"
            )
        alias_of = dict(zip(self.initials, stand_ins, strict=True))
        parts: list[str] = []
        done = 0
        for start, _ in own:
            parts += text[done:start], alias_of[text[start]]
            done = start + 1
        aliased = "".join((*parts, text[done:]))
        tokens = ChatTokens(self.aliased_pipeline(stand_ins), self.model, aliased, with_spans)
        tokens.restored = str.maketrans(stand_ins, self.initials)
        tokens.is_plain = tokens.ids == unguarded.ids
        expected = [i for _, i in own if self.is_control[i]]
        if ids_among(tokens.ids, self.is_control) == expected:
            return tokens
        return self._without_built_tokens(tokens, text, expected)

    def _own_tokens(self, rendering: Rendering) -> list[tuple[int, int]]:
        """The start and id of each. A role or a variable may pick one, but not a frame."""
        own, start = [], 0
        text = rendering.text
        if any(self.finder.search(text, *span) for span in rendering.unsure_spans()):
            raise ChatTemplateError(
                "this chat template rewrites a control token in a way that cannot be followed:"
                " remove it from the messages, or pass sanitize_control_tokens=False"
            )
        for end, next_start in [*rendering.typed_spans(), (len(text), 0)]:
            for token in self.finder.finditer(text, start, end):
                authors = rendering.authors(*token.span())
                if authors == {OWN} or (OWN in authors and token[0] not in self.never_built):
                    own.append((token.start(), self.added.ids[token[0]]))
            start = next_start
        return own

    def _without_built_tokens(self, tokens: ChatTokens, text: str, own: list[int]) -> ChatTokens:
        """Merges, or a Unigram model, can make a control token of plain text too."""
        edges = memoryview(tokens.spans()).cast("I")
        spellings, found = {}, []
        for index, token_id in enumerate(memoryview(tokens.ids).cast("I")):
            if token_id < len(self.is_control) and self.is_control[token_id]:
                place = slice(edges[2 * index], edges[2 * index + 1])
                if tokens.text[place] == text[place]:
                    spellings[index] = self.spelled(token_id)
                    check_respelled(spellings)
                else:
                    found.append(token_id)
        if found != own:
            raise ValueError("cannot tell the template's control tokens from those in the messages")
        return RespelledTokens(tokens, spellings)

    def _spelled(self, token_id: int) -> list[int]:
        try:
            return self.speller.spell(token_id)
        except ValueError:  # a character that the model lacks is unknown here as anywhere
            chars = self.tokens[token_id].content
            ids = [piece.id for char in chars for piece in self.model.tokenize(char)]
            if not ids or any(i < len(self.is_control) and self.is_control[i] for i in ids):
                raise
            return ids

    def _aliased_pipeline(self, stand_ins: str) -> Pipeline:
        alias_of = dict(zip(self.initials, stand_ins, strict=True))
        patterns = []
        for token_id, pattern, token, is_special in self.added.patterns():
            if token_id in self.tokens:
                alias = alias_of[token.content[0]] + token.content[1:]
                pattern = self.assembly.stages.normalize(alias) if token.normalized else alias
            patterns.append((token_id, pattern, token, is_special))
        return self.assembly.variant(patterns)
