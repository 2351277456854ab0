"""Imports some modules of a package for real, and mocks the others, which need a GPU stack."""

import importlib.machinery
import sys
from pathlib import Path
from unittest.mock import MagicMock


class PartialFinder:
    def __init__(self, package, real):
        self.package, self.real = package, real
        self.root = Path(importlib.machinery.PathFinder.find_spec(package).origin).parent.parent

    def find_spec(self, name, path, target=None):
        if name.partition(".")[0] == self.package and name not in self.real:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        module.__path__ = [str(self.root.joinpath(*module.__name__.split(".")))]
        mock = MagicMock(name=module.__name__)
        module.__getattr__ = lambda name: getattr(mock, name)


def import_only(package, *modules):
    sys.meta_path.insert(0, PartialFinder(package, {f"{package}.{name}" for name in modules}))
