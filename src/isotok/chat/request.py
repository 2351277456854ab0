"""One conversation with its options, ready to be rendered by a template."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import jinja2

from isotok.chat import inputs
from isotok.chat.sandbox import ON_GENERATION, ChatSandbox, ChatTemplateError

Span = tuple[int, int]

# Appended to a message that is to be continued, to find its end in the rendered text. If the
# final space is gone there, the template trims messages.
_END_MARK = "END_OF_THE_OPEN_MESSAGE"

SANDBOX = ChatSandbox()


@lru_cache(maxsize=128)
def compile_template(source: str) -> jinja2.Template:
    try:
        return SANDBOX.from_string(source)
    except jinja2.TemplateSyntaxError as error:
        raise ChatTemplateError(f"chat template, line {error.lineno}: {error.message}") from None
    except (RecursionError, SyntaxError) as error:
        raise ChatTemplateError(f"the chat template does not compile: {error}") from None


class ChatRequest:
    """`data` is the caller's, and `strings` lists every string in it. `settings` is trusted."""

    def __init__(
        self,
        source: str,
        named_tokens: Mapping[str, str],
        messages: Iterable[Any],
        tools: Iterable[Any] | None = None,
        documents: Iterable[Any] | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        variables: Mapping[str, Any] | None = None,
    ) -> None:
        self.source = source
        self.strings: list[str] = []
        self.settings: dict[str, Any] = {
            **named_tokens,
            "add_generation_prompt": bool(add_generation_prompt),
        }
        self.data: dict[str, Any] = {"tools": None, "documents": None}
        try:
            for name, value in (variables or {}).items():
                if name.endswith("_token") and isinstance(value, str):
                    self.settings[name] = inputs.plain(value, [])
                else:
                    self.data[name] = inputs.plain(value, self.strings)
            self.data["messages"] = inputs.plain_messages(messages, self.strings)
            if tools is not None:
                self.data["tools"] = inputs.plain_tools(tools, self.strings)
            if documents is not None:
                self.data["documents"] = inputs.plain_documents(documents, self.strings)
        except RecursionError:
            raise ValueError("the conversation is nested too deeply") from None

        self.is_continued = bool(continue_final_message)
        self._open_text = ""
        if continue_final_message:
            if add_generation_prompt:
                raise ValueError(
                    "continue_final_message leaves the last message open and"
                    " add_generation_prompt starts a new one: set only one of them"
                )
            field = continue_final_message if isinstance(continue_final_message, str) else "content"
            self._open_text = self._mark_end(self.data["messages"][-1], field)

    def render(self, generation_spans: list[Span] | None = None) -> str:
        """The text. `generation_spans` receives the spans of its `{% generation %}` blocks."""
        text = run(compile_template(self.source), self.settings | self.data, generation_spans)
        if self.is_continued and not (_END_MARK in text and self._open_text in text):
            raise ChatTemplateError(
                "continue_final_message is set, but the template drops or changes the last message"
            )
        return self.cut_at_end_mark(text)

    def cut_at_end_mark(self, text: str) -> str:
        if not self.is_continued:
            return text
        before, _, after = text.rpartition(_END_MARK)
        return before if after.startswith(" ") else before.rstrip()

    def _mark_end(self, message: inputs.Message, field: str) -> str:
        value = message.get(field)
        fields = [field]
        if field in inputs.REASONING_FIELDS:
            fields = [name for name in inputs.REASONING_FIELDS if message.get(name) == value]
        holder = message
        if isinstance(value, (list, tuple)):
            parts = [part for part in value if isinstance(part, dict) and "text" in part]
            holder = parts[-1] if parts else {}
            value = holder.get("text")
        if not isinstance(value, str):
            raise ValueError(f"the last message has no text in {field!r} to continue")
        if not any(name in self.source for name in fields):
            raise ValueError(f"cannot continue {field!r}: the chat template does not read it")
        for name in fields if holder is message else ["text"]:
            holder[name] = f"{value}{_END_MARK} "
        return value.strip()


def run(
    template: jinja2.Template, variables: dict[str, Any], spans: list[Span] | None = None
) -> str:
    try:
        if spans is None:
            return template.render(variables)
        blocks = []
        length = 0
        variables[ON_GENERATION] = lambda size: spans.append((length, length + size))
        for block in template.generate(variables):
            blocks.append(block)
            length += len(block)
        return "".join(blocks)
    except ChatTemplateError:
        raise
    except Exception as error:
        # A template is a program, and can fail in any way on a message that it did not expect.
        raise ChatTemplateError(f"the chat template failed: {error}") from error
