"""Opens the pickles of isotok 0.1, which name inner classes by the modules that they had then.

A module of that time that is gone is made up when a pickle asks for it. One that is still there,
but has lost a name, sets its `__getattr__` to `old_names(__name__)`.
"""

import sys
from collections.abc import Callable
from typing import Any

from isotok.pickles import find


def _tokenizer(kind: Any, state: Any) -> Any:
    return kind._restore(state)


def _stage(section: str, record: Any) -> Any:
    return find("Stage")._restore(section, record)


# By old module, each old name with today's stable name or a function that takes its place.
_MODULES: dict[str, dict[str, Any]] = {
    "isotok.api.assembly": {"Assembly": "Assembly"},
    "isotok.api.plan": {"State": "State"},
    "isotok.api.views": {"Token": "Token", "detached_view": _stage},
    "isotok.checkpoint": {},
    "isotok.checkpoint.model_tokenizer": {"ModelTokenizer": "ModelTokenizer"},
    "isotok.decoding.stream": {"DecodeStream": "DecodeStream"},
    "isotok.encoding": {"Encoding": "Encoding"},
    "isotok.engine.merges": {"Merges": "Merges"},
    "isotok.integrations.tables": {
        name: name for name in ("LazyMerges", "SharedDict", "SharedList")
    },
    "isotok.tokenizer": {"Tokenizer": "Tokenizer", "_restore": _tokenizer},
}


def old_names(module: str) -> Callable[[str], Any]:
    def get(name: str) -> Any:
        target = _MODULES[module].get(name)
        if target is None:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return find(target) if isinstance(target, str) else target

    return get


class _GoneModules:
    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name not in _MODULES:
            return None
        from importlib.machinery import ModuleSpec

        loader: Any = self
        return ModuleSpec(name, loader, is_package=not _MODULES[name])

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        module.__getattr__ = old_names(module.__name__)


sys.meta_path.append(_GoneModules())  # last, so that a real module wins
