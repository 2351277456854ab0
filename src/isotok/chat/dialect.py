"""All that has been found out about one template for one tokenizer, and the cache of it."""

from __future__ import annotations

import weakref
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from isotok.chat.forms import MessageForms
from isotok.chat.frames import Frames, find_frames
from isotok.chat.guard import Guard
from isotok.chat.markers import Markers
from isotok.chat.probes import Probes
from isotok.chat.templates.template import compile_template
from isotok.chat.templates.text import Own
from isotok.chat.turns import Turns

if TYPE_CHECKING:
    from isotok.api.assembly import Assembly

Items = tuple[tuple[str, Any], ...]


class Dialect:
    """Threads may both make a lazy part, and one copy is kept. A lock could hang a forked child."""

    def __init__(self, known: Dialects, source: str, named: Items, flags: Items) -> None:
        """`flags` has each variable's value if that is a bool, or else None."""
        self.known = known
        self.template = compile_template(source)
        self.named = {name: Own(token) for name, token in named if token is not None}
        settings = self.named | {name: value for name, value in flags if value is not None}
        other_names = [name for name, value in flags if value is None]
        self.probes = Probes(self.template, settings, other_names)
        self.forms = MessageForms(self.probes)
        self.guard = lru_cache(maxsize=16)(self._guard)
        self._turns: Turns | None = None

    def _guard(self, listed: tuple[str, ...] | None, allowed: frozenset[str]) -> Guard:
        """`listed`, from a model's config, replaces what is found by trying the template."""
        if listed is None:
            frames = find_frames(self.forms, self.known.markers())
        else:
            frames = Frames(frozenset(listed))
        named = frozenset(map(str, self.named.values()))
        return self.known.guard(frames, named, allowed)

    def turns(self) -> Turns:
        if self._turns is None:
            self._turns = Turns(self.forms, self.known.markers())
        return self._turns


class Dialects:
    """For one state of a tokenizer's vocabulary."""

    def __init__(self, assembly: Assembly) -> None:
        weak: Assembly = weakref.proxy(assembly)  # or the cache would keep its own key alive
        self.get = lru_cache(maxsize=64)(lambda *key: Dialect(self, *key))
        self.guard = lru_cache(maxsize=16)(lambda *key: Guard(weak, *key))
        self.markers = lru_cache(maxsize=1)(lambda: Markers(weak.added.ids))


_KNOWN: weakref.WeakKeyDictionary[Assembly, Dialects] = weakref.WeakKeyDictionary()


def dialects_of(assembly: Assembly) -> Dialects:
    return _KNOWN.get(assembly) or _KNOWN.setdefault(assembly, Dialects(assembly))
