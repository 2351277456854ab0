"""The Jinja dialect that chat templates are written in, on top of Jinja's immutable sandbox."""

import json
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from isotok.chat.errors import ChatTemplateError
from isotok.chat.templates.objects import Namespace

# The variable that holds the render's `TemplateRun`. No template can spell this name.
RUN = "the run"
# These take constant time, and make no text.
_FREE_FILTERS = frozenset(("count", "d", "default", "first", "last", "length"))
_FREE_TESTS = frozenset(
    "boolean callable defined escaped false float integer iterable mapping none number"  # noqa: SIM905
    " sameas sequence string true undefined".split()
)
_COMPACT_JSON = json.JSONEncoder(ensure_ascii=False).encode


def operation(name: str, *args: nodes.Expr) -> nodes.Call:
    """A call of the method `name` of the render's `TemplateRun`."""
    return nodes.Call(nodes.EnvironmentAttribute(name), list(args), [], None, None)


class _GenerationTag(Extension):
    """`{% generation %}...{% endgeneration %}` marks what the assistant wrote."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.CallBlock(operation("generation"), [], [], body, lineno=line)


class _DictMaker:
    """Stands in for `dict`, since a real type would lead a template to Python's internals."""

    __call__: Any = staticmethod(dict)
    fromkeys = staticmethod(dict.fromkeys)


def _raise_exception(message: str) -> NoReturn:
    raise ChatTemplateError(str(message))


def _to_json(
    value: Any,
    ensure_ascii: bool = False,
    indent: int | str | None = None,
    separators: tuple[str, str] | None = None,
    sort_keys: bool = False,
) -> str:
    """Unlike Jinja's own filter, this keeps the order of keys and does not escape for HTML."""
    if indent is None and not (ensure_ascii or separators or sort_keys):
        return _COMPACT_JSON(value)
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


def _metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Sends a filter or a test through the `TemplateRun`, also where `map` or `select` calls it."""
    wants = getattr(getattr(function, "jinja_pass_arg", None), "name", None)

    @jinja2.pass_context
    def metered(context: Context, /, *args: Any, **kwargs: Any) -> Any:
        bound = function
        if wants == "context":
            bound = partial(function, context)
        elif wants:
            bound = partial(function, context.eval_ctx if wants == "eval_context" else SANDBOX)
        return context.parent[RUN].filter(name, bound, args, kwargs)

    return metered


class ChatSandbox(ImmutableSandboxedEnvironment):
    def __init__(self) -> None:
        # The optimizer would work out `9 ** 9 ** 9` while compiling, with no budget.
        super().__init__(
            trim_blocks=True,
            lstrip_blocks=True,
            extensions=[_GenerationTag, loopcontrols],
            optimized=False,
        )
        self.filters["tojson"] = _to_json
        tables: list[tuple[Any, frozenset[str]]] = [
            (self.filters, _FREE_FILTERS),
            (self.tests, _FREE_TESTS),
        ]
        for table, free in tables:
            table.update({name: _metered(name, table[name]) for name in table.keys() - free})
        self.new_namespace = lambda *args, **kwargs: Namespace(*args, **kwargs)
        del self.globals["lipsum"]
        self.globals.update(
            dict=_DictMaker(),
            namespace=self.new_namespace,
            raise_exception=_raise_exception,
            strftime_now=lambda pattern: datetime.now().strftime(pattern),
        )


SANDBOX = ChatSandbox()
