"""Reads a body of Anthropic's Messages API."""

from collections.abc import Iterator
from typing import Any

from isotok.chat.bodies.completion import EFFORTS, Completion
from isotok.chat.bodies.fields import Fields, Object, present
from isotok.chat.bodies.messages import BILLING_LINE, function_call, tool_schema

_BLOCKS = (
    *("text", "image", "tool_use", "tool_result", "tool_reference"),
    *("thinking", "redacted_thinking"),
)
_IMAGE = {"type": "image_url"}


def read_anthropic(body: Fields) -> Completion:
    body.refuse_any(("mcp_servers", "functions", "instructions", "input"), "vLLM has no such field")
    body.need("messages", list)
    system = body.get("system", str, list)
    instructions = [system] if isinstance(system, str) else _system_texts(body, "system")
    messages: list[Fields] = []
    for message in body.children("messages"):
        role = message.choice("role", "user", "assistant", "system") or message.need("role", str)
        content = message.need("content", str, list)
        if role == "system":
            if text := "".join(_system_texts(message, "content")):
                messages.append(Fields({"role": role, "content": text}, message.path))
        elif isinstance(content, str):
            messages.append(Fields({"role": role, "content": content}, message.path))
        else:
            messages += _of_blocks(message, role)
    if text := "".join(instructions):
        messages.insert(0, Fields({"role": "system", "content": text}, "system"))
    thinking = body.child("thinking").get("type", str)
    return Completion(
        messages,
        list(map(_tool, body.children("tools"))),
        body.child("output_config").choice("effort", *EFFORTS),
        disables_thinking=thinking in ("disabled", "between_tools"),
        merges_systems=True,
    )


def with_merged_systems(messages: list[Fields]) -> list[Fields]:
    text = "".join(m.values["content"] for m in messages if m.values["role"] == "system")
    others = [message for message in messages if message.values["role"] != "system"]
    return [Fields({"role": "system", "content": text}, "system"), *others] if text else others


def _system_texts(holder: Fields, name: str) -> list[str]:
    value = holder.values.get(name)
    if isinstance(value, str):
        texts = [value]
    else:
        blocks = holder.children(name)
        texts = [b.get("text", str) or "" for b in blocks if b.choice("type", *_BLOCKS) == "text"]
    return [text for text in texts if not text.startswith(BILLING_LINE)]


def _of_blocks(message: Fields, role: str) -> Iterator[Fields]:
    """A user's tool results come before the rest of the message, as messages of their own."""
    parts: list[Object] = []
    calls, thoughts = [], []
    for block in message.children("content"):
        kind = block.choice("type", *_BLOCKS) or block.need("type", str)
        if kind == "text" and (text := block.get("text", str)):
            parts.append({"type": "text", "text": text})
        elif kind == "image" and block.get("source", dict):
            parts.append(_IMAGE)
        elif kind == "thinking" and (thought := block.get("thinking", str)) is not None:
            thoughts.append(thought)
        elif kind == "tool_use":
            name, arguments = block.get("name", str) or "", block.get("input", dict) or {}
            calls.append(function_call(block.need("id", str), name, arguments))
        elif kind == "tool_result" and role == "user":
            yield from _of_result(block)
        elif kind == "tool_result":
            result = block.get("content", str, list) or ""
            parts.append({"type": "text", "text": f"Tool result: {result}"})
    content = parts[0].get("text", parts) if len(parts) == 1 else parts or None
    reasoning = "".join(thoughts) if thoughts else None
    if content or role != "user":
        fields = present(role=role, content=content, reasoning=reasoning, tool_calls=calls)
        yield Fields(fields, message.path)


def _of_result(block: Fields) -> Iterator[Fields]:
    content: Any = block.get("content", str, list) or ""
    images = []
    if isinstance(content, list):
        texts, references = [], []
        for item in block.children("content"):
            kind = item.get("type", str)
            if kind == "text":
                texts.append(item.get("text", str) or "")
            elif kind == "image":
                images.append(_IMAGE)
            elif kind == "tool_reference" and (
                name := item.get("tool_name", str) or item.get("name", str)
            ):
                references.append({"type": kind, "name": name})
        content = "\n".join(texts)
        if references:
            content = references + [{"type": "text", "text": content}] * bool(content)
    call_id = block.get("tool_use_id", str) or ""
    yield Fields({"role": "tool", "tool_call_id": call_id, "content": content}, block.path)
    if images:
        yield Fields({"role": "user", "content": images}, block.path)


def _tool(tool: Fields) -> Object:
    tool.choice("type", "custom")
    schema = tool.need("input_schema", dict)
    return tool_schema(tool, parameters=schema if "type" in schema else schema | {"type": "object"})
