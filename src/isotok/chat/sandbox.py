"""The Jinja dialect that chat templates are written in, run in Jinja's immutable sandbox."""

import json
from collections.abc import Callable
from datetime import datetime
from types import BuiltinMethodType
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

# The variable that holds the callback for `{% generation %}`. No template can spell this name.
ON_GENERATION = "on generation"

_DICT_ATTRIBUTES = frozenset(dir(dict))
_OPEN_ATTRIBUTES: dict[type, frozenset[str]] = {
    # `format` and `format_map` can read attributes, so Jinja wraps them.
    str: frozenset(name for name in dir(str) if not name.startswith(("_", "format"))),
    dict: frozenset(("get", "items", "keys", "values")),
    LoopContext: frozenset(("first", "index", "index0", "last", "length")),
}
_ABSENT = object()


class ChatTemplateError(jinja2.TemplateError, ValueError):
    """A template refused a conversation, failed on it, or does not compile."""


class _GenerationTag(Extension):
    """`{% generation %}...{% endgeneration %}` marks what the assistant wrote."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(self.call_method("report"), [], [], body, lineno=line)

    @jinja2.pass_context
    def report(self, context: Context, caller: Callable[[], str]) -> str:
        text = caller()
        if callback := context.get(ON_GENERATION):
            callback(len(text))
        return text


class _DictMaker:
    """Stands in for `dict`, since a real type would lead a template to Python's internals."""

    __call__: Any = staticmethod(dict)
    fromkeys = staticmethod(dict.fromkeys)


class _PublicNamespace(Namespace):
    """Refuses names such as `__html__`, through which Jinja would call what a template stored."""

    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        super().__init__()
        for name, value in dict(*args, **kwargs).items():
            self[name] = value

    def __setitem__(self, name: str, value: Any) -> None:
        if isinstance(name, str) and name.startswith("_"):
            raise SecurityError(f"a namespace cannot hold the private name {name!r}")
        Namespace.__setitem__(self, name, value)


def _raise_exception(message: str) -> NoReturn:
    raise ChatTemplateError(message)


def to_json(
    value: Any,
    ensure_ascii: bool = False,
    indent: int | str | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    """Unlike Jinja's own filter, this keeps the order of keys and does not escape for HTML."""
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


class ChatSandbox(ImmutableSandboxedEnvironment):
    def __init__(self) -> None:
        super().__init__(
            trim_blocks=True, lstrip_blocks=True, extensions=[_GenerationTag, loopcontrols]
        )
        self.filters["tojson"] = to_json
        self.globals.update(
            dict=_DictMaker(),
            namespace=_PublicNamespace,
            raise_exception=_raise_exception,
            strftime_now=lambda pattern: datetime.now().strftime(pattern),
        )

    # Most of a render is spent in the sandbox's checks, on `message.role`, `loop.last` and
    # `content.startswith(...)`. These shortcuts are for cases that are sure to pass all of them.

    def getattr(self, obj: Any, attribute: str) -> Any:
        kind = type(obj)
        if kind is dict and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        if attribute in _OPEN_ATTRIBUTES.get(kind, ()):
            return getattr(obj, attribute)
        # A namespace holds only what the template was allowed to reach.
        if kind is _PublicNamespace and not attribute.startswith("_"):
            value = getattr(obj, attribute, _ABSENT)
            if value is not _ABSENT:
                return value
        return super().getattr(obj, attribute)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if type(function) is BuiltinMethodType and type(function.__self__) in (str, dict):
            # Jinja passes these two for functions that take the context.
            kwargs.pop("_loop_vars", None)
            kwargs.pop("_block_vars", None)
            return function(*args, **kwargs)
        return super().call(context, function, *args, **kwargs)
