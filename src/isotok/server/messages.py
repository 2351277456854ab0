"""Turns OpenAI-style messages and tools into what vLLM hands to a chat template."""

import json

from isotok.chat.bodies.content_format import wants_parts
from isotok.server.errors import RequestError
from isotok.server.protocol import Message, Object, Tool

_TEXT_FIELD_BY_TYPE = {
    "text": "text",
    "input_text": "text",
    "output_text": "text",
    "refusal": "refusal",
    "thinking": "thinking",
    "tool_reference": "name",
}
_PROTOCOL_FIELDS = {"type", "closed", "uuid", *_TEXT_FIELD_BY_TYPE.values()}
# A client's billing line, which changes with every request. vLLM takes it off a system prompt.
_BILLING_LINE = "x-anthropic-billing-header"


def to_conversation(messages: list[Message], template: str) -> list[Object]:
    as_parts = wants_parts(template)
    conversation = [_turn(message, as_parts, index) for index, message in enumerate(messages)]
    has_developer = any(message.role == "developer" for message in messages)
    if has_developer and "'developer'" not in template and '"developer"' not in template:
        return _with_one_system_turn(conversation)
    return conversation


def to_tool_schema(tool: Tool) -> Object:
    """vLLM writes a missing description or parameters as null, and that costs tokens."""
    given = tool.function
    deferred = tool.defer_loading if given.defer_loading is None else given.defer_loading
    function = {
        "name": given.name,
        "description": given.description,
        "parameters": given.parameters,
        **_present(strict=given.strict, defer_loading=deferred),
    }
    return {"type": "function", "function": function} | _present(defer_loading=tool.defer_loading)


def _present(**fields: object) -> Object:
    return {name: value for name, value in fields.items() if value is not None}


def _turn(message: Message, as_parts: bool, index: int) -> Object:
    role = message.role
    turn: Object = {"role": role, "content": _content(message, as_parts, index)}
    if role == "assistant":
        if message.tool_calls:
            path = f"messages[{index}].tool_calls"
            turn["tool_calls"] = [_tool_call(call, path) for call in message.tool_calls]
        reasoning = message.reasoning_content if message.reasoning is None else message.reasoning
        if reasoning is not None:
            turn["reasoning"] = turn["reasoning_content"] = reasoning
    elif role == "tool":
        turn["tool_call_id"] = message.tool_call_id
    elif role == "developer":
        turn["tools"] = message.tools
    if message.name is not None or message.task is not None:
        turn |= _present(name=message.name, task=message.task)
    return turn


def _content(message: Message, as_parts: bool, index: int) -> str | list[Object]:
    role, content = message.role, message.content
    if role == "assistant" and not content:
        content = message.refusal or content
    if isinstance(content, str) and not as_parts and not content.startswith(_BILLING_LINE):
        return content
    given = [content] if isinstance(content, str) else content or []
    parts = [_part(part, f"messages[{index}].content[{at}]") for at, part in enumerate(given)]
    if role == "system":
        parts = [rest for part in parts if (rest := _without_billing_line(part))]
    if not as_parts:
        return "\n".join(filter(None, (part[_TEXT_FIELD_BY_TYPE[part["type"]]] for part in parts)))
    is_plain_result = role == "tool" and all(part["type"] == "text" for part in parts)
    return _joined(parts) if is_plain_result else parts


def _part(part: str | Object, path: str) -> Object:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    kind = part.get("type")
    field = _TEXT_FIELD_BY_TYPE.get(kind) if isinstance(kind, str) else None
    if field is None:
        raise RequestError(f"{path} has the type {kind!r:.40}: only text can be tokenized", path)
    if not isinstance(text := part.get(field), str):
        raise RequestError(f"{path}.{field} must be a string", f"{path}.{field}")
    if kind == "tool_reference":
        return {"type": kind, "name": text}
    extras = {name: value for name, value in part.items() if name not in _PROTOCOL_FIELDS}
    return {"type": "text", "text": text} | extras


def _without_billing_line(part: Object) -> Object | None:
    if not part.get("text", "").startswith(_BILLING_LINE):
        return part
    rest = part["text"].partition("\n")[2]
    return part | {"text": rest} if rest else None


def _joined(content: str | list[Object]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)


def _tool_call(call: Object, path: str) -> Object:
    """Templates take the arguments as an object. Any that are not one count as none."""
    function = call.get("function")
    if call.get("type", "function") != "function" or not isinstance(function, dict):
        raise RequestError(f"each of {path} must be a call with a `function` object", path)
    arguments = function.get("arguments")
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except json.JSONDecodeError:
            arguments = None
        except RecursionError:
            raise RequestError(f"arguments in {path} are nested too deeply", path) from None
    # The keys come in vLLM's order, which shows where a template writes a call as JSON.
    arguments = arguments if isinstance(arguments, dict) else {}
    function = {"arguments": None} | function | {"arguments": arguments}
    known = dict.fromkeys(key for key in ("id", "function", "type") if key in call)
    return known | call | {"function": function}


def _with_one_system_turn(conversation: list[Object]) -> list[Object]:
    """For a template that knows no developer: all instructions become the opening system turn."""
    instructions = [turn for turn in conversation if turn["role"] in ("system", "developer")]
    others = [turn for turn in conversation if turn["role"] not in ("system", "developer")]
    if len(instructions) == 1 and instructions[0] is conversation[0]:
        return [conversation[0] | {"role": "system", "tools": None}, *others]
    texts = [_joined(turn["content"]) for turn in instructions]
    return [{"role": "system", "content": "\n\n".join(filter(None, texts))}, *others]
