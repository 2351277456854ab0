# cython: binding=False, infer_types=True
"""Turns a caller's messages, tools and variables into the plain data that a template may see."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import cython

from isotok.chat.templates.text import MAX_MESSAGES, WORD, Own, traced

Message = dict[str, Any]

MAX_NESTING = 64
# In order of precedence.
REASONING_FIELDS = ("reasoning_content", "thinking", "reasoning")
ROLES = ("system", "developer", "user", "assistant", "tool", "function", "ipython", "model")
# An array under one of these keys holds pixels or samples, and is no list.
MEDIA = frozenset(("image", "audio", "video"))


class Copier:
    """`size` counts what it has copied. `has_plain_messages`: each is a role and a string."""

    def __init__(self) -> None:
        self.size = 0
        self.has_plain_messages = True

    def copy(self, value: Any, depth: cython.int) -> Any:
        """Copies into JSON's types and tuples.

        Any other object becomes the name of its type, since a template could call its methods.
        """
        kind = type(value)
        self.size += 1
        if kind is str:
            self.size += len(value)
            return value
        if value is None or kind is bool or kind is int or kind is float:
            return value
        if depth > MAX_NESTING:
            raise ValueError(f"the conversation is nested too deeply: over {MAX_NESTING} levels")
        if kind is dict:
            copy = {}
            for key, item in cython.cast(dict, value).items():
                if key in MEDIA and hasattr(item, "shape"):
                    item = f"<{type(item).__name__}>"
                copy[self.copy(key, depth + 1)] = self.copy(item, depth + 1)
            return copy
        if kind is list or kind is tuple:
            items = [self.copy(item, depth + 1) for item in value]
            return items if kind is list else tuple(items)
        return self.copy(as_builtin(value), depth)

    def plain(self, value: Any) -> Any:
        return self.copy(value, 0)

    def variable(self, value: Any) -> Any:
        value = self.copy(value, 0)
        return as_word(value) if type(value) is str else value

    def messages(self, messages: Any, roles: dict[str, Own]) -> list[Message]:
        """`roles` are those that count as the template's own text."""
        copies: list[Message] = []
        for given in as_list("messages", messages):
            message = given if type(given) is dict else as_builtin(given)
            if type(message) is not dict:
                raise TypeError(
                    f"messages[{len(copies)}] must be a dict, a dataclass or a pydantic model,"
                    f" not a {type(given).__name__}"
                )
            copies.append(self.message(message, roles))
        if not copies:
            raise ValueError("the conversation has no messages")
        if len(copies) > MAX_MESSAGES:
            raise ValueError(f"the conversation has over {MAX_MESSAGES:,} messages")
        return copies

    def message(self, given: dict[Any, Any], roles: dict[str, Own]) -> Message:
        """Drops fields that hold None, and offers reasoning under both names in use."""
        message: Message = {}
        for key, value in given.items():
            if value is not None:
                message[key if type(key) is str else self.copy(key, 1)] = self.copy(value, 1)
        role = message.get("role")
        if type(role) is str:
            message["role"] = roles[role] if role in roles else as_word(role)
        if len(message) == 2 and role is not None and type(message.get("content")) is str:
            return message
        self.has_plain_messages = False
        for field in REASONING_FIELDS:
            if field in message:
                reasoning = message[field]
                return {"thinking": reasoning} | message | {"reasoning_content": reasoning}
        return message

    def tools(self, tools: Iterable[Any]) -> list[dict[str, Any]]:
        schemas = []
        for index, tool in enumerate(as_list("tools", tools)):
            if callable(tool):
                from isotok.chat.tools import tool_schema

                tool = tool_schema(tool)
            schema = self.copy(tool, 0)
            if type(schema) is not dict:
                raise TypeError(
                    f"tools[{index}] must be a JSON schema or a function,"
                    f" not a {type(tool).__name__}"
                )
            schemas.append(schema)
        return schemas

    def documents(self, documents: Iterable[Any]) -> list[dict[str, Any]]:
        copies = [self.copy(document, 0) for document in as_list("documents", documents)]
        for index, document in enumerate(copies):
            if type(document) is not dict:
                raise TypeError(
                    f"documents[{index}] must be a dict, such as {{'title':..., 'text':...}}"
                )
        return copies


def as_word(text: str) -> Any:
    return traced(text, chr(WORD) * len(text)) if text.isidentifier() else text


def as_list(name: str, values: Any) -> list[Any]:
    if type(values) is list:
        return values
    if isinstance(values, (str, bytes, Mapping)):
        raise TypeError(f"{name} must be a list of {name}, not a {type(values).__name__}")
    return list(as_builtin(values) if _is_array(values) else values)


def _is_array(value: Any) -> bool:
    numpy, arrow = sys.modules.get("numpy"), sys.modules.get("pyarrow")
    if numpy and isinstance(value, (numpy.ndarray, numpy.generic)):
        return True
    return bool(arrow and isinstance(value, (arrow.Array, arrow.ChunkedArray, arrow.Scalar)))


def as_builtin(value: Any) -> Any:
    # The base types' own methods skip whatever an enum or another subclass overrides.
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int.__int__(value)
    if isinstance(value, float):
        return float.__float__(value)
    if _is_array(value):
        names = [name for name in ("as_py", "to_pylist", "tolist") if hasattr(value, name)]
        return getattr(value, names[0])()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list):
        return list(value)
    if isinstance(value, tuple):
        return tuple(value)
    if hasattr(type(value), "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if callable(getattr(value, "model_dump", None)):
        return value.model_dump()
    return f"<{type(value).__name__}>"
