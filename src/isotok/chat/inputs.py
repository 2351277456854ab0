"""Turns a caller's messages, tools and variables into the plain data that a template may see."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

Message = dict[str, Any]

# In order of precedence.
REASONING_FIELDS = ("reasoning_content", "thinking", "reasoning")


def plain(value: Any, strings: list[str]) -> Any:
    """Copies `value` into JSON's types and tuples, and appends each string in it to `strings`.

    Any other object becomes the name of its type, since a template could call its methods.
    """
    kind = type(value)
    if kind is str:
        strings.append(value)
        return value
    if kind is dict:
        for key, item in value.items():
            if type(key) is not str or type(item) is not str:
                return {plain(key, strings): plain(item, strings) for key, item in value.items()}
        strings += value
        strings += value.values()
        return value.copy()
    if kind is list:
        return [plain(item, strings) for item in value]
    if kind is tuple:
        return tuple([plain(item, strings) for item in value])
    if value is None or kind is bool or kind is int or kind is float:
        return value
    return plain(_as_builtin(value), strings)


def _as_builtin(value: Any) -> Any:
    # The base types' own methods skip whatever an enum or another subclass overrides.
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int.__int__(value)
    if isinstance(value, float):
        return float.__float__(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list):
        return list(value)
    if isinstance(value, tuple):
        return tuple(value)
    if "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].generic):
        return value.item()
    if hasattr(type(value), "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if callable(getattr(value, "model_dump", None)):
        return value.model_dump()
    return f"<{type(value).__name__}>"


def plain_messages(messages: Iterable[Any], strings: list[str]) -> list[Message]:
    """Drops fields that hold None, and offers reasoning under both names that templates read."""
    if isinstance(messages, (str, bytes, Mapping)):
        raise TypeError(f"messages must be a list of messages, not a {type(messages).__name__}")
    copies = []
    for index, given in enumerate(messages):
        message = plain(given, strings)
        if type(message) is not dict:
            raise TypeError(
                f"messages[{index}] must be a dict, a dataclass or a pydantic model,"
                f" not a {type(given).__name__}"
            )
        if None in message.values():
            message = {key: value for key, value in message.items() if value is not None}
        for field in REASONING_FIELDS:
            if field in message:
                reasoning = message[field]
                message = {"thinking": reasoning} | message | {"reasoning_content": reasoning}
                break
        copies.append(message)
    if not copies:
        raise ValueError("the conversation has no messages")
    return copies


def plain_tools(tools: Iterable[Any], strings: list[str]) -> list[dict[str, Any]]:
    schemas = []
    for index, tool in enumerate(tools):
        if callable(tool):
            from isotok.chat.tools import tool_schema

            tool = tool_schema(tool)
        elif not isinstance(tool, Mapping):
            raise TypeError(
                f"tools[{index}] must be a JSON schema or a function, not a {type(tool).__name__}"
            )
        schemas.append(plain(tool, strings))
    return schemas


def plain_documents(documents: Iterable[Any], strings: list[str]) -> list[dict[str, Any]]:
    copies = [plain(document, strings) for document in documents]
    for index, document in enumerate(copies):
        if type(document) is not dict:
            raise TypeError(
                f"documents[{index}] must be a dict, such as {{'title':..., 'text':...}}"
            )
    return copies
