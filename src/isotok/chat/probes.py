"""Small made-up conversations, which show how a template writes each kind of message."""

from collections.abc import Mapping, Sequence
from typing import Any

from isotok.chat.errors import ChatTemplateError
from isotok.chat.inputs import ROLES, Copier, Message
from isotok.chat.templates.rendering import Rendering
from isotok.chat.templates.template import Template
from isotok.chat.templates.text import Own

# The texts are words that no template has, so each can be found again.
FUNCTION, ARGUMENTS, REASONING = "probed_function", {"probed_key": "Argu7"}, "Reas7"
ROLE = "probedrole"
SYSTEM = {"role": "system", "content": "Syst7"}
USER = {"role": "user", "content": "Ques7"}
REPLY = {"role": "assistant", "content": "Answ7"}
NEXT_USER = {"role": "user", "content": "Ques8"}
RESULT = {"role": "tool", "content": "Resu7", "name": FUNCTION, "tool_call_id": "probe0001"}
NEXT_RESULT = RESULT | {"content": "Resu8", "tool_call_id": "probe0002"}
_SCHEMA = {"type": "object", "properties": {"probed_key": {"type": "string", "description": "Key"}}}
_TOOL = {"name": FUNCTION, "description": "Probes", "parameters": _SCHEMA | {"required": []}}
TOOLS = [{"type": "function", "function": _TOOL}]


def call(arguments: Any = ARGUMENTS, count: int = 1, **fields: Any) -> Message:
    function = {"name": FUNCTION, "arguments": arguments}
    calls = [
        {"id": f"probe000{number + 1}", "type": "function", "function": function}
        for number in range(count)
    ]
    return {"role": "assistant", **fields, "tool_calls": calls}


class Probes:
    """For one template, with given named tokens and flags."""

    def __init__(
        self, template: Template, settings: Mapping[str, Any], other_names: Sequence[str]
    ) -> None:
        """`other_names` are variables that are only set for a template that fails without them."""
        self.template = template
        self.settings = {"tools": None, "documents": None, "add_generation_prompt": False}
        self.settings |= settings
        self.placeholders = dict.fromkeys(other_names, "x")
        words = [text for text in template.literals if text.isidentifier()]
        self.roles = {role: Own(role) for role in (*ROLES, ROLE, *words)}

    def render(self, messages: Sequence[Message], **variables: Any) -> Rendering | None:
        """None if the template refuses, even with the tools or the reasoning that it may need."""
        reasoned = [
            {"reasoning_content": "", **message} if message["role"] == "assistant" else message
            for message in messages
        ]
        attempts: list[tuple[Sequence[Message], dict[str, Any]]] = [
            (messages, {}),
            (messages, {"tools": TOOLS}),
            (reasoned, {}),
            (messages, {"tools": TOOLS} | self.placeholders),
        ]
        for given, needed in attempts:
            copies = Copier().messages(list(given), self.roles)
            for copy, message in zip(copies, given, strict=True):
                if message.get("content", "") is None:
                    copy["content"] = None
            try:
                values = self.settings | needed | variables | {"messages": copies}
                return self.template.render(values, None)
            except ChatTemplateError as error:
                if type(error) is not ChatTemplateError:  # over its budget
                    raise
        return None

    def text(self, messages: Sequence[Message]) -> str:
        """Empty if the template refuses."""
        rendering = self.render(messages)
        return rendering.text if rendering else ""
