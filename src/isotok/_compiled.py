"""Finds the compiled modules, which are all linked into this module's own file.

Opening a library for each of them would take longer than loading a small tokenizer.
"""

from __future__ import annotations

import sys
from typing import Any

import cython
from cython.cimports.isotok._compiled import MODULE_NAMES

NAMES = frozenset(cython.cast(bytes, MODULE_NAMES).decode().split())
# The classes of importlib.machinery, without the time that importing it takes.
_own_spec: Any = sys.modules[__name__].__spec__
ModuleSpec, ExtensionFileLoader = type(_own_spec), type(_own_spec.loader)


class Finder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name not in NAMES:
            return None
        library = _own_spec.origin
        spec = ModuleSpec(name, ExtensionFileLoader(name, library), origin=library)
        spec.has_location = True
        return spec


# First, or Python would find the sources of these modules, which run only when compiled.
sys.meta_path.insert(0, Finder())
