"""Wraps an engine's functions as it imports them, if they are as expected.

A plugin runs in every process, before most of the engine is imported, and must not import the rest.
"""

import functools
import importlib.abc
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from isotok.integrations import hooks

Wrapper = TypeVar("Wrapper", bound=Callable[..., Any])


class Feature:
    """Wrappers that are right only together. If one does not fit, all leave the engine alone."""

    def __init__(self, engine: str, name: str) -> None:
        self.engine, self.name = engine, name
        self.wrappers: list[tuple[str, str, Callable[..., Any]]] = []
        self.is_on = False

    def wraps(self, module: str, path: str) -> Callable[[Wrapper], Wrapper]:
        """A wrapper's first argument makes the engine's own call, with the same arguments.

        Its other parameters are those that it needs of the wrapped function's, by their names.
        """

        def register(wrapper: Wrapper) -> Wrapper:
            self.wrappers.append((f"{self.engine}.{module}", path, wrapper))
            return wrapper

        return register

    def install(self) -> None:
        self.is_on = True
        for module, path, wrapper in self.wrappers:
            if module in sys.modules:
                self._wrap(path, wrapper, sys.modules[module])
            elif _exists(module):
                _FINDER.after_import(module, functools.partial(self._wrap, path, wrapper))
            else:
                self._give_up(f"there is no module {module}")

    def _wrap(self, path: str, wrapper: Callable[..., Any], module: ModuleType) -> None:
        if not hooks.is_installed():
            return
        holder, _, name = path.rpartition(".")
        owner = getattr(module, holder, None) if holder else module
        original = inspect.getattr_static(owner, name, None)
        if not inspect.isfunction(original):
            self._give_up(f"{module.__name__} has no function {path}")
            return
        parameters = inspect.signature(original).parameters
        needed = list(inspect.signature(wrapper).parameters)[1:]
        if missing := [name for name in needed if name not in parameters]:
            self._give_up(f"{module.__name__}.{path} has no parameter {missing[0]}")
            return
        places = [(name, [*parameters].index(name), parameters[name].default) for name in needed]

        @functools.wraps(original)
        def wrapped(*args: Any, **kwargs: Any) -> Any:
            if not self.is_on:
                return original(*args, **kwargs)
            values = [
                args[index] if index < len(args) else kwargs.get(name, default)
                for name, index, default in places
            ]
            return wrapper(functools.partial(original, *args, **kwargs), *values)

        hooks.replace(owner, name, wrapped)

    def _give_up(self, cause: str) -> None:
        if self.is_on:
            self.is_on = False
            hooks.log_once(f"isotok leaves {self.name} to this release of {self.engine}: {cause}")


def _exists(module: str) -> bool:
    """Unlike `find_spec`, this imports none of the packages above it."""
    top, *names = module.split(".")
    stems = [Path(folder, *names) for folder in sys.modules[top].__path__]
    return any(stem.is_dir() or stem.with_suffix(".py").exists() for stem in stems)


class _Finder(importlib.abc.MetaPathFinder):
    """Lets the other finders find a module, and has its loader call back once it has run."""

    def __init__(self) -> None:
        self.callbacks: dict[str, list[Callable[[ModuleType], None]]] = {}

    def after_import(self, module: str, callback: Callable[[ModuleType], None]) -> None:
        self.callbacks.setdefault(module, []).append(callback)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in self.callbacks:
            return None
        others = (
            finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self
        )
        spec: Any = next(filter(None, others), None)
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_call_back(module: ModuleType) -> None:
                execute(module)
                for callback in self.callbacks.pop(name, ()):
                    callback(module)

            spec.loader.exec_module = execute_and_call_back
        return spec


_FINDER = _Finder()
