"""`train_new_from_iterator` on isotok's trainers."""

from types import FunctionType
from typing import Any

from isotok.integrations.backend import Backend


def on_isotok(method: Any) -> Any:
    """The same method, but the tokenizer that it builds and trains is a Backend.

    It gets its own copy of its module's names, so the rest of that module sees no change. A
    Backend takes the trainers of `tokenizers`, and reads their options.
    """
    names = method.__globals__ | {"TokenizerFast": Backend}
    copy = FunctionType(method.__code__, names, None, method.__defaults__, method.__closure__)
    copy.__kwdefaults__ = method.__kwdefaults__
    return copy
