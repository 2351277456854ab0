"""Imports the compiled modules, which are all linked into this module's own file.

Opening a library for each of them would take longer than loading a small tokenizer.
"""

from __future__ import annotations

import sys
from typing import Any

import cython
from cython.cimports.isotok._compiled import (
    MODULE_NAMES,
    create_module,
    module_definition,
    run_module,
)

_names = cython.cast(bytes, MODULE_NAMES).decode().split()
NUMBERS = {name: number for number, name in enumerate(_names)}
_own_spec: Any = sys.modules[__name__].__spec__
# The class of importlib.machinery, without the time that importing it takes.
ModuleSpec = type(_own_spec)


class Importer:
    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if target is None and (module := imported_before(name)) is not None:
            return ModuleSpec(name, Reuser(module))
        if name not in NUMBERS:
            return None
        spec = ModuleSpec(name, self, origin=_own_spec.origin)
        spec.has_location = True
        return spec

    def create_module(self, spec: Any) -> Any:
        return create_module(module_definition(NUMBERS[spec.name]), spec)

    def exec_module(self, module: Any) -> None:
        run_module(module, module_definition(NUMBERS[module.__name__]))


class Reuser:
    """Gives back a module that has gone from `sys.modules`, as after `mock.patch.dict`.

    A compiled module exists once in a process, and keeps the classes that it first imported. New
    copies of the other modules would have other classes.
    """

    def __init__(self, module: Any) -> None:
        self.module, self.first_spec = module, module.__spec__

    def create_module(self, spec: Any) -> Any:
        return self.module

    def exec_module(self, module: Any) -> None:
        module.__spec__ = self.first_spec


def imported_before(name: str) -> Any:
    """Finds it without `sys.modules`: an import makes each module an attribute of its package."""
    top, *parts = name.split(".")
    if top != PACKAGE.__name__:
        return None
    module: Any = PACKAGE
    for part in parts:
        module = getattr(module, "__dict__", {}).get(part)
    return module if isinstance(module, type(sys)) and module.__name__ == name else None


PACKAGE = sys.modules["isotok"]
IMPORTER = Importer()


def install() -> None:
    """Also mends a second import of the package after `sys.meta_path` has lost the importer."""
    sys.modules["isotok"] = PACKAGE
    if IMPORTER not in sys.meta_path:
        # First, or Python would find the sources of these modules, which run only when compiled.
        sys.meta_path.insert(0, IMPORTER)
