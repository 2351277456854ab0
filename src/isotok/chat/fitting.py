"""Drops the oldest turns of a chat until it fits.

A user's message goes together with all that answers it, since many templates refuse a chat that the
assistant opens. The last one is the task at hand and stays, while the oldest steps after it go.
"""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING, Any

from isotok.arguments import flag, unsigned
from isotok.chat.conversation import reusable
from isotok.chat.inputs import as_list
from isotok.chat.turns import ASSISTANT

if TYPE_CHECKING:
    from collections.abc import Iterable

    from isotok.chat.conversation import Chat
    from isotok.chat.inputs import Message

Cut = tuple[slice, int]
"""What stays besides the system prompt: the task's messages, and all from an index on."""

_RESULT_ROLES = ("tool", "function", "ipython", "observation", "tool_results")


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
    opening, cuts = _cuts(whole.request.messages)
    before = [0, *accumulate(end - start for start, end in whole.message_spans())]
    saved = [before[start] - before[task.stop] + before[task.start] for task, start in cuts]

    def kept(cut: int) -> list[Any]:
        task, start = cuts[cut]
        return given[:opening] + given[task] + given[start:]

    # What `cuts[too_long]` keeps is too much, and what `cuts[fits]` keeps is not.
    too_long, fits = 0, len(cuts)
    tried, length = 0, len(whole)
    while fits - too_long > 1:
        needed = saved[tried] + length - room
        tried = next((cut for cut in range(too_long + 1, fits) if saved[cut] >= needed), fits - 1)
        length = len(chat.tokenize(False, kept(tried), *args, **options))
        too_long, fits = (too_long, tried) if length <= room else (tried, fits)
    if fits == len(cuts):
        raise ValueError(
            "the system prompt, the user's last message and the last turn alone take"
            f" {length + added:,} tokens, and max_tokens is {max_tokens:,}"
        )
    return kept(fits)


def _cuts(messages: list[Message]) -> tuple[int, list[Cut]]:
    """How many messages the system prompt has, and the cuts, from the least to the most."""
    roles = [message.get("role") for message in messages]
    opening = next((i for i, role in enumerate(roles) if role not in ("system", "developer")), 0)
    starts = [start for start in _free_starts(messages) if start >= opening]
    asked = [opening, *(start for start in starts if start > opening and roles[start] == "user")]
    cuts = [(slice(0, 0), start) for start in asked]
    steps = [start for start in starts if start >= asked[-1] and roles[start] in ASSISTANT]
    return opening, cuts + [(slice(asked[-1], steps[0]), start) for start in steps[1:]]


def _free_starts(messages: list[Message]) -> list[int]:
    """The user's and the assistant's messages that do not lie between a call and its result."""
    starts: list[int] = []
    callers: dict[str, int] = {}
    last_caller = last_reply = -1
    unanswered = 0
    for index, message in enumerate(messages):
        role = message.get("role")
        if role in _RESULT_ROLES:
            # With no call that waits, the call is in the text of the last reply.
            likely = last_caller if unanswered > 0 else last_reply
            caller = callers.get(str(message.get("tool_call_id")), likely)
            unanswered -= 1
            while starts and starts[-1] > caller >= 0:
                starts.pop()
        elif role == "user" and index and last_caller == index - 1:
            unanswered = 0  # right after a call, a user's message carries its result
        elif role == "user" or role in ASSISTANT:
            starts.append(index)
        if role in ASSISTANT:
            last_reply = index
        if (calls := message.get("tool_calls")) and isinstance(calls, list | tuple):
            last_caller, unanswered = index, len(calls)
            callers |= {str(c["id"]): index for c in calls if isinstance(c, dict) and "id" in c}
    return starts
