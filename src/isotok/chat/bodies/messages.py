"""Turns OpenAI's chat messages and tools into what vLLM hands to a chat template."""

import json
from collections.abc import Callable

from isotok.chat.bodies.fields import Fields, Object, present
from isotok.chat.errors import RequestError

_TEXT_FIELD_BY_TYPE = {
    "text": "text",
    "input_text": "text",
    "output_text": "text",
    "refusal": "refusal",
    "thinking": "thinking",
    "tool_reference": "name",
}
_MEDIUM_BY_TYPE = {
    "image_url": "image",
    "input_image": "image",
    "audio_url": "audio",
    "input_audio": "audio",
    "video_url": "video",
}
_PROTOCOL_FIELDS = {"type", "closed", "uuid", "detail", "file_id"}
_PROTOCOL_FIELDS |= {*_TEXT_FIELD_BY_TYPE.values(), *_MEDIUM_BY_TYPE}
# Parsed, an empty list takes twenty times the memory of its JSON.
MAX_CONTAINERS = 200_000
# A client's billing line, which changes with every request. vLLM takes it off a system prompt.
BILLING_LINE = "x-anthropic-billing-header"


class MessageReader:
    def __init__(
        self, as_parts: bool, has_placeholder: Callable[[str, str], bool], reorders_calls: bool
    ) -> None:
        """`has_placeholder` says whether the template shows a medium in a message of a role."""
        self.as_parts, self.has_placeholder = as_parts, has_placeholder
        self.reorders_calls = reorders_calls
        self.containers = 0

    def conversation(self, messages: list[Fields], template: str) -> list[Object]:
        turns = list(map(self._turn, messages))
        if any(turn["role"] == "developer" for turn in turns) and not (
            "'developer'" in template or '"developer"' in template
        ):
            return _with_one_system_turn(turns)
        return turns

    def _turn(self, message: Fields) -> Object:
        role = message.need("role", str)
        turn: Object = {"role": role, "content": self._content(message, role)}
        if len(message.values) == 2 and "content" in message.values:
            return turn
        if role == "assistant":
            message.refuse_any(("function_call",), "send it in tool_calls")
            if calls := message.children("tool_calls"):
                turn["tool_calls"] = list(map(self._tool_call, calls))
            reasoning = message.get("reasoning", str)
            if reasoning is None:
                reasoning = message.get("reasoning_content", str)
            turn |= present(reasoning=reasoning, reasoning_content=reasoning)
        elif role == "tool":
            turn["tool_call_id"] = message.get("tool_call_id", str)
        turn |= present(name=message.get("name", str), task=message.get("task", str))
        return turn | {"tools": message.get("tools", list)} if role == "developer" else turn

    def _content(self, message: Fields, role: str) -> str | list[Object]:
        content = message.get("content", str, list)
        if role == "assistant" and not content:
            content = message.get("refusal", str) or content
        if isinstance(content, str) and not self.as_parts and not content.startswith(BILLING_LINE):
            return content
        given = [content] if isinstance(content, str) else content or []
        path = message.path_of("content")
        parts = [self._part(part, role, f"{path}[{index}]") for index, part in enumerate(given)]
        if role == "system":
            parts = [rest for part in parts if (rest := _without_billing_line(part))]
        if not self.as_parts:
            return _as_one_text(parts)
        is_plain_result = role == "tool" and all(part["type"] == "text" for part in parts)
        return _joined(parts) if is_plain_result else parts

    def _part(self, given: object, role: str, path: str) -> Object:
        if isinstance(given, str):
            return {"type": "text", "text": given}
        part = Fields(given, path)
        kind = part.values.get("type") or next(
            (k for k in _MEDIUM_BY_TYPE if k in part.values), None
        )
        extras = {
            name: value for name, value in part.values.items() if name not in _PROTOCOL_FIELDS
        }
        if medium := _MEDIUM_BY_TYPE.get(str(kind)):
            if self.has_placeholder(role, medium):
                return {"type": medium} | extras
            problem = f"the chat template has no placeholder for {medium}"
            raise RequestError(f"{path} has the type {kind!r}, and {problem}", path)
        if (field := _TEXT_FIELD_BY_TYPE.get(str(kind))) is None:
            raise RequestError(f"{path} has the type {kind!r:.40}, which cannot be tokenized", path)
        if not isinstance(text := part.values.get(field), str):
            part.refuse(field, "must be a string")
        if kind == "tool_reference":
            return {"type": kind, "name": text}
        return {"type": "text", "text": text} | extras

    def _tool_call(self, given: Fields) -> Object:
        """Templates take the arguments as an object. Any that are not one count as none."""
        call, path = given.values, given.path.rpartition("[")[0]
        function = call.get("function")
        if call.get("type", "function") != "function" or not isinstance(function, dict):
            raise RequestError(f"each of {path} must be a call with a `function` object", path)
        arguments = function.get("arguments")
        if isinstance(arguments, str):
            arguments = self._parsed(arguments, path)
        function = function | {"arguments": arguments if isinstance(arguments, dict) else {}}
        if not self.reorders_calls:
            return call | {"function": function}
        # The order shows where a template writes a call as JSON.
        known = dict.fromkeys(key for key in ("id", "function", "type") if key in call)
        return known | call | {"function": {"arguments": None} | function}

    def _parsed(self, arguments: str, path: str) -> object:
        self.containers += arguments.count("[") + arguments.count("{")
        if self.containers > MAX_CONTAINERS:
            problem = f"pass the limit of {MAX_CONTAINERS:,} brackets in a request's calls"
            raise RequestError(f"arguments in {path} {problem}", path)
        try:
            return json.loads(arguments)
        except json.JSONDecodeError:
            return None
        except RecursionError:
            raise RequestError(f"arguments in {path} are nested too deeply", path) from None


def tool_schema(function: Fields, is_deferred: bool | None = None, **known: object) -> Object:
    """vLLM writes a missing description or parameters as null, and that costs tokens."""
    deferred = function.get("defer_loading", bool)
    schema = {
        "name": function.need("name", str),
        "description": function.get("description", str),
        "parameters": function.get("parameters", dict),
        **known,
        **present(
            strict=function.get("strict", bool),
            defer_loading=is_deferred if deferred is None else deferred,
        ),
    }
    return {"type": "function", "function": schema} | present(defer_loading=is_deferred)


def function_call(call_id: str, name: str, arguments: object) -> Object:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _without_billing_line(part: Object) -> Object | None:
    if not part.get("text", "").startswith(BILLING_LINE):
        return part
    rest = part["text"].partition("\n")[2]
    return part | {"text": rest} if rest else None


def _as_one_text(parts: list[Object]) -> str | list[Object]:
    """vLLM puts the placeholders first, one on a line. As parts, the template writes them."""
    kinds = dict.fromkeys(part["type"] for part in parts if part["type"] not in _TEXT_FIELD_BY_TYPE)
    texts = (part.get(_TEXT_FIELD_BY_TYPE.get(part["type"], "")) for part in parts)
    text = "\n".join(filter(None, texts))
    if not kinds:
        return text
    lines = [{"type": kind} for kind in kinds for part in parts if part["type"] == kind]
    lines += [{"type": "text", "text": text}] * bool(text)
    return [part for line in lines for part in ({"type": "text", "text": "\n"}, line)][1:]


def _joined(content: str | list[Object]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)


def _with_one_system_turn(conversation: list[Object]) -> list[Object]:
    """For a template that knows no developer: all instructions become the opening system turn."""
    instructions = [turn for turn in conversation if turn["role"] in ("system", "developer")]
    others = [turn for turn in conversation if turn["role"] not in ("system", "developer")]
    if len(instructions) == 1 and instructions[0] is conversation[0]:
        return [conversation[0] | {"role": "system", "tools": None}, *others]
    texts = [_joined(turn["content"]) for turn in instructions]
    return [{"role": "system", "content": "\n\n".join(filter(None, texts))}, *others]
