"""Which characters of a rendered chat a model would have generated.

The render knows which text it wrote for each assistant message. Of that, the model is given the
generation prompt, and stops at the token that ends its turn. Both are found by probes.
"""

from __future__ import annotations

from os.path import commonprefix
from typing import TYPE_CHECKING, Any, NamedTuple

from isotok.chat import probes
from isotok.chat.probes import NEXT_USER, REPLY, RESULT, USER
from isotok.chat.regions import message_regions
from isotok.chat.templates.text import OWN

if TYPE_CHECKING:
    from isotok.chat.forms import MessageForms
    from isotok.chat.inputs import Message
    from isotok.chat.markers import Markers
    from isotok.chat.request import ChatRequest
    from isotok.chat.templates.rendering import Region, Rendering, Span

ASSISTANT = ("assistant", "model")
_MAX_PROMPTS = 256


class Prompt(NamedTuple):
    """A generation prompt. Earlier turns often have only one of its `beginnings`, longest first."""

    beginnings: tuple[str, ...]
    heads: tuple[str, ...]
    """The marker or word that it starts with."""


class Turns:
    def __init__(self, forms: MessageForms, markers: Markers) -> None:
        self.forms, self.markers = forms, markers
        self.prompts: dict[Any, Prompt | None] = {}
        self.is_probed = self._render([USER, REPLY, NEXT_USER]) is not None
        self.user_closer = self._closer([USER, REPLY], 0)
        self.closer = self._closer([USER, REPLY, NEXT_USER], 1)
        self.final_closer = self._closer([USER, REPLY], 1)
        self.call_ending = self._call_ending()

    def _render(self, messages: list[Message], **variables: Any) -> Rendering | None:
        return self.forms.probes.render(self.forms.adapted(messages), **variables)

    def _closer(self, messages: list[Message], index: int) -> str:
        """What the template writes for a message after its content."""
        rendering = self._render(messages)
        if rendering is None:
            return ""
        before, content, _ = rendering.text.partition(messages[index]["content"])
        start = len(before + content)
        ends = [end for _, first, end, *_ in rendering.regions() if first < start <= end]
        return rendering.text[start : ends[0]] if ends else ""

    def _call_ending(self) -> str:
        """A marker that opens a tool's result, if it also stands after a call that has none yet."""
        waiting = self._render([USER, probes.call()])
        answered = self._render([USER, probes.call(), RESULT])
        starts = [start for i, start, *_ in answered.regions() if i == 2] if answered else []
        if not (waiting and answered and starts):
            return ""
        marker = self.markers.at(answered.text, starts[0])
        return marker if waiting.text == answered.text[: starts[0]] + marker else ""

    def generated_spans(self, request: ChatRequest, rendering: Rendering) -> list[Span]:
        messages, text = request.messages, rendering.text
        spans = []
        prompts: dict[bool, Prompt] = {}
        started = -1
        typed_before = 0
        for region in message_regions(request, rendering, self.user_closer, ASSISTANT):
            index, start, end, typed_start, typed_end = region
            if index >= 0 and messages[index].get("role") in ASSISTANT:
                after_tool = index > 0 and messages[index - 1].get("role") == "tool"
                prompt = prompts.get(after_tool)
                if prompt is None:
                    prompt = prompts[after_tool] = self._prompt(request, index, after_tool)
                if index > started:
                    start, started = _after_prompt(prompt, text, start, typed_before), index
                if end < len(text) or not request.is_continued:
                    end = self.end_of_turn(rendering, region, prompt.heads)
                spans.append((start, end))
            if typed_start < typed_end:
                typed_before = typed_end
        return spans

    def end_of_turn(
        self, rendering: Rendering, region: Region, prompt_heads: tuple[str, ...] = ()
    ) -> int:
        text = rendering.text
        _, _, end, _, typed_end = region
        if self.call_ending and text.startswith(self.call_ending, end):
            return end + len(self.call_ending)
        if self.closer.strip() or not self.is_probed:
            return typed_end + len(text[typed_end:end].rstrip())
        # The turn has no marker at its end, so the model stops by writing the one that follows.
        following = text[end : end + 8]
        start = end + len(following) - len(following.lstrip())
        marker = self.markers.at(text, start)
        is_own = bool(marker) and rendering.authors(start, start + len(marker)) == {OWN}
        is_stop = marker not in prompt_heads and (marker in self.markers.tokens or not self.closer)
        return start + len(marker) if is_own and is_stop else end

    def _prompt(self, request: ChatRequest, index: int, after_tool: bool) -> Prompt:
        """The generation prompt for `request.messages[index]`."""
        has_tools = bool(request.values["tools"])
        switches = self._switches(request)
        key = after_tool, has_tools, switches, repr(request.variables)
        prompt = self.prompts.get(key)
        if prompt is None:
            variables = request.variables | ({"tools": probes.TOOLS} if has_tools else {})
            chat = [{"role": role, "content": f"Swit7 {words}"} for role, words in switches]
            for messages in ([*chat, probes.call(), RESULT] if after_tool else chat, chat):
                prompt = prompt or self._prompt_between(
                    self._render(messages, **variables),
                    self._render(messages, **variables, add_generation_prompt=True),
                )
            if len(self.prompts) >= _MAX_PROMPTS:
                self.prompts.clear()
            self.prompts[key] = prompt
        if prompt is None and index:  # the template takes only conversations of a special shape
            values = request.values | {"messages": request.messages[:index]}
            render = request.template.render
            renderings = [
                render(values | {"add_generation_prompt": on}, request.size) for on in (False, True)
            ]
            prompt = self._prompt_between(*renderings)
        return prompt or Prompt((), ())

    def _switches(self, request: ChatRequest) -> tuple[tuple[str, str], ...]:
        """The words such as `/no_think` that the template looks for, in two messages that count."""
        words = request.template.switches
        if not words:
            return (("user", ""),)
        first = request.messages[0]
        users = (m for m in reversed(request.messages) if m.get("role") == "user")
        messages = [first] * (first.get("role") == "system") + [next(users, USER)]
        return tuple(
            (str(m["role"]), " ".join(word for word in words if word in str(m.get("content"))))
            for m in messages
        )

    def _prompt_between(self, bare: Rendering | None, prompted: Rendering | None) -> Prompt | None:
        if bare is None or prompted is None:
            return None
        # Some templates always write some of the prompt, or write it with the last message.
        ends = [end for index, _, end, *_ in prompted.regions() if index >= 0]
        shared = len(commonprefix([bare.text, prompted.text]))  # noqa: RUF071
        start = min([shared, *ends[-1:]])
        rest = prompted.text[start:]
        added = max(cut for cut in self.markers.cuts(rest) if start + cut <= shared)
        texts = rest[added:].lstrip(), rest.lstrip()
        beginnings = [[text[:cut] for cut in self.markers.cuts(text)[1:]] for text in texts]
        ordered = sorted({*beginnings[0], *beginnings[1]}, key=len, reverse=True)
        return Prompt(tuple(ordered), tuple(each[0] for each in beginnings if each))


def _after_prompt(prompt: Prompt, text: str, start: int, typed_before: int) -> int:
    """Where generation starts, for a message whose text starts at `start`."""
    at = start
    if not text.startswith(prompt.heads, at):
        following = text[at : at + 8]
        at += len(following) - len(following.lstrip())
        if not text.startswith(prompt.heads, at):  # it may be written with the message before
            at = max((text.rfind(head, typed_before, start) for head in prompt.heads), default=-1)
    if at >= 0:
        for beginning in prompt.beginnings:
            if text.startswith(beginning, at):
                return max(start, at + len(beginning))
    return start
