"""Stands in for tiktoken in programs that import it themselves."""

import sys
from types import ModuleType
from typing import Any

from isotok import tiktoken
from isotok.tiktoken import core, load, model, registry

_MODULES = {
    "tiktoken": tiktoken,
    "tiktoken.core": core,
    "tiktoken.load": load,
    "tiktoken.model": model,
    "tiktoken.registry": registry,
}


def patch_tiktoken() -> None:
    """Makes `import tiktoken` give `isotok.tiktoken`, whether or not tiktoken is installed.

    Modules that have imported it already get the new names too. Encodings that they have made
    stay tiktoken's own, and still count as instances of `tiktoken.Encoding`.
    """
    stock = {name: sys.modules.get(name) for name in _MODULES}
    sys.modules.update(_MODULES)
    if stock["tiktoken"] not in (None, tiktoken):
        _take_over({name: module for name, module in stock.items() if module is not None})


def _take_over(stock: dict[str, Any]) -> None:
    core.Encoding.register(stock["tiktoken.core"].Encoding)
    _keep_additions(stock["tiktoken.model"], stock["tiktoken.registry"])
    # By identity, since a module may hold any of them under any name.
    replacements: dict[int, Any] = {}
    for name, module in stock.items():
        replacements[id(module)] = ours = _MODULES[name]
        for key, value in vars(module).items():
            is_own = isinstance(value, dict) or getattr(value, "__module__", None) == name
            if is_own and not key.startswith("_") and hasattr(ours, key):
                replacements[id(value)] = getattr(ours, key)
    for name, module in sys.modules.copy().items():
        if issubclass(type(module), ModuleType) and not name.startswith("tiktoken."):
            # Not getattr, which would make a lazy module import all that it stands for.
            _rebind(object.__getattribute__(module, "__dict__"), replacements)
    # A function or a class may hold the package itself.
    _rebind(vars(stock["tiktoken"]), replacements)


def _rebind(names: dict[str, Any], replacements: dict[int, Any]) -> None:
    for key, value in names.copy().items():
        if id(value) in replacements:
            names[key] = replacements[id(value)]


def _keep_additions(stock_model: Any, stock_registry: Any) -> None:
    """The models and encodings that the program has registered, or a newer tiktoken knows."""
    model.MODEL_TO_ENCODING.update(stock_model.MODEL_TO_ENCODING)
    model.MODEL_PREFIX_TO_ENCODING.update(stock_model.MODEL_PREFIX_TO_ENCODING)
    published = set(registry.ENCODING_CONSTRUCTORS)
    for table in ("ENCODINGS", "ENCODING_CONSTRUCTORS"):
        entries = getattr(stock_registry, table) or {}
        getattr(registry, table).update({k: v for k, v in entries.items() if k not in published})
