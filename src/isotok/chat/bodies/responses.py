"""Reads a body of OpenAI's Responses API."""

import json
from collections.abc import Iterator

from isotok.chat.bodies.completion import EFFORTS, Completion
from isotok.chat.bodies.fields import Fields, Object
from isotok.chat.bodies.messages import function_call, tool_schema

# A custom tool takes free text, and is shown to the model as a function with this one argument.
_CUSTOM_PARAMETERS = {
    "type": "object",
    "properties": {"input": {"type": "string", "description": "The text payload for this tool."}},
    "required": ["input"],
    "additionalProperties": False,
}
_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")


def read_responses(body: Fields) -> Completion:
    body.refuse_any(
        ("previous_response_id", "conversation", "prompt", "previous_input_messages", "messages"),
        "send the whole conversation in input",
    )
    messages = []
    if instructions := body.get("instructions", str):
        messages.append(Fields({"role": "system", "content": instructions}, "instructions"))
    is_open = False
    if isinstance(text := body.need("input", str, list), str):
        messages.append(Fields({"role": "user", "content": text}, "input"))
    else:
        for item in body.children("input"):
            kind = item.choice("type", "message", "reasoning", *_CALLS, *_OUTPUTS) or "message"
            _add_item(messages, item, kind)
            is_unfinished = item.get("status", str) in ("in_progress", "incomplete")
            is_open = is_unfinished and kind in ("message", "reasoning")
    return Completion(
        messages,
        list(_tools(body, "")),
        body.child("reasoning").choice("effort", *EFFORTS),
        reorders_calls=False,
        options={"add_generation_prompt": not is_open, "continue_final_message": is_open},
        max_length=-1 if body.choice("truncation", "auto", "disabled") == "auto" else None,
    )


def _add_item(messages: list[Fields], item: Fields, kind: str) -> None:
    """The assistant's reasoning, text and calls are items of their own, and make one message."""
    if kind in _OUTPUTS:
        result = {
            "content": item.need("output", str, list),
            "tool_call_id": item.get("call_id", str),
        }
        messages.append(Fields({"role": "tool"} | result, item.path))
        return
    if kind == "message" and item.need("role", str) != "assistant":
        messages.append(item)
        return
    name = {"message": "content", "reasoning": "reasoning"}.get(kind, "tool_calls")
    last = messages[-1].values if messages else {}
    if last.get("role") != "assistant" or (name in last and name != "tool_calls"):
        messages.append(Fields(last := {"role": "assistant"}, item.path))
    if kind in _CALLS:
        last.setdefault(name, []).append(_call(item, kind))
    elif kind == "reasoning":
        item.refuse_any(("encrypted_content",), "only the provider can read it")
        last[name] = _first_text(item, "content" if item.values.get("content") else "summary")
    else:
        last[name] = _first_text(item, "content")


def _first_text(item: Fields, name: str) -> str:
    """vLLM reads no further part."""
    value = item.get(name, str, list) or ""
    if isinstance(value, str) or isinstance(value := value[0], str):
        return value
    return Fields(value, f"{item.path_of(name)}[0]").get("text", str) or ""


def _call(item: Fields, kind: str) -> Object:
    name = "__".join(filter(None, (item.get("namespace", str), item.need("name", str))))
    if kind == "function_call":
        arguments = item.need("arguments", str)
    else:
        arguments = json.dumps({"input": item.get("input", str) or ""}, ensure_ascii=False)
    return function_call(item.need("call_id", str), name, arguments)


def _tools(holder: Fields, prefix: str) -> Iterator[Object]:
    """A provider's own tools, such as its web search, are not shown to the model."""
    for tool in holder.children("tools"):
        kind = tool.need("type", str)
        if kind == "tool_search" and tool.values.get("execution") == "client":
            tool.refuse("type", "is tool_search, which is not read: send the tools as functions")
        elif kind == "namespace" and not prefix:
            yield from _tools(tool, f"{tool.need('name', str)}__")
        elif kind == "function":
            yield tool_schema(tool, name=prefix + tool.need("name", str))
        elif kind == "custom":
            yield tool_schema(
                tool,
                name=prefix + tool.need("name", str),
                description=_custom_description(tool),
                parameters=_CUSTOM_PARAMETERS,
            )


def _custom_description(tool: Fields) -> str | None:
    description: str | None = tool.get("description", str)
    grammar = tool.child("format")
    if grammar.get("type", str) != "grammar":
        return description
    rule = f"The `input` argument must match this {grammar.need('syntax', str)} grammar:\n"
    return "\n\n".join(filter(None, (description, rule + grammar.need("definition", str))))
