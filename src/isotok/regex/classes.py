"""Parses the parts of a regex that stand for one character: escapes and bracketed classes."""

from isotok.regex.syntax import UnsupportedError
from isotok.unicode import CharSet, char_set

MAX_DEPTH = 40
_MAX_EDGES = 400_000
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "a": "\a", "e": "\x1b"}
_BEYOND_ASCII = CharSet((0x80, 0xD800, 0xE000, 0x110000))
_HEX_DIGITS = "0123456789abcdefABCDEF"


class ClassReader:
    """A cursor in a pattern. Each method raises UnsupportedError at anything doubtful."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.position = 0
        self._edges_seen = 0
        self._nested_negations = 0

    def at(self, text: str | tuple[str, ...]) -> bool:
        return self.pattern.startswith(text, self.position)

    def skip(self, text: str) -> bool:
        found = self.pattern.startswith(text, self.position)
        if found:
            self.position += len(text)
        return found

    def take(self, count: int = 1) -> str:
        self.position += count
        if self.position > len(self.pattern):
            raise UnsupportedError("the pattern ends early")
        return self.pattern[self.position - count : self.position]

    def take_until(self, closer: str) -> str:
        end = self.pattern.find(closer, self.position)
        if end < 0:
            raise UnsupportedError(f"no closing {closer}")
        text = self.pattern[self.position : end]
        self.position = end + len(closer)
        return text

    def escape(self, in_brackets: bool) -> str | CharSet:
        """The character or the class that follows a backslash."""
        letter = self.take()
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if letter in "sdhwSDHW":
            name = "\\" + letter.lower()
            # Only outside brackets does \w hold Latin-1's superscripts and fractions.
            return self._table("[\\w]" if in_brackets and name == "\\w" else name, letter.isupper())
        if letter in "pP" and self.skip("{"):
            negated = self.skip("^") != (letter == "P")
            name = self.take_until("}")
            if not name.isascii():
                raise UnsupportedError("an unknown property")
            name = name.lower().replace(" ", "").replace("_", "").replace("-", "")
            return self._table(f"\\p{{{name}}}", negated)
        if letter == "u":
            return _hex_char(self.take(4), 0xFFFF)
        if letter == "x":
            if self.skip("{"):
                return _hex_char(self.take_until("}"), 0x10FFFF)
            return _hex_char(self.take(2), 0x7F)  # Higher values are raw bytes.
        if letter == "b" and in_brackets:
            return "\b"
        if letter.isascii() and letter.isalnum():
            raise UnsupportedError(f"the escape \\{letter}")
        return letter

    def brackets(self, depth: int = 0) -> tuple[CharSet, bool]:
        """The members of the class that follows a "[", and whether it negates them."""
        negated = self.skip("^")
        if depth > MAX_DEPTH or self.at(":"):
            raise UnsupportedError("brackets nested too deeply, or a stray POSIX class")
        negations = self._nested_negations
        chars = self._operand(depth, opens_class=True)
        while self.skip("&&"):
            chars = self._counted(chars & self._operand(depth, opens_class=False))
        self.take()
        # An inner negation sets Oniguruma's bits for the bytes from 0x80 too. If no character
        # beyond ASCII is left in the class, those bits match parts of characters.
        if depth == 0 and self._nested_negations > negations and not chars & _BEYOND_ASCII:
            raise UnsupportedError("an ASCII class with an inner negation")
        return chars, negated

    def _counted(self, chars: CharSet) -> CharSet:
        """Bounds the time that one pattern spends on large sets."""
        self._edges_seen += len(chars.edges)
        if self._edges_seen > _MAX_EDGES:
            raise UnsupportedError("too many large classes")
        return chars

    def _operand(self, depth: int, opens_class: bool) -> CharSet:
        members: list[CharSet] = []
        # A "]" that opens a class is a member.
        while not self.at(("]", "&&")) or (opens_class and not members and self.at("]")):
            first = self._member(depth)
            if isinstance(first, CharSet):
                if self.at("-") and not self.at("-]"):
                    raise UnsupportedError("a range that starts at a class")
                members.append(first)
                continue
            last: str | CharSet = first
            if not self.at(("-]", "-&&")) and self.skip("-"):
                last = self._member(depth)
            if isinstance(last, CharSet) or last < first:
                raise UnsupportedError("a malformed range")
            members.append(CharSet.between(ord(first), ord(last)))
        if not members:
            raise UnsupportedError("an empty side of &&")
        return members[0] if len(members) == 1 else CharSet.union(members)

    def _member(self, depth: int) -> str | CharSet:
        char = self.take()
        if char == "\\":
            return self.escape(in_brackets=True)
        if char != "[":
            return char
        if self.skip(":"):
            negated = self.skip("^")
            return self._table(f"[[:{self.take_until(':]')}:]]", negated)
        chars, negated = self.brackets(depth + 1)
        self._nested_negations += negated
        return self._counted(~chars if negated else chars)

    def _table(self, name: str, negated: bool) -> CharSet:
        try:
            chars = self._counted(char_set(name))
        except KeyError:
            raise UnsupportedError(f"no table for {name}") from None
        return ~chars if negated else chars


def _hex_char(digits: str, limit: int) -> str:
    if 0 < len(digits) <= 8 and not digits.strip(_HEX_DIGITS):
        code = int(digits, 16)
        if code <= limit and not 0xD800 <= code <= 0xDFFF:
            return chr(code)
    raise UnsupportedError("a malformed character code")
