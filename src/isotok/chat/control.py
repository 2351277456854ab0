"""Which added tokens steer a chat, and which of them in a rendered chat are the template's own."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby

from jinja2 import nodes

from isotok.chat.disguise import cached_disguise, unused_stand_ins
from isotok.chat.request import SANDBOX, ChatRequest, run
from isotok.chat.sandbox import ChatTemplateError
from isotok.spec import AddedToken

_PUNCTUATION = re.compile(r"[^\w\s]")
# Each ends with the user, so that no template opens a reasoning block.
_PROBES = (
    ("user", "assistant", "user"),
    ("system", "user", "assistant", "user"),
    ("user", "assistant", "tool", "assistant", "user"),
)
_MAX_BRANCHING = 16


class ControlTokens:
    """The special tokens, and the other added tokens that a template writes between turns."""

    def __init__(
        self,
        source: str,
        named_tokens: Mapping[str, str],
        added: Mapping[int, AddedToken],
        listed: Collection[str] | None,
    ) -> None:
        """`listed`, from a model's config, replaces what is found by trying the template."""
        frames = _turn_frames(source, named_tokens) if listed is None else ""
        self.tokens = {
            token_id: token
            for token_id, token in added.items()
            if token.special
            or token.content in (listed or ())
            or (token.content in frames and _PUNCTUATION.search(token.content))
        }
        contents = sorted({token.content for token in self.tokens.values()})
        self._finder = re.compile(_any_of(contents, _MAX_BRANCHING) if contents else "(?!)")
        self._guards = _guards(contents, source)

    def find(self, text: str) -> list[re.Match[str]]:
        return list(self._finder.finditer(text))

    def typed_starts(self, request: ChatRequest, text: str) -> set[int]:
        """Where `text` has control tokens that the caller's data spells, wholly or in part."""
        data = "".join(request.strings)
        if not any(map(data.__contains__, self._guards)):
            return set()
        stand_ins = unused_stand_ins(len(self._guards), text, data)
        disguise = cached_disguise(request.source, self._guards, stand_ins)
        variables = request.settings | disguise.put_on(request.data)
        disguised = request.cut_at_end_mark(run(disguise.template, variables))
        if self._finder.findall(disguised) == self._finder.findall(text):
            return set()
        # Going by order and not by position allows for a template that escapes some of the data.
        real, twins = self.find(text), self.find(disguise.take_off(disguised))
        if [token[0] for token in real] != [twin[0] for twin in twins]:
            raise ChatTemplateError(
                "a message holds a control token, and this chat template rewrites it in a way that"
                " cannot be followed: remove it, or pass sanitize_control_tokens=False"
            )
        return {
            token.start()
            for token, twin in zip(real, twins, strict=True)
            if not disguised.startswith(twin[0], twin.start())
        }


def _turn_frames(source: str, named_tokens: Mapping[str, str]) -> str:
    """What the template writes around empty turns, or all of it if it refuses those."""
    texts = []
    for roles in _PROBES:
        messages = [{"role": role, "content": "x"} for role in roles]
        try:
            texts.append(ChatRequest(source, named_tokens, messages).render())
        except ChatTemplateError:
            continue
    return "\0".join(texts) or source


def _guards(contents: list[str], source: str) -> tuple[str, ...]:
    """Each token's first punctuation mark, or the whole token if it has none.

    Where a template can write the start of a token, such as `'<' + name`, the next mark too.
    """
    tree = SANDBOX.parse(source)
    literals = [node.data for node in tree.find_all(nodes.TemplateData)]
    literals += [node.value for node in tree.find_all(nodes.Const) if isinstance(node.value, str)]
    longest = max(map(len, contents), default=0)
    endings = {text[-size:] for text in literals for size in range(1, min(longest, len(text)) + 1)}
    guards = set()
    for content in contents:
        first = _PUNCTUATION.search(content)
        guards.add(first[0] if first else content)
        for size in range(first.end() if first else len(content), len(content)):
            if content[:size] in endings and (mark := _PUNCTUATION.search(content, size)):
                guards.add(mark[0])
    return tuple(sorted(guards))


def _any_of(words: Iterable[str], depth: int) -> str:
    """A regex for sorted words, as a tree: `re` would try a thousand alternatives at each `<`."""
    if not depth:
        return "|".join(map(re.escape, sorted(words, reverse=True)))
    branches = [
        f"{re.escape(first)}(?:{_any_of([word[1:] for word in group], depth - 1)})" if first else ""
        for first, group in groupby(words, key=lambda word: word[:1])
    ]
    return "|".join(reversed(branches))
