"""Which part of a rendered chat each message made.

For a message that the template loops over, the render knows. One that it takes out of the list, as
many do with the system prompt, is found by a second render in which its strings carry its index.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from isotok.chat.request import map_texts
from isotok.chat.templates.text import MESSAGE_SHIFT, traced

if TYPE_CHECKING:
    from collections.abc import Collection

    from isotok.chat.request import ChatRequest
    from isotok.chat.templates.rendering import Region, Rendering, Span


def message_regions(
    request: ChatRequest, rendering: Rendering, closer: str, roles: Collection[str] | None = None
) -> list[Region]:
    """The regions of the text, with one at least for each message of `roles` that is in it.

    `closer` is what the template writes at the end of a user's turn.
    """
    messages = request.messages
    unlooped = {
        index
        for index in rendering.unquoted_messages()
        if roles is None or messages[index].get("role") in roles
    }
    if not unlooped:
        return rendering.regions()
    marked = messages.copy()
    for index in unlooped:
        marked[index] = map_texts(messages[index], partial(_stamped, index))
    regions = request.render_instead(marked).regions()
    if not regions or regions[-1][2] != len(rendering.text):  # a clock has ticked in the text
        return rendering.regions()
    bos = str(request.values.get("bos_token", ""))
    return _widened(regions, unlooped, rendering.text, closer, bos)


def _stamped(index: int, text: str) -> str:
    stamped: str = traced(text, chr((index + 1) << MESSAGE_SHIFT) * len(text))
    return stamped


def _widened(
    regions: list[Region], unlooped: set[int], text: str, closer: str, bos: str
) -> list[Region]:
    """Gives a message that has only its own words the frame around them, up to the turn's ends."""
    widened: list[Region] = []
    done = len(bos) if text.startswith(bos) else 0
    for at, (index, start, end, typed_start, typed_end) in enumerate(regions):
        if index < 0:
            continue
        if index in unlooped and (start, end) == (typed_start, typed_end):
            if at and regions[at - 1][0] < 0 and done < start:
                earlier_turn = text.rfind(closer, done, start) if closer.strip() else -1
                start = done if earlier_turn < 0 else earlier_turn + len(closer)
            if at + 1 < len(regions) and regions[at + 1][0] < 0:
                limit = regions[at + 1][2]
                closed = text.find(closer, end, limit) if closer.strip() else -1
                end = limit if closed < 0 else closed + len(closer)
        widened.append((index, start, end, typed_start, typed_end))
        done = max(done, end)
    return widened


def message_spans(regions: list[Region], count: int) -> list[Span]:
    """Each message's characters. One that left none gets an empty span after the one before."""
    spans: dict[int, Span] = {}
    last = -1
    for at, (index, start, end, typed_start, typed_end) in enumerate(regions):
        if index < 0:
            continue
        # Of a frame that messages share, the start goes to the first and the end to the last.
        if typed_start >= typed_end:
            following = regions[at + 1][0] if at + 1 < len(regions) else -1
            if index in spans and index < last:
                index = last
            elif following == index - 1 >= 0 and following not in spans:
                index = following
        spans[index] = spans.get(index, (start,))[0], end
        last = index
    ordered: list[Span] = []
    for index in range(count):
        before = ordered[-1][1] if ordered else 0
        ordered.append(spans.get(index, (before, before)))
    return ordered
