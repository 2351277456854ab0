"""Tells backends of edits to the stages that they have given out.

Those are real objects of `tokenizers`. Their classes cannot be subclassed, and a step may be shared
by many Sequences. So under the patch, edits are noticed on the classes, and then every backend
compares its stages. Without it the classes are untouched, and a backend compares at each use.
"""

import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from tokenizers import normalizers, pre_tokenizers, processors

from isotok.integrations.stock_stages import STOCK_BASES

_COPYING = ("__reduce__", "__reduce_ex__", "__copy__", "__deepcopy__")
_watchers: "dict[int, weakref.ref[Watcher]]" = {}
_comparing = threading.local()


class Watcher:
    __slots__ = ()

    def take_edits(self) -> None:
        raise NotImplementedError

    def _watch(self) -> None:
        key, forget = id(self), _watchers.pop
        _watchers[key] = weakref.ref(self, lambda _: forget(key, None))

    def _stop_watching(self) -> None:
        _watchers.pop(id(self), None)

    def __getattribute__(self, name: str) -> Any:
        if (name in _COPYING or not name.startswith("_")) and id(self) in _watchers:
            kind = type(self)
            _compare(self)
            if type(self) is not kind:  # the edit has retired it
                return getattr(self, name)
        return object.__getattribute__(self, name)


def edit_hooks() -> Iterator[tuple[type, str, Any]]:
    """What the patch replaces, as a class, a name and the new method."""
    for base in STOCK_BASES.values():
        yield base, "__setattr__", _telling(base.__setattr__)
    for module in (normalizers, pre_tokenizers, processors):
        yield module.Sequence, "__setitem__", _telling(module.Sequence.__setitem__)
    yield Watcher, "__getattribute__", object.__getattribute__


def catch_up(backend: Any) -> None:
    """For code that uses a backend without the patch, and reads none of its attributes."""
    if id(backend) in _watchers:
        _compare(backend)


def compare_all() -> None:
    for reference in _watchers.copy().values():
        if (watcher := reference()) is not None:
            _compare(watcher)


def _compare(watcher: Watcher) -> None:
    if not getattr(_comparing, "is_on", False):  # taking an edit uses the backend too
        _comparing.is_on = True
        try:
            watcher.take_edits()
        finally:
            _comparing.is_on = False


def _telling(edit: Callable[..., None]) -> Callable[[Any, Any, Any], None]:
    def edit_and_tell(stage: Any, key: Any, value: Any) -> None:
        edit(stage, key, value)
        compare_all()

    return edit_and_tell
