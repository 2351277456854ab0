"""Finds the markers that frame a turn or a tool's result, by rendering small conversations.

A frame is what the template writes between two messages whatever they hold. So `<|im_start|>` and
`<tool_response>` are frames. `<think>` and `<tool_call>` are not: they come and go with what the
assistant says.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from isotok.chat import probes
from isotok.chat.forms import MessageForms
from isotok.chat.inputs import Message
from isotok.chat.markers import Markers
from isotok.chat.probes import NEXT_RESULT, NEXT_USER, REPLY, RESULT, ROLE, SYSTEM, USER
from isotok.chat.role_frames import ROLE_FINDER, RoleFrame
from isotok.chat.templates.rendering import Rendering

_PROSE = re.compile(r"(?:[^\W\d_]+[,.:]? ){3}")
# A gap without a marker is a frame as a whole, unless it is as common as `, ` or a blank line.
_DISTINCT = re.compile(r"[^\W\d_]|\S{3}")
_THINKING_FLAGS = ({}, *({"enable_thinking": on, "thinking": on} for on in (True, False)))
_MAX_NAMED_ROLES = 256


class Frames(NamedTuple):
    fixed: frozenset[str]
    """The markers, and whole gaps between turns where those have none."""
    of_any_role: frozenset[RoleFrame] = frozenset()
    role_tokens: frozenset[str] = frozenset()
    """The added tokens that a role can make, as in `'<|' + role + '|>'`."""
    inner: frozenset[str] = frozenset()
    """Markup within a turn, which may look like a role's frame."""


def find_frames(forms: MessageForms, markers: Markers) -> Frames:
    search = _Search(forms, markers)
    inner = frozenset(search.inner - search.found if search.of_any_role else ())
    return Frames(search.found, frozenset(search.of_any_role), frozenset(search.role_tokens), inner)


class _Search:
    def __init__(self, forms: MessageForms, markers: Markers) -> None:
        self.forms, self.markers = forms, markers
        self.gaps: set[str] = set()
        self.inner: set[str] = set()
        self.of_any_role: set[RoleFrame] = set()
        self.role_tokens: set[str] = set()
        two_turns = self._render(USER, REPLY, NEXT_USER)
        if two_turns is None and self._render(USER) is None:
            self.found = frozenset(markers.find("\0".join(forms.probes.template.texts)))
            return
        self.after_reply = _gap(two_turns, REPLY, NEXT_USER)
        system_opener = _PROSE.split(_gap(self._render(SYSTEM, USER), None, SYSTEM))[0]
        self.found = frozenset(markers.find(f"{self.after_reply}\0{system_opener}"))
        self._add_header()
        others = [*self._of_tools(), *self._of_other_turns()]
        self.found |= set(others) - self.inner
        self.gaps |= {self.after_reply, _gap(two_turns, USER, REPLY)}
        self.found |= set(filter(_DISTINCT.search, map(self._unmarked, self.gaps)))
        self._add_frames_of_any_role()

    def _render(self, *messages: Message, **variables: object) -> Rendering | None:
        return self.forms.probes.render(self.forms.adapted(list(messages)), **variables)

    def _add_header(self) -> None:
        """Sorts what stands between the user's text and the assistant's."""
        reasoned = REPLY | {"reasoning_content": probes.REASONING}
        headers = []
        unprompted = self._render(USER)
        for flags in _THINKING_FLAGS:
            for rest in ([REPLY], [reasoned], [REPLY, NEXT_USER], [reasoned, NEXT_USER]):
                gap = _gap(self._render(USER, *rest, **flags), USER, REPLY)
                self.inner.update(self.markers.find(gap))
                headers.append(gap.partition("\0")[0] if rest[0] is reasoned else gap)
            prompted = self._render(USER, add_generation_prompt=True, **flags)
            if prompted and unprompted and prompted.text != unprompted.text:
                prompt = _gap(prompted, USER, None)
                self.inner.update(self.markers.find(prompt))
                # With other flags, the text may differ and yet have no prompt.
                headers += [prompt] * (prompt != _gap(unprompted, USER, None))
        variants = [set(self.markers.find(header)) for header in headers if header]
        always = set.intersection(*variants) if variants else set()
        # An empty reasoning block can stand in every header.
        closers = (self.inner | self.forms.probes.template.literals) - self.found
        pairs = [(tag, closer) for tag in self.inner if (closer := _closer(tag)) in closers]
        self.found |= always - {tag for pair in pairs for tag in pair}
        self.inner.update(closer for _, closer in pairs)

    def _of_tools(self) -> Iterator[str]:
        for results in ([RESULT], [RESULT, NEXT_RESULT]):
            rendering = self._render(
                USER, probes.call(count=len(results), content=""), *results, REPLY
            )
            if rendering is None:
                continue
            own = _own_chars(rendering)
            question, answer = (rendering.text.find(each["content"]) for each in (USER, REPLY))
            starts = [start for index, start, *_ in rendering.regions() if index == 2]
            result = rendering.text.find(RESULT["content"])
            start = min(starts[0], result) if starts and result >= 0 else answer
            call = self.markers.find(own[question:start])
            framed = self.markers.find(own[start:answer])
            # Where a result opens like any turn, the call's last marker has closed one.
            between_turns = self.markers.find(self.after_reply)
            if call and framed and framed[0] in between_turns[1:]:
                yield call.pop()
            self.inner.update(call)
            yield from framed
            if start < answer:
                self._add_result_gaps(rendering, own[start:result])

    def _add_result_gaps(self, rendering: Rendering, opener: str) -> None:
        """A result can be a user's turn that starts with certain words."""
        shared = [
            cut for cut in self.markers.cuts(opener) if self.after_reply.endswith(opener[:cut])
        ]
        self.gaps |= {opener[shared[-1] :], _gap(rendering, RESULT, REPLY)}
        between_results = _gap(rendering, RESULT, NEXT_RESULT)
        if not between_results.startswith(("\0", '"')):  # no text gets out of a JSON string
            self.gaps.add(between_results)

    def _of_other_turns(self) -> Iterator[str]:
        gaps = [_gap(self._render(USER), None, USER), _gap(self._render(USER, REPLY), REPLY, None)]
        gaps.append(
            _gap(self._render(USER, REPLY, NEXT_USER, tools=probes.TOOLS), REPLY, NEXT_USER)
        )
        between = [_gap(self._render(USER, NEXT_USER), USER, NEXT_USER)]
        for system in (SYSTEM, SYSTEM | {"role": "developer"}):
            first, later = self._render(system, USER), self._render(USER, REPLY, system, NEXT_USER)
            gaps.append(_gap(first, None, system))
            between += _gap(first, system, USER), _gap(later, REPLY, system)
            between.append(_gap(self._render(USER, system, NEXT_USER), USER, system))
        between += self._gaps_of_named_roles()
        self.gaps.update(between)
        for gap in gaps + between:  # a tag in the middle of instructions is only mentioned
            passages = _PROSE.split(gap)
            yield from self.markers.find(passages[0])
            yield from self.markers.tokens.intersection(self.markers.find(passages[-1]))

    def _gap_before(self, role: str, *earlier: Message) -> str:
        message = NEXT_USER | {"role": role}
        return _gap(self._render(*earlier, message), earlier[-1], message)

    def _gaps_of_named_roles(self) -> Iterator[str]:
        """Any word of the template may be a role with a frame of its own, as `observation` is."""
        roles = sorted(self.forms.probes.roles.keys() - {"system", "user", "assistant", "tool"})
        unknown = self._gap_before(ROLE, USER, REPLY)
        for role in roles[:_MAX_NAMED_ROLES]:
            gap = self._gap_before(role, USER, REPLY)
            if gap.lower() != ROLE_FINDER.sub(role, unknown).lower():
                yield gap

    def _add_frames_of_any_role(self) -> None:
        for earlier in ([USER], [USER, REPLY], [USER, REPLY | {"role": ROLE}]):
            gap = self._gap_before(ROLE, *earlier)
            markers = self.markers.find(gap)
            if "\0" not in gap and ROLE_FINDER.search(gap) and self.found.isdisjoint(markers):
                self.of_any_role.add(RoleFrame(gap, bool(ROLE_FINDER.sub("", gap).strip())))
            for tag in filter(ROLE_FINDER.search, markers):
                self.of_any_role.add(RoleFrame(tag, takes_any_word=False))
                shape = re.compile(r"\w+".join(map(re.escape, ROLE_FINDER.split(tag))))
                self.role_tokens.update(filter(shape.fullmatch, self.markers.tokens))
        # A tag with a closer, such as `<think>`, is markup even if the template never writes it.
        self.inner.update(tag for tag in self.role_tokens if _closer(tag) in self.markers.tokens)
        self.role_tokens -= self.inner

    def _unmarked(self, gap: str) -> str:
        """The frame in a gap that has none of the markers found."""
        spans = self.markers.spans(gap)
        if any(gap[start:end] in self.found for start, end in spans):
            return ""
        before_inner = gap[: spans[0][0]] if spans else gap
        return max(before_inner.split("\0"), key=len).rstrip()


def _closer(tag: str) -> str:
    return f"{tag[0]}/{tag[1:]}"


def _own_chars(rendering: Rendering) -> str:
    """The text with a NUL for each typed character."""
    chars = list(rendering.text)
    for start, end in rendering.typed_spans():
        chars[start:end] = "\0" * (end - start)
    return "".join(chars)


def _gap(rendering: Rendering | None, first: Message | None, second: Message | None) -> str:
    """What stands between two messages' texts. None is the start or the end of the chat."""
    if rendering is None:
        return ""
    text = rendering.text
    start = text.find(first["content"]) if first else 0
    end = text.find(second["content"]) if second else len(text)
    if not 0 <= start <= end:
        return ""
    return _own_chars(rendering)[start + (len(first["content"]) if first else 0) : end]
