"""Imports some modules of a package for real, and mocks the others, which need a GPU stack."""

import importlib.machinery
import sys
from pathlib import Path
from unittest.mock import MagicMock


class PartialFinder:
    def __init__(self, package, real, classes):
        self.package, self.real, self.classes = package, real, classes
        spec = importlib.machinery.PathFinder.find_spec(package) if real else None
        self.root = Path(spec.origin).parent.parent if spec else Path("nowhere")

    def find_spec(self, name, path, target=None):
        if name.partition(".")[0] == self.package and name not in self.real:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        module.__path__ = [str(self.root.joinpath(*module.__name__.split(".")))]
        mock = MagicMock(name=module.__name__)
        module.__getattr__ = lambda name: self.classes.get(name) or getattr(mock, name)


def import_only(package, *modules, classes=None):
    """`classes` are given out by name in place of mocks, which cannot be base classes."""
    real = {f"{package}.{name}" for name in modules}
    sys.meta_path.insert(0, PartialFinder(package, real, classes or {}))
