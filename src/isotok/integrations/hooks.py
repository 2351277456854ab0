"""Puts the patch into transformers and tokenizers, and takes it out again."""

import functools
import sys
import threading
from types import ModuleType
from typing import Any

import tokenizers
from transformers import tokenization_utils_base
from transformers.tokenization_utils_tokenizers import TokenizersBackend

from isotok.encoding.encoding import Encoding
from isotok.integrations.calls import fast_methods
from isotok.integrations.loading import Loader
from isotok.integrations.stream import DecodeStream, StockStream

_INHERITED = object()
_lock = threading.RLock()
_originals: dict[tuple[Any, str], Any] = {}


def install(file_wins: bool) -> None:
    with _lock:
        remove()
        for name, method in fast_methods(TokenizersBackend).items():
            _replace_method(name, method)
        for name, method in Loader(TokenizersBackend, file_wins).methods().items():
            _replace_method(name, method)
        # BatchEncoding asks this name whether it was given one encoding or a list of them.
        _replace(tokenization_utils_base, "EncodingFast", tokenizers.Encoding | Encoding)
        _rebind_stream(StockStream, DecodeStream)


def remove() -> None:
    with _lock:
        if _originals:
            _rebind_stream(DecodeStream, StockStream)
        while _originals:
            (owner, name), original = _originals.popitem()
            if original is _INHERITED:
                delattr(owner, name)
            else:
                setattr(owner, name, original)


def _replace(owner: Any, name: str, value: Any) -> None:
    _originals[owner, name] = vars(owner).get(name, _INHERITED)
    setattr(owner, name, value)


def _replace_method(name: str, method: Any) -> None:
    """Keeps the signature and the docstring, which callers inspect."""
    original = getattr(TokenizersBackend, name)
    if hasattr(original, "__func__"):
        method = classmethod(functools.wraps(original.__func__)(method))
    else:
        method = functools.wraps(original)(method)
    _replace(TokenizersBackend, name, method)


def _rebind_stream(old: type, new: type) -> None:
    """Reaches `tokenizers.decoders`, and each module that has imported the name from it."""
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), ModuleType) and not name.startswith("isotok."):
            # Not getattr, which would make a lazy module import all that it stands for.
            names = object.__getattribute__(module, "__dict__")
            if names.get("DecodeStream") is old:
                names["DecodeStream"] = new
