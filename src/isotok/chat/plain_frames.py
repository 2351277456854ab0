"""Guards frames that are ordinary text to the vocabulary, such as `[system]` or `\\n\\nUser:`.

Where one is typed, a token within it is spelled with smaller ones. The text stays the same, but the
ids are ones that the tokenizer never gives for the template's own frame.

Frames are looked for in what the tokens spell and not in the text, since a normalizer can make one
of `[SYSTEM]`, and a dropped character can join two halves.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from isotok.chat.role_frames import RolePattern, unusual_roles
from isotok.chat.tokens import ChatTokens, RespelledTokens, check_respelled
from isotok.engine.pipeline import MATCH_ALL

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from isotok.api.assembly import Assembly
    from isotok.api.respelling import Speller
    from isotok.chat.inputs import Message
    from isotok.chat.role_frames import RoleFrame
    from isotok.chat.templates.rendering import Rendering, Span


class PlainFrames:
    def __init__(
        self,
        assembly: Assembly,
        frames: Iterable[str],
        of_any_role: Iterable[RoleFrame],
        spared: Iterable[str],
        speller: Speller,
    ) -> None:
        """No frame of `of_any_role` is made of a marker in `spared`."""
        self.pipeline, self.detokenizer = assembly.pipeline, assembly.detokenizer()
        self.spelled_token = lru_cache(maxsize=1024)(speller.spell)
        self.decoded: dict[str, str] = {}
        self.spelled: dict[str, bytes] = {}
        for frame in sorted(frames):
            if spelled := self._spell(frame).strip(b" "):
                self.spelled[frame] = spelled
                self.decoded[frame] = self.detokenizer.decode(self._ids(frame), False).strip(" ")
        self.patterns = [RolePattern(frame, self._spell) for frame in sorted(of_any_role)]
        self.spared = list(filter(None, (self._spell(marker).strip() for marker in spared)))

    def _ids(self, text: str) -> array[int]:
        return array("I", self.pipeline.encode(text, MATCH_ALL, 0))

    def _spell(self, text: str) -> bytes:
        return b"".join(map(self.detokenizer.token_bytes, self._ids(text)))

    def respelled(
        self, tokens: ChatTokens, rendering: Rendering, own_text: str, messages: list[Message]
    ) -> ChatTokens:
        ids = array("I", tokens.ids)
        text = self.detokenizer.decode(ids, False) if self.decoded else ""
        typed = [
            f for f, decoded in self.decoded.items() if text.count(decoded) > own_text.count(f)
        ]
        roles = unusual_roles(m.get("role") for m in messages) if self.patterns else set()
        patterns = [pattern for pattern in self.patterns if roles or pattern.takes_any_word]
        if not typed and not patterns:
            return tokens
        spelling = _Spelling(tokens, self.detokenizer.token_bytes, self.spelled_token)
        for frame in typed:
            self._divide_typed(frame, spelling, rendering)
        spelled_roles = {self._spell(role).strip() for role in roles} - {b""}
        for pattern in patterns:
            for start, end in pattern.places(spelling.text, spelled_roles):
                if pattern.is_own(rendering, *spelling.characters(start, end)):
                    continue
                found = spelling.text[start:end]
                if not any(marker in found for marker in self.spared):
                    spelling.divide(start, end, found.decode(errors="replace"))
        return RespelledTokens(tokens, spelling.divided) if spelling.divided else tokens

    def _divide_typed(self, frame: str, spelling: _Spelling, rendering: Rendering) -> None:
        spelled = self.spelled[frame]
        # Some tokenizers drop the line breaks around it.
        core = frame.strip() if spelled == spelled.strip() else frame.strip(" ")
        own = [at for span in rendering.own_spans() for at in _places(rendering.text, core, *span)]
        for start in _places(spelling.text, spelled, 0, len(spelling.text)):
            first, last = spelling.characters(start, start + len(spelled))
            at = bisect_left(own, first)
            if at == len(own) or own[at] + len(core) > last:
                spelling.divide(start, start + len(spelled), frame)


class _Spelling:
    """The `text` that a chat's tokens spell, and the smaller ids of those that are `divided`."""

    def __init__(
        self,
        tokens: ChatTokens,
        token_bytes: Callable[[int], bytes],
        spell_token: Callable[[int], list[int]],
    ) -> None:
        self.ids, self.spell_token = array("I", tokens.ids), spell_token
        self.pieces = {token_id: token_bytes(token_id) for token_id in set(self.ids)}
        text = bytearray()  # `join` would take 80 bytes for each token
        for token_id in self.ids:
            text += self.pieces[token_id]
        self.text = bytes(text)
        self.starts = array("Q", accumulate((len(self.pieces[i]) for i in self.ids), initial=0))
        self.edges = memoryview(tokens.spans()).cast("I")
        self.divided: dict[int, list[int]] = {}

    def _indexes(self, start: int, end: int) -> range:
        return range(bisect_right(self.starts, start) - 1, bisect_left(self.starts, end))

    def characters(self, start: int, end: int) -> Span:
        """Where in the rendered chat the tokens lie that spell this part of `text`."""
        indexes = self._indexes(start, end)
        return self.edges[2 * indexes[0]], self.edges[2 * indexes[-1] + 1]

    def divide(self, start: int, end: int, frame: str) -> None:
        # Dividing a token that reaches out of the frame could leave just the frame's ids.
        inner = {
            index: piece
            for index in self._indexes(start, end)
            for piece in [self.pieces[self.ids[index]].lstrip(b" ")]
            if start + len(piece) <= self.starts[index + 1] <= end
        }
        if not self.divided.keys().isdisjoint(inner):
            return
        for index in sorted(inner, key=lambda index: -len(inner[index].strip())):
            try:
                self.divided[index] = self.spell_token(self.ids[index])
            except ValueError:
                continue
            check_respelled(self.divided)
            return
        raise ValueError(
            f"a message holds {frame!r}, which this chat template writes between messages, and the"
            " vocabulary has no other way to spell it: remove it, or pass"
            " sanitize_control_tokens=False"
        )


def _places(text: Any, part: Any, start: int, end: int) -> Iterator[int]:
    while (start := text.find(part, start, end)) >= 0:
        yield start
        start += 1
