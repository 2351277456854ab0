"""Gives each message the form that its template renders properly.

Clients send content as a string, a list of parts or null, and a call's arguments as JSON or as an
object. Most templates know only one of each. A form that a template does know is left alone.
"""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from isotok.chat import probes
from isotok.chat.inputs import MEDIA, Copier, Message
from isotok.chat.probes import NEXT_USER, REPLY, RESULT, USER, Probes

_Answer = TypeVar("_Answer")
_MAX_ANSWERS = 256
_PARTS = [{"type": "text", "text": "Part7"}]
_TEXT_TYPES = ("text", "input_text", "output_text")
_MEDIA_WORDS = MEDIA | {"file", "document"}
_ABSENT: Any = object()


def _remembered(ask: Callable[..., _Answer]) -> Callable[..., _Answer]:
    def answer(forms: "MessageForms", *args: Any) -> Any:
        key = ask.__name__, *args
        known = forms.answers.get(key, forms)
        if known is forms:
            known = ask(forms, *args)
            if len(forms.answers) < _MAX_ANSWERS:
                forms.answers[key] = known
        return known

    return answer


class MessageForms:
    def __init__(self, template_probes: Probes) -> None:
        self.probes = template_probes
        self.answers: dict[tuple[Any, ...], Any] = {}
        self.takes_strings = not any(map(self._needs_parts, ("system", "user", "assistant")))

    def adapted(self, messages: list[Message]) -> list[Message]:
        copies = [message.copy() for message in messages]
        self.adapt(copies, Copier())
        return copies

    def adapt(self, messages: list[Message], copier: Copier, encoded_count: int = 0) -> None:
        """Changes the messages, but nothing within them.

        The first `encoded_count` already have ids, so a model's broken JSON there is no fault.
        """
        for index, message in enumerate(messages):
            role, content = message.get("role"), message.get("content")
            if not isinstance(role, str):
                continue
            calls = message.get("tool_calls")
            if isinstance(calls, list | tuple) and calls:
                path = f"messages[{index}].tool_calls"
                message["tool_calls"] = [
                    self._call(call, path, copier, index >= encoded_count) for call in calls
                ]
                if not content:
                    self._set_empty_content(message)
                    continue
            if content is None:
                if self._needs_content(role):
                    message["content"] = ""
            elif isinstance(content, str):
                if not self.takes_strings and self._needs_parts(role):
                    message["content"] = [{"type": "text", "text": content}]
            elif isinstance(content, list | tuple):
                message["content"] = self._parts(role, content, f"messages[{index}].content")

    def _set_empty_content(self, message: Message) -> None:
        known = self._contents_beside_calls()
        content = "" if "content" in message and "" in known else known[0]
        if content is _ABSENT:
            message.pop("content", None)
        else:
            message["content"] = content

    def _parts(self, role: str, content: Any, path: str) -> Any:
        parts = [_without_nulls(p) if isinstance(p, dict) and "type" in p else p for p in content]
        texts = [_text_of(part) for part in parts]
        is_joined = self._needs_string(role)
        for index, (part, text) in enumerate(zip(parts, texts, strict=True)):
            kind = part.get("type") if isinstance(part, dict) else None
            if text is not None and kind != "text":
                parts[index] = {"type": "text", "text": text} if kind else part
            elif text is None and isinstance(kind, str):
                is_media = not _MEDIA_WORDS.isdisjoint(kind.split("_"))
                if is_media if is_joined else self.passes_over(role, kind, tuple(part)):
                    raise ValueError(
                        f"{path}[{index}] has the type {kind!r:.40},"
                        " which this chat template passes over"
                    )
        # A bare list of strings may be a tool's data, or what a template loops over.
        is_bare = not any(isinstance(part, dict) for part in parts)
        if is_joined and None not in texts and (not is_bare or self._prints_lists(role)):
            return "\n".join(filter(None, texts))
        return type(content)(parts)

    def _call(self, call: Any, path: str, copier: Copier, is_used: bool) -> Any:
        if not isinstance(call, dict):
            return call
        call = _without_nulls(call)
        function = call
        if isinstance(call.get("function"), dict):
            function = call["function"] = _without_nulls(call["function"])
        arguments, form = function.get("arguments"), self._form_of_arguments()
        if isinstance(arguments, str) and form is dict:
            try:
                function["arguments"] = copier.plain(json.loads(arguments.strip() or "{}"))
            except (json.JSONDecodeError, RecursionError) as error:
                if is_used:
                    raise ValueError(f"the arguments in {path} are not JSON: {error}") from None
                function["arguments"] = {}
        elif isinstance(arguments, dict) and form is str:
            function["arguments"] = json.dumps(arguments, ensure_ascii=False)
        return call

    def _text_with(self, role: str, content: Any) -> str:
        """The text of a conversation in which a message of `role` has `content`."""
        message = {"role": role} if content is _ABSENT else {"role": role, "content": content}
        if role in ("system", "developer"):
            return self.probes.text([message, self._user()])
        if role == "user":
            return self.probes.text([message])
        if role == "assistant":
            return self.probes.text([self._user(), message])
        result = {key: value for key, value in RESULT.items() if key != "content"} | message
        return self.probes.text([self._user(), *self.adapted([probes.call()]), result])

    def _user(self) -> Message:
        parts = [{"type": "text", "text": USER["content"]}]
        return USER | {"content": parts} if self._needs_parts("user") else USER

    def _shows_parts(self, role: str) -> bool:
        """Not so if it prints the list, as Python or as JSON."""
        text = self._text_with(role, _PARTS)
        return "Part7" in text and not any(f"text{q}: {q}Part7" in text for q in ("'", '"', '\\"'))

    @_remembered
    def _needs_string(self, role: str) -> bool:
        return not self._shows_parts(role) and "Part7" in self._text_with(role, "Part7")

    @_remembered
    def _prints_lists(self, role: str) -> bool:
        text = self._text_with(role, ["Part7"])
        return "Part7" not in text or "['Part7']" in text

    @_remembered
    def shows_messages(self) -> bool:
        return self._needs_parts("user") or "Part7" in self._text_with("user", "Part7")

    @_remembered
    def _needs_parts(self, role: str) -> bool:
        return "Part7" not in self._text_with(role, "Part7") and self._shows_parts(role)

    @_remembered
    def _needs_content(self, role: str) -> bool:
        empty = self._text_with(role, "")
        return bool(empty) and self._text_with(role, _ABSENT) in ("", empty)

    @_remembered
    def passes_over(self, role: str, kind: str, fields: tuple[str, ...]) -> bool:
        part = dict.fromkeys(fields, "Fiel7") | {"type": kind}
        text = self._text_with(role, [part, *_PARTS])
        is_printed = f"'type': {kind!r}" in text
        return is_printed or text.split() == self._text_with(role, _PARTS).split() != []

    def has_placeholder(self, role: str, medium: str) -> bool:
        return not self._needs_string(role) and not self.passes_over(role, medium, ("type",))

    def _call_texts(self, arguments: Any, content: Any) -> list[str]:
        """A call at the end of a conversation and within one, or nothing if one is lost."""
        call = probes.call(arguments) | ({} if content is _ABSENT else {"content": content})
        endings: list[list[Message]] = [[], [RESULT, REPLY, NEXT_USER]]
        texts = [self.probes.text([self._user(), call, *ending]) for ending in endings]
        return texts if "Argu7" in texts[0] else []

    @_remembered
    def _form_of_arguments(self) -> type | None:
        """None if both do. They must give the same text, or else a string was encoded twice."""
        forms = probes.ARGUMENTS, json.dumps(probes.ARGUMENTS)
        for content in ("", None):
            as_object, as_string = (self._call_texts(form, content) for form in forms)
            if as_object and as_string and str(probes.ARGUMENTS) in as_object[0]:
                return None
            if as_object:
                is_same = "".join(str(as_object).split()) == "".join(str(as_string).split())
                return None if is_same else dict
            if as_string:
                return str
        return None

    @_remembered
    def _contents_beside_calls(self) -> list[Any]:
        """The kinds of empty content with which a call is rendered, the best first."""
        is_string = self._form_of_arguments() is str
        arguments = json.dumps(probes.ARGUMENTS) if is_string else probes.ARGUMENTS
        absent, empty = (self._call_texts(arguments, content) for content in (_ABSENT, ""))
        if all(absent) and absent and absent != empty:
            return [_ABSENT, ""] if empty else [_ABSENT]
        if not empty and self._call_texts(arguments, None):
            return [None]
        return [""] if empty or self._needs_content("assistant") else [_ABSENT, ""]


def _without_nulls(value: Any) -> Any:
    """Clients and Parquet files fill in null for each field that a part or a call does not have."""
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if item is not None}


def _text_of(part: Any) -> str | None:
    if isinstance(part, dict) and part.get("type") in _TEXT_TYPES:
        part = part.get("text")
    return part if isinstance(part, str) else None
