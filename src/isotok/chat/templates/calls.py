"""The filters, methods and operators of a template: what each costs, and whose text it returns."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sized
from typing import TYPE_CHECKING, Any, Protocol

from isotok.chat.templates import costs
from isotok.chat.templates.cutting import cut
from isotok.chat.templates.survey import Survey
from isotok.chat.templates.text import AUTHOR, OWN, TYPED, UNSURE, Own, Traced, origins_of, traced

if TYPE_CHECKING:
    from jinja2.runtime import Context

    from isotok.chat.templates.budget import Budget

Arguments = tuple[Any, ...]
Keywords = dict[str, Any]

# These pass on the items of a list without looking into them, or by way of another filter or test.
_SHALLOW = frozenset("items list map reject rejectattr reverse select selectattr".split())  # noqa: SIM905
_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
# Masking leaves these alone, since they decide where a text is escaped, broken or trimmed.
_UNMASKED = frozenset([*map(chr, range(33)), "\\", '"', "'"])
_UNMASKED_IN_HTML = _UNMASKED | set("<>&")


class Render(Protocol):
    @property
    def budget(self) -> Budget: ...
    def join(self, *values: Any) -> Any: ...


def operate(run: Render, left: Any, symbol: str, right: Any) -> Any:
    function = _OPERATORS[symbol]
    if isinstance(left, str) or isinstance(right, str):
        return follow(run, symbol, function, (left, right), {})
    run.budget.allow(costs.of_arithmetic(left, symbol, right))
    return function(left, right)


def call(run: Render, context: Context, function: Any, args: Arguments, kwargs: Keywords) -> Any:
    sandbox: Any = context.environment
    method = getattr(function, "__wrapped__", function)  # the sandbox wraps `format`
    owner, name = getattr(method, "__self__", None), getattr(method, "__name__", "")
    if not isinstance(owner, str | bytes | int | list | tuple):
        Survey((args, kwargs), run.budget)
        return sandbox.call(context, function, *args, **kwargs)

    def invoke_on(owner: Any, /, *args: Any, **kwargs: Any) -> Any:
        return sandbox.getattr(owner, name)(*args, **kwargs)

    return _apply(run, name, invoke_on, (owner, *args), kwargs)


def apply_filter(
    run: Render, name: str, function: Callable[..., Any], args: Arguments, kwargs: Keywords
) -> Any:
    value = args[0]
    if name in _SHALLOW:
        run.budget.spend(10 + 4 * len(value) if isinstance(value, Sized) else 10)
        return function(*args, **kwargs)
    if name == "string" and isinstance(value, str):
        return value
    if name == "join" and len(args) <= 2 and not kwargs:
        return _joined(run, args[1] if len(args) == 2 else "", value)
    return _apply(run, name, function, args, kwargs)


def _apply(
    run: Render, name: str, function: Callable[..., Any], args: Arguments, kwargs: Keywords
) -> Any:
    if name != "tojson":  # which refuses them
        args = tuple([list(each) if isinstance(each, Iterator) else each for each in args])
    text, *rest = args
    if name in ("split", "rsplit") and isinstance(text, str):
        given = dict(zip(("sep", "maxsplit"), rest, strict=False)) | kwargs
        function(text[:0], *rest, **kwargs)  # raises for bad arguments
        return cut(run.budget, text, name, (given.get("sep"), given.get("maxsplit", -1)))
    is_join = name == "join" and type(text) in (str, Own, Traced) and len(rest) == 1
    if is_join and all(isinstance(item, str) for item in rest[0]):
        return _joined(run, text, rest[0])
    return follow(run, name, function, args, kwargs)


def _joined(run: Render, separator: Any, items: Any) -> Any:
    return run.join(*[piece for item in items for piece in (separator, item)][1:])


def follow(
    run: Render, name: str, function: Callable[..., Any], args: Arguments, kwargs: Keywords
) -> Any:
    """Calls any function, and finds out which characters of its result are the template's own.

    It is called twice more, with all that was typed masked by zeros and then by ones. What is the
    same all three times does not come from the caller, but for spaces and escaped characters.
    """
    # Only JSON's punctuation comes from the other arguments of `tojson`.
    survey = Survey(args[0] if name == "tojson" else (args, [*kwargs.values()]), run.budget)
    costs.pay(run.budget, name, args, kwargs, survey)
    result = function(*args, **kwargs)
    if not isinstance(result, str):
        return result
    run.budget.allow(len(result))
    if not survey.has_typed:
        return Own(result) if type(result) is str else traced(result, chr(OWN) * len(result))
    if not survey.has_markup:
        return result
    run.budget.spend(4 * survey.size + 2 * len(result))
    kept = _UNMASKED if type(result) is str else _UNMASKED_IN_HTML
    try:
        zeros, ones = (
            function(
                *_masked(args, digit, kept),
                **{key: _masked(value, digit, kept) for key, value in kwargs.items()},
            )
            for digit in "01"
        )
    except (ValueError, TypeError, LookupError):
        zeros = ones = None
    if not (
        isinstance(zeros, str) and isinstance(ones, str) and len(zeros) == len(ones) == len(result)
    ):
        return traced(result, chr(UNSURE) * len(result))
    authors = [OWN if a == b == c else TYPED for a, b, c in zip(result, zeros, ones, strict=True)]
    return traced(result, "".join(map(chr, authors)))


def _masked(value: Any, digit: str, kept: frozenset[str]) -> Any:
    if isinstance(value, str):
        chars = [
            char if ord(origin) & AUTHOR == OWN or char in kept else digit
            for char, origin in zip(value, origins_of(value), strict=True)
        ]
        return type(value)("".join(chars))
    if isinstance(value, dict):  # a key that is a plain word may be looked up
        return {
            key if str(key).isidentifier() else _masked(key, digit, kept): _masked(
                item, digit, kept
            )
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        items = [_masked(item, digit, kept) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value
