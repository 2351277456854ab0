"""Puts the patch into transformers and tokenizers, and takes it out again."""

import functools
import sys
import threading
from collections.abc import Collection
from types import ModuleType
from typing import Any

import tokenizers
import transformers
from transformers import tokenization_utils_base
from transformers.tokenization_utils_tokenizers import TokenizersBackend

from isotok.encoding.encoding import Encoding
from isotok.integrations import expectations
from isotok.integrations.backend import logger
from isotok.integrations.calls import fast_methods
from isotok.integrations.chat_masks import with_masks
from isotok.integrations.conversions import conversion_methods
from isotok.integrations.edits import compare_all, edit_hooks
from isotok.integrations.expectations import RESTATED
from isotok.integrations.kept_methods import keep_short_ways
from isotok.integrations.loading import Loader
from isotok.integrations.stream import DecodeStream, StockStream
from isotok.integrations.training import on_isotok

_VERSION = f"transformers {transformers.__version__}"
_INHERITED = object()
_lock = threading.RLock()
_originals: dict[tuple[Any, str], Any] = {}
_installed_short_ways: dict[str, Any] = {}


def install(file_wins: bool) -> None:
    with _lock:
        _put_back()
        if missing := _missing_names():
            log_once(f"isotok leaves all to tokenizers: {_VERSION} has no {', '.join(missing)}")
            return
        unknown = expectations.unknown_methods(TokenizersBackend)
        _installed_short_ways.update(_short_ways(unknown))
        for name, method in (_installed_short_ways | _loader_methods(unknown, file_wins)).items():
            replace_method(name, method)
        replace_method("apply_chat_template", with_masks(TokenizersBackend.apply_chat_template))
        if training := getattr(TokenizersBackend, "train_new_from_iterator", None):
            replace_method("train_new_from_iterator", on_isotok(training))
        # BatchEncoding asks this name whether it was given one encoding or a list of them.
        replace(tokenization_utils_base, "EncodingFast", tokenizers.Encoding | Encoding)
        _rebind_stream(StockStream, DecodeStream)
        compare_all()
        for owner, name, method in edit_hooks():
            replace(owner, name, method)


def is_installed() -> bool:
    return bool(_originals)


@functools.cache
def log_once(message: str) -> None:
    logger.warning("%s", message)


def _missing_names() -> list[str]:
    """Without these, the patch has nothing to hold on to."""
    methods = (
        "_from_pretrained convert_to_native_format _decode batch_decode decode encode tokenize"
        " convert_ids_to_tokens convert_tokens_to_ids convert_tokens_to_string apply_chat_template"
    )
    needed = [(TokenizersBackend, name) for name in methods.split()]
    needed.append((tokenization_utils_base, "EncodingFast"))
    return [name for owner, name in needed if not hasattr(owner, name)]


def _short_ways(unknown: Collection[str]) -> dict[str, Any]:
    methods = fast_methods(TokenizersBackend) | conversion_methods(TokenizersBackend)
    changed = {path for name in methods for path in RESTATED[name] if path in unknown}
    slower = [name for name in methods if not changed.isdisjoint(RESTATED[name])]
    if slower:
        log_once(
            f"isotok does not know {_VERSION}'s {', '.join(sorted(changed))}. So"
            f" {', '.join(slower)} run transformers' own code on isotok's backend, which is slower."
        )
    return {name: method for name, method in methods.items() if name not in slower}


def _loader_methods(unknown: Collection[str], file_wins: bool) -> dict[str, Any]:
    methods = Loader(TokenizersBackend, file_wins).methods()
    if (
        "convert_to_native_format" not in unknown
        and expectations.has_parameters(TokenizersBackend._from_pretrained, "resolved_vocab_files")
        and expectations.bytecode_names_attributes()
    ):
        return methods
    log_once(
        f"isotok does not know how {_VERSION} loads a tokenizer on this Python. So it runs the"
        ' stages that each class builds, as with stages="class".'
    )
    return {"__init__": methods["__init__"]}


def remove() -> None:
    with _lock:
        short_ways = _installed_short_ways.copy()
        _put_back()
        if short_ways:
            keep_short_ways(TokenizersBackend, short_ways)


def _put_back() -> None:
    _installed_short_ways.clear()
    if _originals:
        _rebind_stream(DecodeStream, StockStream)
    while _originals:
        (owner, name), original = _originals.popitem()
        if original is _INHERITED:
            delattr(owner, name)
        else:
            setattr(owner, name, original)


def replace(owner: Any, name: str, value: Any) -> None:
    _originals.setdefault((owner, name), vars(owner).get(name, _INHERITED))
    setattr(owner, name, value)


def replace_method(name: str, method: Any) -> None:
    """Keeps the signature and the docstring, which callers inspect."""
    original = getattr(TokenizersBackend, name)
    if hasattr(original, "__func__"):
        method = classmethod(functools.wraps(original.__func__)(method))
    else:
        method = functools.wraps(original)(method)
    replace(TokenizersBackend, name, method)


def _rebind_stream(old: type, new: type) -> None:
    """Reaches `tokenizers.decoders`, and each module that has imported the name from it."""
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), ModuleType) and not name.startswith("isotok."):
            # Not getattr, which would make a lazy module import all that it stands for.
            names = object.__getattribute__(module, "__dict__")
            if names.get("DecodeStream") is old:
                names["DecodeStream"] = new
