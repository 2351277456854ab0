"""Gives each new transformers tokenizer its backend.

A backend that transformers builds itself is converted once the base class has set it up. One that
comes from a tokenizer.json is compiled from the file, and `tokenizers` never reads that file.
"""

from __future__ import annotations

from contextvars import ContextVar
from pathlib import Path
from typing import Any

from isotok.api.tokenizer import Tokenizer
from isotok.errors import SpecError
from isotok.integrations.backend import CANNOT_RUN, Backend, log_fallback, logger
from isotok.integrations.class_tables import share_tables
from isotok.integrations.kept_methods import note
from isotok.integrations.rebuilding import Rebuild, Unsupported


class Load:
    """One call of `from_pretrained`, until its tokenizer reaches the base class's `__init__`."""

    def __init__(self, kind: type, arguments: dict[str, Any], stays_stock: bool = False) -> None:
        self.kind = kind
        self.arguments = arguments
        self.stays_stock = stays_stock
        self.rebuild: Rebuild | None = None
        self.is_open = True


_current: ContextVar[Load | None] = ContextVar("load", default=None)


def _open_load(kind: type) -> Load | None:
    load = _current.get()
    return load if load is not None and load.kind is kind and load.is_open else None


class Loader:
    def __init__(self, base: Any, file_wins: bool) -> None:
        self.base = base
        self.file_wins = file_wins
        self.stock_init = base.__init__
        self.stock_load = base._from_pretrained.__func__
        self.stock_convert = base.convert_to_native_format.__func__
        self.logged: set[tuple[str, ...]] = set()

    def methods(self) -> dict[str, Any]:
        """Plain functions, since a bound method would not be given the tokenizer."""
        return {
            "_from_pretrained": lambda cls, /, *args, **kwargs: self.load(cls, args, kwargs),
            "convert_to_native_format": lambda cls, /, *args, **kwargs: self.convert(
                cls, args, kwargs
            ),
            "__init__": lambda tokenizer, /, *args, **kwargs: self.init(tokenizer, args, kwargs),
        }

    def load(self, kind: type, args: tuple[Any, ...], arguments: dict[str, Any]) -> Any:
        load = Load(kind, arguments)
        try:
            tokenizer = self.run(load, *args)
        except Unsupported as cause:
            tokenizer = self.run(Load(kind, arguments, stays_stock=True), *args)
            log_fallback(kind.__name__, cause)
            return tokenizer
        if load.rebuild is not None and (changed := load.rebuild.finish(tokenizer)):
            self.log_change(tokenizer, changed)
        return tokenizer

    def run(self, load: Load, files: dict[str, Any], *args: Any) -> Any:
        token = _current.set(load)
        try:
            # transformers takes entries out of `files`, and a second attempt needs them.
            return self.stock_load(load.kind, dict(files), *args, **load.arguments)
        finally:
            _current.reset(token)

    def convert(self, kind: type, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        load, path = _open_load(kind), _tokenizer_file(kwargs)
        if load is not None and not load.stays_stock and path and not args:
            if kind is self.base or "__init__" not in vars(kind) or kwargs.get("trust_remote_code"):
                # The file is the whole tokenizer here, as it is without the patch.
                unused = ("trust_remote_code", "tokenizer_object")
                return {name: value for name, value in kwargs.items() if name not in unused}
            if self.file_wins:
                load.rebuild = Rebuild(kind, self.base, path, load.arguments)
                return load.rebuild.class_arguments(kwargs)
        return self.stock_convert(kind, *args, **kwargs)

    def init(self, tokenizer: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        load = _open_load(type(tokenizer))
        given, path = kwargs.get("tokenizer_object"), _tokenizer_file(kwargs)
        stays_stock = load is not None and load.stays_stock
        cause: object = None
        if load is not None and load.rebuild is not None:
            own = tokenizer._tokenizer if given is None else given
            kwargs["tokenizer_object"] = load.rebuild.backend(own, kwargs)
        elif isinstance(given, Tokenizer):
            kwargs["tokenizer_object"] = given if isinstance(given, Backend) else Backend(given)
        elif given is None and path and not stays_stock:
            try:
                kwargs["tokenizer_object"] = Backend.from_file(path)
            except SpecError as error:
                cause = error
        if load is not None:
            load.is_open = False
        self.stock_init(tokenizer, *args, **kwargs)
        if not (stays_stock or cause or isinstance(tokenizer._tokenizer, Backend)):
            try:
                tokenizer._tokenizer = Backend.from_stock(tokenizer._tokenizer)
            except CANNOT_RUN as error:
                cause = error
        if cause:
            log_fallback(type(tokenizer).__name__, cause)
        share_tables(tokenizer)
        if type(tokenizer._tokenizer) is Backend:
            note(tokenizer)
            if given is None:  # so only the base class has seen its stages
                tokenizer._tokenizer.forget_lent([*kwargs.values(), *vars(tokenizer).values()])

    def log_change(self, tokenizer: Any, sections: list[str]) -> None:
        facts = (tokenizer.name_or_path, ", ".join(sections), type(tokenizer).__name__)
        if facts not in self.logged:
            self.logged.add(facts)
            logger.warning(
                "%s: isotok takes the %s from tokenizer.json, where %s would use its own, so some"
                ' texts get other ids than without the patch. stages="class" keeps those ids,'
                " as does ISOTOK_STAGES=class in a serving engine.",
                *facts,
            )


def _tokenizer_file(kwargs: dict[str, Any]) -> Any:
    path = kwargs.get("tokenizer_file")
    return path if path is not None and Path(path).is_file() else None
