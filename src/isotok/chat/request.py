"""One conversation with its options, ready to be rendered by a template."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from isotok.chat.errors import ChatTemplateError
from isotok.chat.inputs import REASONING_FIELDS, Copier, Message

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from isotok.chat.forms import MessageForms
    from isotok.chat.templates.rendering import Rendering

# Appended to a message that is to be continued, to find its end in the rendered text. If the
# final space is gone there, the template trims messages.
_END_MARK = "END_OF_THE_OPEN_MESSAGE"
# A message that has nothing else says nothing.
_LABELS = frozenset(("role", "name", "tool_call_id", "id", "type", *REASONING_FIELDS))


class ChatRequest:
    def __init__(
        self,
        forms: MessageForms,
        messages: Iterable[Any],
        tools: Iterable[Any] | None,
        documents: Iterable[Any] | None,
        add_generation_prompt: bool,
        continue_final_message: bool | str,
        variables: Mapping[str, Any],
        is_verbatim: bool,
        encoded_count: int,
    ) -> None:
        """`is_verbatim` hands the messages to the template as they are, even if it loses one.

        The caller has the ids of the first `encoded_count` messages, so those cannot be lost.
        """
        self.encoded_count = encoded_count
        self.forms, self.template, self.is_verbatim = forms, forms.probes.template, is_verbatim
        copier = Copier()
        self.variables = {name: copier.variable(value) for name, value in variables.items()}
        self.messages = copier.messages(messages, forms.probes.roles)
        if not is_verbatim and not (copier.has_plain_messages and forms.takes_strings):
            forms.adapt(self.messages, copier, encoded_count)
        self.values = forms.probes.settings | self.variables
        self.values["add_generation_prompt"] = add_generation_prompt
        if tools is not None:
            self.values["tools"] = copier.tools(tools)
        if documents is not None:
            self.values["documents"] = copier.documents(documents)
        self.size = copier.size

        self.is_continued = bool(continue_final_message)
        self._open_text = ""
        if continue_final_message:
            if add_generation_prompt:
                raise ValueError(
                    "continue_final_message leaves the last message open and"
                    " add_generation_prompt starts a new one: set only one of them"
                )
            field = continue_final_message if isinstance(continue_final_message, str) else "content"
            self._open_text = self._mark_end(self.messages[-1], field)

    def render(self) -> Rendering:
        try:
            rendering = self.render_instead(self.messages)
        except ChatTemplateError:
            for index, message in enumerate([] if self.is_verbatim else self.messages):
                if "role" not in message:
                    self._refuse(index)
            raise
        if not self.is_verbatim and (unquoted := rendering.unquoted_messages()):
            self._refuse_lost_messages(rendering, unquoted)
        return rendering

    def render_instead(self, messages: list[Message]) -> Rendering:
        """Renders other plain messages with the same options."""
        rendering = self.template.render(self.values | {"messages": messages}, self.size)
        if self.is_continued:
            if _END_MARK not in rendering.text or self._open_text not in rendering.text:
                raise ChatTemplateError(
                    "continue_final_message is set,"
                    " but the template drops or changes the last message"
                )
            before, _, after = rendering.text.rpartition(_END_MARK)
            rendering.truncate(len(before if after.startswith(" ") else before.rstrip()))
        return rendering

    def _refuse_lost_messages(self, rendering: Rendering, unquoted: list[int]) -> None:
        """A message is lost if the text stays the same whatever it says."""
        suspects = []
        for index in unquoted:
            if index < self.encoded_count:
                continue
            message = self.messages[index]
            content = message.get("content")
            is_text = isinstance(content, str) and bool(content)
            if is_text and rendering.quotes(message["content"].strip(), anywhere=index == 0):
                continue
            if any(_says_something(message[key]) for key in message.keys() - _LABELS):
                suspects.append(index)
        if not suspects:
            return
        # A turn with only its calls left out is not lost: the model was trained that way.
        framed = {region[0] for region in rendering.regions()}
        suspects = [i for i in suspects if i not in framed or "tool_calls" not in self.messages[i]]
        changed = self.messages.copy()
        for index in suspects:
            changed[index] = map_texts(changed[index], f"{{}}Lost{index}Z".format)
        try:
            text = self.render_instead(changed).text
        except ChatTemplateError:  # it does read them
            return
        lost = [index for index in suspects if f"Lost{index}Z" not in text]
        if lost and (text == rendering.text or len(lost) < len(suspects)):
            self._refuse(lost[0])

    def _refuse(self, index: int) -> None:
        message = self.messages[index]
        if "role" not in message or message.get("content", "") == "":
            fields = ", ".join(str(key) for key, value in message.items() if value != "")
            raise ValueError(
                f"messages[{index}] has the fields {fields}, and needs role and content"
            )
        if self.forms.shows_messages():
            raise ValueError(
                f"the chat template passes over messages[{index}], which has the role"
                f" {message['role']!r:.40}: move its text into a user's message, remove it,"
                " or pass verbatim_messages=True"
            )

    def _mark_end(self, message: Message, field: str) -> str:
        value = message.get(field)
        fields = [field]
        if field in REASONING_FIELDS:
            fields = [name for name in REASONING_FIELDS if message.get(name) == value]
        holder = message
        if isinstance(value, (list, tuple)):
            parts = [part for part in value if isinstance(part, dict) and "text" in part]
            holder = parts[-1] if parts else {}
            value = holder.get("text")
        if not isinstance(value, str):
            raise ValueError(f"the last message has no text in {field!r} to continue")
        if not any(name in self.template.source for name in fields):
            raise ValueError(f"cannot continue {field!r}: the chat template does not read it")
        for name in fields if holder is message else ["text"]:
            holder[name] = f"{value}{_END_MARK} "
        return value.strip()


def _says_something(value: Any) -> bool:
    if isinstance(value, dict):  # whether an image is shown has been checked with its form
        is_text = value.get("type", "text") in ("text", "function")
        return is_text and any(_says_something(value[key]) for key in value.keys() - _LABELS)
    if isinstance(value, list | tuple):
        return any(map(_says_something, value))
    return isinstance(value, str) and bool(value.strip())


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a message with `change` made to all that it says."""
    if isinstance(value, dict):
        return {k: item if k in _LABELS else map_texts(item, change) for k, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map_texts(item, change) for item in value)
    return change(value) if isinstance(value, str) and value else value
