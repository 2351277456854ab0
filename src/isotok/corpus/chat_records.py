"""Finds the conversation in a record, in OpenAI's form or in ShareGPT's."""

import json
from typing import Any, NamedTuple

from isotok.corpus.records import required_field, type_name

_ROLE_OF = {
    **dict.fromkeys(("human", "user"), "user"),
    **dict.fromkeys(("gpt", "assistant", "chatgpt", "bing", "bard", "model"), "assistant"),
    **dict.fromkeys(("tool", "observation", "function_response"), "tool"),
    "system": "system",
}


class Conversation(NamedTuple):
    messages: list[Any]
    tools: list[Any] | None
    variables: dict[str, Any]


def conversation_in(record: Any, field: str) -> Conversation:
    """A record that is a list is its own messages."""
    if isinstance(record, list):
        record = {field: record}
    is_usual = field == "messages" and isinstance(record, dict)
    if is_usual and record.get(field) is None and "conversations" in record:
        field = "conversations"
    messages = _as(list, field, required_field(record, field))
    if messages and isinstance(messages[0], dict) and messages[0].get("role") is None:
        messages = _from_sharegpt(messages, record.get("system"))
    tools = record.get("tools")
    if tools is not None:
        tools = [_as(dict, "tools", tool) for tool in _as(list, "tools", tools or [])] or None
    variables = _as(dict, "chat_template_kwargs", record.get("chat_template_kwargs") or {})
    return Conversation(messages, tools, variables)


def _as(kind: type, field: str, value: Any) -> Any:
    """Tables often hold a list or an object as a string of JSON."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except ValueError:
            raise ValueError(f"the field {field!r} has a string that is not JSON") from None
    if not isinstance(value, kind):
        raise ValueError(f"the field {field!r} has {type_name(value)}, not {type_name(kind())}")
    return value


def _from_sharegpt(turns: list[Any], system: Any) -> list[dict[str, Any]]:
    messages = list(map(_message, turns))
    if system and messages[0]["role"] != "system":
        return [{"role": "system", "content": system}, *messages]
    return messages


def _message(turn: Any) -> dict[str, Any]:
    if not isinstance(turn, dict) or turn.get("from") is None or turn.get("value") is None:
        raise ValueError("a message has `role` and `content`, or `from` and `value`")
    others = dict(turn)
    speaker, value = others.pop("from"), others.pop("value")
    if speaker == "function_call":
        given = json.loads(value) if isinstance(value, str) else value
        functions = given if isinstance(given, list) else [given]
        calls = [{"type": "function", "function": _as(dict, "value", f)} for f in functions]
        return others | {"role": "assistant", "content": "", "tool_calls": calls}
    if (role := _ROLE_OF.get(str(speaker).lower())) is None:
        raise ValueError(f"a message is from {speaker!r:.40}, not from human, gpt, system or tool")
    return others | {"role": role, "content": value}
