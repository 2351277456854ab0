"""A body of any API, in the terms of OpenAI's Chat Completions, and the reader of that one."""

from dataclasses import dataclass, field

from isotok.chat.bodies.fields import Fields, Object, present
from isotok.chat.bodies.messages import tool_schema

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass
class Completion:
    messages: list[Fields]
    tools: list[Object]
    effort: str | None = None
    disables_thinking: bool = False
    """Anthropic's switch, for which the effort depends on the template."""
    merges_systems: bool = False
    """Whether later system messages join the first, for a template that refuses them."""
    reorders_calls: bool = True
    """Whether the fields of a call come in the order of OpenAI's types."""
    options: Object = field(default_factory=dict)
    """Further options of `encode_chat`."""
    max_length: int | None = None
    """Of the prompt. -1 is the model's."""
    truncation_side: str | None = None


def read_chat(body: Fields) -> Completion:
    body.refuse_any(("functions", "function_call"), "send tools and tool_calls")
    body.refuse_any(("system", "instructions", "input", "prompt"), "send it in messages")
    body.refuse_any(("thinking", "reasoning", "output_config"), "send reasoning_effort")
    body.refuse_any(("enable_thinking",), "put it in chat_template_kwargs")
    body.need("messages", list)
    tools = []
    for tool in body.children("tools"):
        tool.choice("type", "function")
        tool.need("function", dict)
        tools.append(tool_schema(tool.child("function"), tool.get("defer_loading", bool)))
    body.children("documents")
    max_length = body.get("truncate_prompt_tokens", int)
    if max_length is not None and max_length < -1:
        body.refuse("truncate_prompt_tokens", "must be a length, or -1 for the model's")
    return Completion(
        body.children("messages"),
        tools,
        body.choice("reasoning_effort", *EFFORTS),
        options=present(
            documents=body.get("documents", list),
            chat_template=body.get("chat_template", str),
            add_generation_prompt=body.get("add_generation_prompt", bool),
            continue_final_message=body.get("continue_final_message", bool),
            add_special_tokens=body.get("add_special_tokens", bool),
        ),
        max_length=max_length,
        truncation_side=body.choice("truncation_side", "left", "right"),
    )
