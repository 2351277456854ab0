"""Appends new messages to ids that end with a model's sampled turn, which are never encoded again.

The whole chat is rendered and encoded, and the part after that turn is taken from it. So it does
not matter that the template may write the turn itself otherwise than it was sampled.
"""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from isotok.chat.conversation import reusable
from isotok.chat.inputs import Copier, as_list
from isotok.chat.packed import token_range
from isotok.chat.regions import message_regions
from isotok.chat.turns import ASSISTANT

if TYPE_CHECKING:
    from collections.abc import Iterable

    from isotok.chat.conversation import Chat, TokenizedChat
    from isotok.chat.templates.rendering import Region
    from isotok.chat.turns import Turns

# No turn's closer, with the white space after it, takes more tokens.
_TAIL = 64


def extend(
    chat: Chat,
    ids: Iterable[int],
    messages: Iterable[Any],
    new_messages: Iterable[Any],
    /,
    *args: Any,
    **options: Any,
) -> list[int]:
    try:
        sampled = array("I", as_list("ids", ids)).tolist()
    except (TypeError, OverflowError) as error:
        raise TypeError(f"ids must be a list of token ids: {error}") from None
    args, options = reusable(args, options)
    old, new = as_list("messages", messages), as_list("new_messages", new_messages)
    options["_encoded_count"] = len(old)
    last = Copier().messages(old[-1:], {})[0]
    if last.get("role") not in ASSISTANT:
        raise ValueError("the last of messages must be the assistant's, which ids end with")
    whole = chat.tokenize(True, [*old, *new], *args, **options)
    regions = _regions_of(whole, len(old) - 1)
    if len(regions) > 1 and last.get("tool_calls"):  # its content would follow the results again
        whole = chat.tokenize(True, [*old[:-1], last | {"content": ""}, *new], *args, **options)
        regions = _regions_of(whole, len(old) - 1)
    if not regions:
        raise ValueError("cannot extend the chat: the template writes no turn for the last message")
    start = _resume_at(chat, sampled[-_TAIL:], whole, regions[0 if last.get("tool_calls") else -1])
    return sampled + _ids_from(chat, whole, start)


def _regions_of(whole: TokenizedChat, index: int) -> list[Region]:
    closer = whole.dialect.turns().user_closer
    regions = message_regions(whole.request, whole.rendering, closer, ASSISTANT)
    return [region for region in regions if region[0] == index]


def _resume_at(chat: Chat, tail: list[int], whole: TokenizedChat, region: Region) -> int:
    """The first character of the rendered chat that the sampled ids do not have yet."""
    turns, text = whole.dialect.turns(), whole.rendering.text
    end = turns.end_of_turn(whole.rendering, region)
    start = _start_of_closer(turns, text, region, end)
    said = chat.tokenizer.decode(tail, skip_special_tokens=False)
    stop = _last_marker(turns, said)
    if stop in turns.markers.tokens and chat.tokenizer.token_to_id(stop) not in tail[-3:]:
        return start  # only spelled out
    stops = [_last_marker(turns, each) for each in (turns.closer, turns.final_closer)]
    stops.append(whole.dialect.named.get("eos_token", ""))
    # Any of these ends a turn, but none stands in for the marker that opens the next.
    if stop and (
        stop == _last_marker(turns, text[start:end]) or (stop in stops and end <= region[2])
    ):
        spaces = said[len(said.rstrip()) :]
        return end + len(spaces) * text.startswith(spaces, end)
    following = text[end : end + 8]
    closer = text[start:end] + following.removesuffix(following.lstrip())
    return start + max(cut for cut in turns.markers.cuts(closer) if said.endswith(closer[:cut]))


def _start_of_closer(turns: Turns, text: str, region: Region, end: int) -> int:
    """Where the text starts that closes a turn which was cut off."""
    _, first, last, _, typed_end = region
    if end > last:
        return last - len(turns.closer) * text.endswith(turns.closer, typed_end, last)
    own = text[max(first, typed_end) : end]
    closer = turns.closer.rstrip() or turns.closer
    for cut in turns.markers.cuts(closer)[:-1]:
        if own.endswith(closer[cut:]):
            return end - len(closer) + cut
    return end - len(_last_marker(turns, own))


def _last_marker(turns: Turns, text: str) -> str:
    """The marker that `text` ends with, but for white space."""
    text = text.rstrip()
    return "".join(text[a:b] for a, b in turns.markers.spans(text)[-1:] if b == len(text))


def _ids_from(chat: Chat, whole: TokenizedChat, start: int) -> list[int]:
    ids = memoryview(whole.tokens.ids).cast("I")
    edges = memoryview(whole.tokens.spans()).cast("I")
    first, _ = token_range(whole.tokens.spans(), start, start)
    if first == len(ids) or edges[2 * first] >= start:
        return ids[first:].tolist()
    # A token has characters of both sides. An added one only swallowed the white space there.
    end = edges[2 * first + 1]
    rest = ids[token_range(whole.tokens.spans(), end, end)[0] :].tolist()
    text = whole.rendering.text[start:end]
    if ids[first] in chat.assembly.added.tokens:
        return [ids[first]] * bool(text.strip()) + rest
    return _continuing(chat, text) + rest


def _continuing(chat: Chat, text: str) -> list[int]:
    """The ids of `text` without the space that some tokenizers put at a text's start."""
    for before in ("", "0", "\n", "☃"):
        encoding = chat.tokenizer.encode(
            before + text, None, False, False, truncation=False, padding=False
        )
        ids = [
            i
            for i, span in zip(encoding.ids, encoding.offsets, strict=True)
            if span[0] >= len(before)
        ]
        if b"".join(map(chat.tokenizer.token_bytes, ids)) == text.encode():
            return ids
    raise ValueError(f"cannot extend the chat: no tokens continue the sampled ids with {text!r}")
