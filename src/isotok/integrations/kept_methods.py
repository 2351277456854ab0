"""Lets the tokenizers that were made under the patch keep its short ways after it is removed.

So a library can patch, load its own tokenizer and unpatch, and lose little speed. The classes are
as they were, so the methods go into each tokenizer's own attributes. `tok(...)` cannot, since
Python looks that up on the class.
"""

import functools
import weakref
from collections.abc import Callable
from types import MethodType
from typing import Any

from isotok import pickles
from isotok.integrations.edits import catch_up

_COPYING = ("__copy__", "__deepcopy__", "__getstate__", "__reduce__", "__reduce_ex__")
_tokenizers: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()


class KeptMethod:
    """Runs `short_way` while the tokenizer's class still has the method that this stands for."""

    def __init__(self, tokenizer: Any, name: str, short_way: Callable[..., Any] | None) -> None:
        self.tokenizer, self.name, self.short_way = tokenizer, name, short_way
        self.stock = getattr(type(tokenizer), name)
        functools.update_wrapper(self, MethodType(self.stock, tokenizer), updated=())

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        method = getattr(type(self.tokenizer), self.name)
        if self.short_way is not None and method is self.stock:
            catch_up(self.tokenizer._tokenizer)
            method = self.short_way
        return method(self.tokenizer, *args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        """For `datasets`, which pickles a tokenizer's attributes without asking it."""
        return pickles.reduced(type(self), self.tokenizer, self.name)

    @classmethod
    def _restore(cls, tokenizer: Any, name: str) -> "KeptMethod":
        return cls(tokenizer, name, None)


class KeptState(KeptMethod):
    """A tokenizer's `__getstate__`. A copy must not get methods that are bound to the original."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        state = vars(self.tokenizer)
        return {name: value for name, value in state.items() if not isinstance(value, KeptMethod)}


def note(tokenizer: Any) -> None:
    _tokenizers[id(tokenizer)] = tokenizer


def keep_short_ways(base: type, short_ways: dict[str, Any]) -> None:
    """Call this once `base` has its own methods again."""
    for reference in _tokenizers.valuerefs():
        if (tokenizer := reference()) is None or "__getstate__" in vars(tokenizer):
            continue
        kind, own = type(tokenizer), vars(tokenizer)
        if any(getattr(kind, name, None) is not getattr(object, name, None) for name in _COPYING):
            continue  # it copies itself in a way of its own
        own["__getstate__"] = KeptState(tokenizer, "__getstate__", None)
        for name, method in short_ways.items():
            if name != "__call__" and getattr(kind, name) is getattr(base, name):
                own.setdefault(name, KeptMethod(tokenizer, name, method))
