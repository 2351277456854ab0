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
        if name not in NUMBERS:
            return None
        spec = ModuleSpec(name, self, origin=_own_spec.origin)
        spec.has_location = True
        return spec

    def create_module(self, spec: Any) -> Any:
        return create_module(module_definition(NUMBERS[spec.name]), spec)

    def exec_module(self, module: Any) -> None:
        run_module(module, module_definition(NUMBERS[module.__name__]))


# First, or Python would find the sources of these modules, which run only when compiled.
sys.meta_path.insert(0, Importer())
