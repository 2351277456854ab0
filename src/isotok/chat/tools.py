"""Describes a Python function as a tool, from its type hints and Google-style docstring."""

import enum
import inspect
import json
import re
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any

Schema = dict[str, Any]

_SCALARS: dict[Any, str] = {
    int: "integer",
    float: "number",
    str: "string",
    bool: "boolean",
    type(None): "null",
}
_TYPE_NAMES = _SCALARS | {list: "array", tuple: "array", dict: "object"}

_HEADING = re.compile(r"(Args|Returns|Raises):")
_ARGUMENT = re.compile(r"([ \t]*)(\w+)[ \t]*(?:\([^()]*\))?:(.*)")
_CHOICES = re.compile(r"\(choices:(.*)\)$", re.IGNORECASE)


def tool_schema(function: Callable[..., Any]) -> Schema:
    """The JSON schema that transformers would show a template for this function."""
    name = getattr(function, "__name__", repr(function))
    try:
        return {"type": "function", "function": {"name": name, **_describe(function)}}
    except ValueError as error:
        raise ValueError(f"cannot describe the tool {name}: {error}") from None


def _describe(function: Callable[..., Any]) -> Schema:
    docstring = inspect.getdoc(function)
    if not docstring:
        raise ValueError("it has no docstring")
    summary, *rest = (part.strip("\n") for part in _HEADING.split(docstring))
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    notes = _argument_notes(sections.get("Args", ""))
    hints = typing.get_type_hints(function)

    properties, required = {}, []
    for index, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        if name not in hints:
            if index == 0 and name in ("self", "cls"):
                continue
            raise ValueError(f"{name} has no type hint")
        if name not in notes:
            raise ValueError(f"the docstring's Args section does not describe {name}")
        properties[name] = _with_note(_hint_schema(hints[name]), notes[name])
        if parameter.default is parameter.empty:
            required.append(name)

    parameters: Schema = {"type": "object", "properties": properties}
    if required:
        parameters["required"] = required
    description: Schema = {"description": summary.strip(), "parameters": parameters}
    if "return" in hints:
        try:
            description["return"] = _hint_schema(hints["return"])
        except ValueError:
            return description  # The model never writes the result, so any type will do.
        if "Returns" in sections:
            description["return"]["description"] = sections["Returns"].strip()
    return description


def _argument_notes(section: str) -> dict[str, str]:
    """Reads `name: text` entries. A line indented deeper than an entry continues it."""
    notes: dict[str, list[str]] = {}
    lines: list[str] = []
    depth = len(section)
    for line in section.split("\n"):
        entry = _ARGUMENT.fullmatch(line)
        if entry and len(entry[1]) <= depth:
            depth = len(entry[1])
            lines = notes[entry[2]] = [entry[3]]
        else:
            lines.append(line)
    return {name: " ".join(filter(None, map(str.strip, note))) for name, note in notes.items()}


def _with_note(schema: Schema, note: str) -> Schema:
    if choices := _CHOICES.search(note):
        schema["enum"] = [c.strip() if isinstance(c, str) else c for c in json.loads(choices[1])]
        note = note[: choices.start()].strip()
    return schema | {"description": note}


def _hint_schema(hint: Any) -> Schema:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is Any:
        return {}
    if origin is typing.Literal:
        return _choice_schema(arguments)
    if isinstance(hint, type) and issubclass(hint, enum.Enum):
        return _choice_schema([member.value for member in hint])
    if origin in (typing.Union, types.UnionType):
        schema = _union_schema([_hint_schema(a) for a in arguments if a is not type(None)])
        return schema | {"nullable": True} if type(None) in arguments else schema
    if (origin or hint) not in _TYPE_NAMES or ... in arguments:
        raise ValueError(f"the type {hint!r} has no JSON schema; pass a schema in its place")
    schema = {"type": _TYPE_NAMES[origin or hint]}
    if arguments:
        parts = [_hint_schema(argument) for argument in arguments]
        if origin is tuple:
            schema["prefixItems"] = parts
        else:
            schema["items" if origin is list else "additionalProperties"] = parts[-1]
    return schema


def _choice_schema(values: Sequence[Any]) -> Schema:
    if not values or any(type(value) not in _SCALARS for value in values):
        raise ValueError(f"the choices {values!r} are not all JSON scalars")
    names = list(dict.fromkeys(_SCALARS[type(value)] for value in values))
    return {"type": _one_or_all(names), "enum": list(values)}


def _union_schema(members: list[Schema]) -> Schema:
    if len(members) == 1:
        return members[0]
    if all(list(member) == ["type"] for member in members):
        return {"type": _one_or_all(sorted({member["type"] for member in members}))}
    return {"anyOf": members}


def _one_or_all(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names
