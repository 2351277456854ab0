"""The tree of a parsed regex."""

from isotok.unicode import CharSet


class UnsupportedError(Exception):
    """The pattern is one for Oniguruma itself to run, or to refuse."""


class Node:
    __slots__ = ("can_be_empty",)
    can_be_empty: bool


class Char(Node):
    """Consumes one of `chars`."""

    __slots__ = ("chars",)

    def __init__(self, chars: CharSet) -> None:
        self.chars = chars
        self.can_be_empty = False


class Look(Node):
    """Holds if the next (or previous) character is in `chars`; with none there, if `at_edge`."""

    __slots__ = ("at_edge", "behind", "chars")

    def __init__(self, chars: CharSet, *, at_edge: bool, behind: bool) -> None:
        self.chars = chars
        self.at_edge = at_edge
        self.behind = behind
        self.can_be_empty = True

    def negated(self) -> "Look":
        return Look(~self.chars, at_edge=not self.at_edge, behind=self.behind)


class Concatenation(Node):
    __slots__ = ("items",)

    def __init__(self, items: list[Node]) -> None:
        self.items = items
        self.can_be_empty = all(item.can_be_empty for item in items)


class Choice(Node):
    """The earliest option that leads to a match wins."""

    __slots__ = ("options",)

    def __init__(self, options: list[Node]) -> None:
        self.options = options
        self.can_be_empty = any(option.can_be_empty for option in options)


class Repeat(Node):
    """`most` is None for no limit. Only a greedy repeat of a Char can be possessive."""

    __slots__ = ("body", "lazy", "least", "most", "possessive")

    def __init__(
        self, body: Node, least: int, most: int | None, lazy: bool = False, possessive: bool = False
    ) -> None:
        self.body = body
        self.least = least
        self.most = most
        self.lazy = lazy
        self.possessive = possessive
        self.can_be_empty = least == 0 or body.can_be_empty
