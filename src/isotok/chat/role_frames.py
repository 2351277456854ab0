"""Finds the frames of a template that writes any role into them, as `[{{ message.role }}]` does.

No list holds those, so each is a pattern. All that stands between two turns is a frame whatever
word it has for the role. The tag alone is one only with a role that the chat uses, since `[link]`
and `<div>` are everywhere.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from isotok.chat.markers import finder_of
from isotok.chat.probes import ROLE
from isotok.chat.templates.text import OWN

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from isotok.chat.templates.rendering import Rendering, Span

ROLE_FINDER = re.compile(ROLE, re.IGNORECASE)
# These two are for UTF-8 bytes that are read as Latin-1.
_WORD = r"[A-Za-z_\x80-\xff](?:[\w\x80-\xff]|JOINER){1,63}"
_FLAGS = re.ASCII | re.IGNORECASE
# A role with other characters could hold a whole frame, and so hide it.
_NAME = re.compile(r"\w[\w .'-]{0,63}")


class RoleFrame(NamedTuple):
    text: str
    """With `ROLE` in the place of each role."""
    takes_any_word: bool


class RolePattern:
    def __init__(self, frame: RoleFrame, spell: Callable[[str], bytes]) -> None:
        """`spell` gives what the tokens of a text spell."""
        self.takes_any_word = frame.takes_any_word
        self.word = _WORD.replace("JOINER", " [_-] " if b" _ " in spell("a_a") else "-")
        spelled = spell(frame.text).lstrip(b" ").decode("latin-1")
        self.spaces = spelled[len(spelled.rstrip(" \r\n")) :]
        self.literals = ROLE_FINDER.split(spelled.removesuffix(self.spaces))
        written = ROLE_FINDER.split(frame.text.lstrip())
        self.written = re.compile(".{1,64}?".join(f"({re.escape(each)})" for each in written))
        self.written_spaces = len(frame.text) - len(frame.text.rstrip())

    def places(self, spelled: bytes, roles: Iterable[bytes]) -> Iterator[Span]:
        choices = [finder_of(role.decode("latin-1") for role in roles).pattern]
        slot = f"(?:{'|'.join(choices + [self.word] * self.takes_any_word)})"
        pattern = f"{slot.join(map(re.escape, self.literals))}(?={re.escape(self.spaces)})"
        finder, text, start = re.compile(pattern, _FLAGS), spelled.decode("latin-1"), 0
        # With one literal, the vocabulary cannot write the role.
        while len(self.literals) > 1 and (match := finder.search(text, start)):
            yield match.span()
            start = match.end() - len(self.literals[-1])  # its end may be the start of the next

    def is_own(self, rendering: Rendering, start: int, end: int) -> bool:
        """Whether the template wrote all but the role of the frame within those characters."""
        if rendering.authors(start, end) == {OWN}:
            return True
        return any(
            all(
                rendering.authors(*match.span(group)) == {OWN}
                for group in range(1, self.written.groups + 1)
                if match[group]
            )
            for match in self.written.finditer(rendering.text, start, end + self.written_spaces)
        )


def unusual_roles(roles: Iterable[object]) -> set[str]:
    names = {str(role) for role in roles if isinstance(role, str)}
    return set(filter(_NAME.fullmatch, names - {"system", "user", "assistant"}))
