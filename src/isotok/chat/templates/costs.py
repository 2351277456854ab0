"""Upper bounds for the operations whose result can be far larger than their arguments."""

import re
from typing import Any

from isotok.chat.errors import BudgetError
from isotok.chat.templates.budget import Budget
from isotok.chat.templates.survey import Survey

MAX_BITS = 4096
_WIDTH = re.compile(r"\d{1,20}")
# A number among the arguments is a length.
_PADDERS = frozenset("batch center ljust rjust round slice to_bytes zfill".split())  # noqa: SIM905
# An argument can be written once for each of the subject's characters or items.
_REPEATERS = frozenset("* expandtabs indent join replace translate urlize wordwrap".split())  # noqa: SIM905
_FORMATTERS = frozenset(("%", "format", "format_map"))
# These are written in Python, and some take quadratic time.
_SLOW = frozenset("pprint striptags urlize wordwrap".split())  # noqa: SIM905


def of_arithmetic(left: Any, symbol: str, right: Any) -> int:
    """The length of `left symbol right`, where neither is a string."""
    if isinstance(left, int) and isinstance(right, int):
        bits = left.bit_length()
        if symbol == "**":
            bits = (bits - 1) * right if abs(left) > 1 else 1
        elif symbol == "*":
            bits += right.bit_length()
        if bits > MAX_BITS:
            raise BudgetError(f"the chat template passed its limit of {MAX_BITS} bits in a number")
        return max(bits, 0)
    if symbol == "*":
        return _magnitude(left) * _magnitude(right)
    return sum(len(side) for side in (left, right) if hasattr(side, "__len__"))


def pay(
    budget: Budget, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], survey: Survey
) -> None:
    budget.spend(20 + survey.items)
    subject, others = args[0], [*args[1:], *kwargs.values()]
    if name == "tojson":
        if others:  # with an indent, Python's encoder takes a step for each level of each item
            widest = max(Survey(others, budget).size, *map(_magnitude, others))
            indent = kwargs.get("indent", args[2] if len(args) > 2 else None)
            levels = 0 if indent is None else survey.depths
            budget.allow(widest * survey.items // 8 + _magnitude(indent) * levels)
            budget.spend(levels and levels + 20 * survey.items)
    elif name in _PADDERS:
        width = max(map(_magnitude, others), default=0)
        budget.allow(width * width if name == "round" else 8 * width)
    elif name in _FORMATTERS and isinstance(subject, str | bytes):
        pattern = str(subject)
        widths = [*map(int, _WIDTH.findall(pattern)), 0]
        if "*" in pattern or re.search(r"\{[^}]*\{", pattern):  # widths among the arguments
            widths += map(int, _WIDTH.findall(str(others)))
        fields = pattern.count("%" if name == "%" or "{" not in pattern else "{")
        budget.allow(fields * (max(widths) + survey.size - len(subject)))
    elif name == "sum":
        budget.allow(survey.items * _magnitude(subject) // 64)
    if name in _REPEATERS:
        places = subject.count("\n") + 1 if name == "indent" and isinstance(subject, str) else None
        widest = max(map(_magnitude, others), default=1)
        if name == "translate":
            widest = survey.size - _magnitude(subject)
        budget.allow((places or _magnitude(subject)) * widest)
    if name in _SLOW:
        budget.spend(10 * survey.size + survey.size**2 // 1000)


def _magnitude(value: Any) -> int:
    if isinstance(value, int):
        return abs(value)
    return len(value) if hasattr(value, "__len__") else 1
