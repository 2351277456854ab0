"""Drops the oldest turns of a chat until it fits. A turn starts with a user's message."""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING, Any

from isotok.arguments import flag, unsigned
from isotok.chat.conversation import reusable
from isotok.chat.inputs import as_list

if TYPE_CHECKING:
    from collections.abc import Iterable

    from isotok.chat.conversation import Chat
    from isotok.chat.inputs import Message


def fit(
    chat: Chat,
    messages: Iterable[Any],
    max_tokens: int,
    /,
    *args: Any,
    add_special_tokens: bool = False,
    **options: Any,
) -> list[Any]:
    """The first render tells what each turn costs. Two more check the guess and the turn before."""
    given = as_list("messages", messages)
    args, options = reusable(args, options)
    added = chat.tokenizer.num_special_tokens_to_add(False)
    added *= flag("add_special_tokens", add_special_tokens)
    room = unsigned("max_tokens", max_tokens) - added
    whole = chat.tokenize(True, given, *args, **options)
    if len(whole) <= room:
        return list(given)
    opening, starts = _turn_starts(whole.request.messages)
    before = [0, *accumulate(end - start for start, end in whole.message_spans())]

    # Keeping the messages from `starts[too_long]` on is too much, and from `starts[fits]` is not.
    too_long, fits = 0, len(starts)
    tried, length = 0, len(whole)
    while fits - too_long > 1:
        needed = before[starts[tried]] + length - room
        guesses = (turn for turn in range(too_long + 1, fits) if before[starts[turn]] >= needed)
        tried = next(guesses, fits - 1)
        kept = given[:opening] + given[starts[tried] :]
        length = len(chat.tokenize(False, kept, *args, **options))
        too_long, fits = (too_long, tried) if length <= room else (tried, fits)
    if fits == len(starts):
        raise ValueError(
            f"the system prompt and the last turn alone take {length + added:,} tokens,"
            f" and max_tokens is {max_tokens:,}"
        )
    return given[:opening] + given[starts[fits] :]


def _turn_starts(messages: list[Message]) -> tuple[int, list[int]]:
    """How many messages the system prompt has, and where the rest may start."""
    roles = [message.get("role") for message in messages]
    opening = next((i for i, role in enumerate(roles) if role not in ("system", "developer")), 0)
    starts = [opening]
    callers: dict[str, int] = {}
    last_caller = -1
    for index, message in enumerate(messages):
        if roles[index] == "tool":
            caller = callers.get(str(message.get("tool_call_id")), last_caller)
            while len(starts) > 1 and starts[-1] > caller >= 0:
                starts.pop()
        elif roles[index] == "user" and index > opening and last_caller != index - 1:
            starts.append(index)  # right after a call, a user's message carries its result
        if calls := message.get("tool_calls"):
            last_caller = index
            callers |= {str(c["id"]): index for c in calls if isinstance(c, dict) and "id" in c}
    return opening, starts
