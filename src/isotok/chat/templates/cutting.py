"""The methods that return parts of a string, in order. Each part keeps its origins."""

from __future__ import annotations

from typing import Any

from cython.cimports.isotok.chat.templates.budget import Budget
from cython.cimports.isotok.chat.templates.text import origins_of, traced

CUTTERS = frozenset(
    "lstrip partition removeprefix removesuffix rpartition rsplit rstrip split splitlines"  # noqa: SIM905
    " strip".split()
)


def cut(budget: Budget, text: Any, name: str, args: tuple[Any, ...]) -> Any:
    budget.hold(len(text))
    result = getattr(text, name)(*args)
    is_one = isinstance(result, str)
    if not is_one:
        budget.spend(len(result))
    if type(text) is str:
        return result
    if is_one and len(result) == len(text):
        return text
    origins = origins_of(text)
    if is_one:
        if name == "strip":
            start = len(text) - len(text.lstrip(*args))
        else:
            start = len(text) - len(result) if name in ("lstrip", "removeprefix") else 0
        return traced(result, origins[start : start + len(result)])
    budget.keep(8 * len(result))
    gap = len(args[0] or "") if args and name.endswith("split") else 0
    parts, start = [], 0
    for part in result:
        start = text.find(part, start)
        parts.append(traced(part, origins[start : start + len(part)]))
        start += len(part) + gap
    return type(result)(parts)
