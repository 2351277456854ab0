"""The filters, methods and operators of a template: what each costs, and whose text it returns."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sized
from typing import TYPE_CHECKING, Any, Protocol

from isotok.chat.templates import costs
from isotok.chat.templates.survey import Survey
from isotok.chat.templates.text import AUTHOR, OWN, TYPED, Own, Traced, origins_of, traced

if TYPE_CHECKING:
    from jinja2.runtime import Context

    from isotok.chat.templates.budget import Budget

Arguments = tuple[Any, ...]
Keywords = dict[str, Any]

# These return parts of their string, in order.
CUTTERS = frozenset(
    "lstrip partition removeprefix removesuffix rpartition rsplit rstrip split splitlines"  # noqa: SIM905
    " strip".split()
)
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

        def invoke(*args: Any, **kwargs: Any) -> Any:
            return sandbox.call(context, function, *args, **kwargs)

        if name == "range":
            return invoke(*args, **kwargs)
        Survey((args, kwargs), run.budget)
        return invoke(*args, **kwargs)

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
    return _apply(run, "strip" if name == "trim" else name, function, args, kwargs)


def _apply(
    run: Render, name: str, function: Callable[..., Any], args: Arguments, kwargs: Keywords
) -> Any:
    if name != "tojson":  # which refuses them
        args = tuple([list(each) if isinstance(each, Iterator) else each for each in args])
    text, *rest = args
    if type(text) not in (str, Own, Traced) or kwargs:
        return follow(run, name, function, args, kwargs)
    if name in CUTTERS:
        run.budget.allow(len(text))
        result = function(*args)
        return result if type(text) is str else _located(run, text, name, rest, result)
    if name == "replace" and len(rest) == 2 and all(isinstance(s, str) for s in rest) and rest[0]:
        run.budget.allow(len(text))
        if rest[0] not in text:
            return text
        return _joined(run, rest[1], _located(run, text, "split", rest, text.split(rest[0])))
    if name == "join" and len(rest) == 1 and all(isinstance(item, str) for item in rest[0]):
        return _joined(run, text, rest[0])
    return follow(run, name, function, args, kwargs)


def _joined(run: Render, separator: Any, items: Any) -> Any:
    return run.join(*[piece for item in items for piece in (separator, item)][1:])


def _located(run: Render, text: str, name: str, args: list[Any], result: Any) -> Any:
    """Gives the parts that a cutter returned their origins in `text`."""
    origins = origins_of(text)
    if isinstance(result, str):
        if name == "strip":
            start = len(text) - len(text.lstrip(*args))
        else:
            start = len(text) - len(result) if name in ("lstrip", "removeprefix") else 0
        return traced(result, origins[start : start + len(result)])
    run.budget.spend(10 * len(result))
    gap = len(args[0] or "") if args and name.endswith("split") else 0
    parts, start = [], 0
    for part in result:
        start = text.find(part, start)
        parts.append(traced(part, origins[start : start + len(part)]))
        start += len(part) + gap
    return type(result)(parts)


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
        return result
    if not (isinstance(zeros, str) and len(zeros) == len(ones) == len(result)):
        return result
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
