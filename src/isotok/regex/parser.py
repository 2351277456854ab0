"""Parses the part of Oniguruma's default syntax that an automaton can match exactly."""

from isotok.regex.classes import MAX_DEPTH, ClassReader
from isotok.regex.folding import LIGATURES, fold_char, fold_class
from isotok.regex.syntax import Char, Choice, Concatenation, Look, Node, Repeat, UnsupportedError
from isotok.unicode import CharSet, char_set

_MAX_LENGTH = 5000  # Also keeps a class under the 10,000 ranges at which Oniguruma refuses it.
_NOTHING = CharSet()
_NEWLINE = CharSet.of("\n")
_TEXT_START = Look(_NOTHING, at_edge=True, behind=True)
_TEXT_END = Look(_NOTHING, at_edge=True, behind=False)
_LINE_END = Look(_NEWLINE, at_edge=True, behind=False)
# No line starts after a text's final newline.
_LINE_START = Choice(
    [_TEXT_START, Concatenation([Look(_NEWLINE, at_edge=False, behind=True), _TEXT_END.negated()])]
)
_DOT = Char(~_NEWLINE)
_MULTILINE_DOT = Char(~_NOTHING)
_REPEAT_SIGNS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


def parse(pattern: str) -> Node:
    """Raises UnsupportedError for a pattern that is malformed or beyond that part."""
    if len(pattern) > _MAX_LENGTH:
        raise UnsupportedError("too long")
    try:
        pattern.encode()
    except UnicodeEncodeError:
        raise UnsupportedError("a lone surrogate") from None
    parser = _Parser(pattern)
    tree = parser.choice(frozenset())
    if parser.position < len(pattern):
        raise UnsupportedError("an unmatched )")
    return tree


class _Parser(ClassReader):
    """`flags` holds "i" where case is ignored, and "m" where a dot matches a newline."""

    def __init__(self, pattern: str) -> None:
        super().__init__(pattern)
        self._depth = 0
        self._captures = 0
        self._last_folded = ""

    def choice(self, flags: frozenset[str]) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise UnsupportedError("groups nested too deeply")
        options = [self._chain(flags)]
        while self.skip("|"):
            self._last_folded = ""
            options.append(self._chain(flags))
        self._depth -= 1
        return options[0] if len(options) == 1 else Choice(options)

    def _chain(self, flags: frozenset[str]) -> Node:
        items = []
        while self.position < len(self.pattern) and not self.at(("|", ")")):
            items.append(self._repeats(self._atom(flags)))
        if len(items) == 1:
            return items[0]
        chain = Concatenation(items)
        # Oniguruma does not retry a leading .* within its line, even if an anchor made it fail.
        if items and _consumes_nothing(items[0]) and _opens_with_dot_run(chain):
            raise UnsupportedError("an anchor before a leading run of dots")
        return chain

    def _atom(self, flags: frozenset[str]) -> Node:
        if self._bounds() is not None:
            raise UnsupportedError("nothing to repeat")
        char = self.take()
        if char == "(":
            return self._group(flags)
        if char == "[":
            chars, negated = self.brackets()
            if "i" in flags:
                chars = fold_class(chars)
            return Char(~chars if negated else chars)
        if char == ".":
            return _MULTILINE_DOT if "m" in flags else _DOT
        if char == "^":
            return _LINE_START
        if char == "$":
            return _LINE_END
        return self._escaped(flags) if char == "\\" else self._literal(char, flags)

    def _escaped(self, flags: frozenset[str]) -> Node:
        if self.skip("A"):
            return _TEXT_START
        if self.skip("z"):
            return _TEXT_END
        if self.at(("b", "B")):
            return _word_boundary(negated=self.take() == "B")
        if "i" in flags and self.at("x") and not self.at("x{"):
            raise UnsupportedError("a raw byte where case is ignored")
        meaning = self.escape(in_brackets=False)
        # Outside brackets, (?i) leaves a class such as \p{Lu} as it is.
        return Char(meaning) if isinstance(meaning, CharSet) else self._literal(meaning, flags)

    def _literal(self, char: str, flags: frozenset[str]) -> Node:
        if "i" not in flags:
            return Char(CharSet.between(ord(char), ord(char)))
        # Oniguruma joins literals across groups, so any two in a row count as neighbours.
        if self._last_folded + char.lower() in LIGATURES:
            raise UnsupportedError("letters that a ligature matches")
        self._last_folded = char.lower()
        return Char(fold_char(char))

    def _group(self, flags: frozenset[str]) -> Node:
        if not self.skip("?"):
            return self._capture(flags)
        if self.skip(":"):
            return self._group_body(flags)
        if self.skip(">"):
            return _atomic(self._group_body(flags))
        if self.at(("=", "!", "<=", "<!")):
            return self._lookaround(flags)
        if self.at(("<", "'")):
            name = self.take_until(">" if self.take() == "<" else "'")
            if not (name.isascii() and name.isidentifier()):
                raise UnsupportedError("an unusual group name")
            return self._capture(flags)
        flags = self._flags(flags)
        if self.skip(":"):
            return self._group_body(flags)
        self.take()
        # a(?i)b|c means a(?i:b|c).
        return self.choice(flags)

    def _capture(self, flags: frozenset[str]) -> Node:
        self._captures += 1
        return self._group_body(flags)

    def _lookaround(self, flags: frozenset[str]) -> Node:
        behind = self.skip("<")
        negated = self.take() == "!"
        captures = self._captures
        look = _look(self._group_body(flags), behind)
        if behind and negated and self._captures > captures:
            raise UnsupportedError("a capture in a negative lookbehind")
        return look.negated() if negated else look

    def _group_body(self, flags: frozenset[str]) -> Node:
        body = self.choice(flags)
        self.take()
        return body

    def _flags(self, flags: frozenset[str]) -> frozenset[str]:
        turning_off = self.skip("-")
        while True:
            flag = self.take()
            if flag not in "im":
                raise UnsupportedError(f"the option {flag}")
            flags = flags - {flag} if turning_off else flags | {flag}
            if self.at((":", ")")):
                return flags
            turning_off = turning_off or self.skip("-")

    def _repeats(self, node: Node) -> Node:
        for _ in range(3):
            start = self.position
            bounds = self._bounds()
            if bounds is None:
                return node
            written = self.pattern[start : self.position]
            # {n}? is an optional {n}, and {n,m}+ a repeated {n,m}.
            lazy = (written in _REPEAT_SIGNS or "," in written) and self.skip("?")
            possessive = written in _REPEAT_SIGNS and not lazy and self.skip("+")
            node = _repeat(node, *bounds, lazy)
            if possessive:
                node = _atomic(node)
        raise UnsupportedError("too many repeats in a row")

    def _bounds(self) -> tuple[int, int | None] | None:
        """Reads a repeat's least and most counts, if one is next."""
        if self.at(("?", "*", "+")):
            return _REPEAT_SIGNS[self.take()]
        after = self.pattern[self.position + 1 : self.position + 2]
        if not self.at("{") or not (after.isdigit() or after == ","):
            return None
        self.take()
        least, comma, most = self.take_until("}").partition(",")
        digits = least + most
        if not (digits.isascii() and digits.isdigit()) or max(len(least), len(most)) > 4:
            raise UnsupportedError("a malformed or large count")
        if not comma:
            most = least
        return int(least or 0), int(most) if most else None


def _repeat(body: Node, least: int, most: int | None, lazy: bool) -> Node:
    if body.can_be_empty:
        raise UnsupportedError("a repeat of what can be empty")
    if most is not None and most < max(least, 1):
        raise UnsupportedError("a count of zero, or counts in falling order")
    # Oniguruma rewrites these, not always to an equivalent.
    if isinstance(body, Repeat) and (lazy or body.lazy or body.most == 1):
        raise UnsupportedError("a repeat of a repeat that is lazy or {1}")
    return Repeat(body, least, most, lazy)


def _atomic(node: Node) -> Node:
    if isinstance(node, Char):
        return node
    if isinstance(node, Repeat) and isinstance(node.body, Char) and not node.lazy:
        return Repeat(node.body, node.least, node.most, possessive=True)
    raise UnsupportedError("an atomic group of more than one class")


def _look(body: Node, behind: bool) -> Look:
    sets = []
    at_edge = False
    for option in body.options if isinstance(body, Choice) else [body]:
        if isinstance(option, Char):
            sets.append(option.chars)
        elif isinstance(option, Look) and not behind and not option.behind:
            sets.append(option.chars)
            at_edge |= option.at_edge
        else:
            raise UnsupportedError("a lookaround of more than one character")
    return Look(CharSet.union(sets), at_edge=at_edge, behind=behind)


def _consumes_nothing(node: Node) -> bool:
    if isinstance(node, Concatenation | Choice):
        return all(
            map(_consumes_nothing, node.items if isinstance(node, Concatenation) else node.options)
        )
    return isinstance(node, Look)


def _opens_with_dot_run(node: Node) -> bool:
    if isinstance(node, Repeat):
        is_run = node.most is None and node.body in (_DOT, _MULTILINE_DOT)
        return is_run or _opens_with_dot_run(node.body)
    if isinstance(node, Concatenation):
        first = next((item for item in node.items if not _consumes_nothing(item)), None)
        return first is not None and _opens_with_dot_run(first)
    return isinstance(node, Choice) and any(map(_opens_with_dot_run, node.options))


def _word_boundary(negated: bool) -> Node:
    before = Look(char_set(r"\w"), at_edge=False, behind=True)
    after = Look(before.chars, at_edge=False, behind=False)
    if negated:
        after = after.negated()
    return Choice(
        [Concatenation([before, after.negated()]), Concatenation([before.negated(), after])]
    )
