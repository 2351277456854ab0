"""The Jinja dialect that chat templates are written in, run in Jinja's immutable sandbox."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

# The variable that holds the callback for `{% generation %}`. No template can spell this name.
ON_GENERATION = "on generation"

_DICT_ATTRIBUTES = frozenset(dir(dict))
# `format` and `format_map` can read attributes, so Jinja wraps them.
_HARMLESS_STR_METHODS = frozenset(name for name in dir(str) if not name.startswith(("_", "format")))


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

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Most of a render is spent here, on `message.role` and `content.startswith`. Both
        # shortcuts give what the sandbox gives: a dict has no attribute of that name, so the
        # key is read, and a public str method other than `format` passes every check.
        kind = type(obj)
        if kind is dict and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute] if attribute in obj else self.undefined(obj=obj, name=attribute)
        if kind is str and attribute in _HARMLESS_STR_METHODS:
            return getattr(obj, attribute)
        return super().getattr(obj, attribute)
