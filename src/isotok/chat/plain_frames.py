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

from isotok.chat.tokens import ChatTokens, RespelledTokens, check_respelled
from isotok.engine.pipeline import MATCH_ALL

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from isotok.api.assembly import Assembly
    from isotok.api.respelling import Speller
    from isotok.chat.templates.rendering import Rendering


class PlainFrames:
    def __init__(self, assembly: Assembly, frames: Iterable[str], speller: Speller) -> None:
        self.detokenizer = assembly.detokenizer()
        self.spelled_token = lru_cache(maxsize=1024)(speller.spell)
        self.decoded: dict[str, str] = {}
        self.spelled: dict[str, bytes] = {}
        for frame in sorted(frames):
            ids = array("I", assembly.pipeline.encode(frame, MATCH_ALL, 0))
            if spelled := b"".join(map(self.detokenizer.token_bytes, ids)).strip(b" "):
                self.spelled[frame] = spelled
                self.decoded[frame] = self.detokenizer.decode(ids, False).strip(" ")

    def respelled(self, tokens: ChatTokens, rendering: Rendering, own_text: str) -> ChatTokens:
        ids = array("I", tokens.ids)
        text = self.detokenizer.decode(ids, False)
        typed = [
            f for f, decoded in self.decoded.items() if text.count(decoded) > own_text.count(f)
        ]
        if not typed:
            return tokens
        pieces = {token_id: self.detokenizer.token_bytes(token_id) for token_id in set(ids)}
        spelled = bytearray()
        for token_id in ids:
            spelled += pieces[token_id]
        starts = array("Q", accumulate((len(pieces[token_id]) for token_id in ids), initial=0))
        edges = memoryview(tokens.spans()).cast("I")
        spellings: dict[int, list[int]] = {}
        for frame in typed:
            core = frame.strip(" ")
            own = [
                at for span in rendering.own_spans() for at in _places(rendering.text, core, *span)
            ]
            for start in _places(spelled, self.spelled[frame], 0, len(spelled)):
                end = start + len(self.spelled[frame])
                first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
                at = bisect_left(own, edges[2 * first])
                if at < len(own) and own[at] + len(core) <= edges[2 * last + 1]:
                    continue
                # Dividing a token that reaches out of the frame could leave just the frame's ids.
                inner = [
                    index
                    for index in range(first, last + 1)
                    if starts[index + 1] <= end
                    and starts[index + 1] - len(pieces[ids[index]].lstrip(b" ")) >= start
                ]
                if spellings.keys().isdisjoint(inner):
                    inner.sort(key=lambda index: -len(pieces[ids[index]].strip()))
                    spellings |= self._first_respelled(inner, ids, frame)
                    check_respelled(spellings)
        return RespelledTokens(tokens, spellings)

    def _first_respelled(
        self, indexes: list[int], ids: array[int], frame: str
    ) -> dict[int, list[int]]:
        for index in indexes:
            try:
                return {index: self.spelled_token(ids[index])}
            except ValueError:
                continue
        raise ValueError(
            f"a message holds {frame!r}, which this chat template writes between messages, and the"
            " vocabulary has no other way to spell it: remove it, or pass"
            " sanitize_control_tokens=False"
        )


def _places(text: Any, part: Any, start: int, end: int) -> Iterator[int]:
    while (start := text.find(part, start, end)) >= 0:
        yield start
        start += 1
