"""Respells a regex of tiktoken's, which fancy-regex runs, in the syntax of tokenizer.json.

The two libraries accept much the same and read a good part of it differently. So nothing is passed
through: each construct is parsed as fancy-regex parses it, and written with the few that mean the
same in both, or else refused. No flag is written. Case is folded here, by Unicode's simple folding.
"""

import re
from functools import cache
from typing import NamedTuple, NoReturn

from isotok.regex.classes import MAX_DEPTH, ClassReader
from isotok.regex.syntax import UnsupportedError
from isotok.unicode import CharSet, char_map, char_set

_MAX_LENGTH = 100_000
_MAX_COUNT = 100_000  # Oniguruma's own
_WORD = r"[\w\x{200C}\x{200D}]"
_ASSERTIONS = {
    "A": r"\A",
    "z": r"\z",
    "b": f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))",
    "B": f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))",
    "<": f"(?<!{_WORD})(?={_WORD})",
    ">": f"(?<={_WORD})(?!{_WORD})",
}
_CLASSES = {"w": _WORD, "W": f"[^{_WORD[1:]}"} | {letter: f"\\{letter}" for letter in "dDsShH"}
_CONTROLS = dict(zip("tnvfrae", "\t\n\v\f\r\a\x1b", strict=True))
_SPELLINGS = {char: f"\\{letter}" for letter, char in _CONTROLS.items()}
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}
# Properties that each library defines in its own way.
_DISPUTED = ("blank", "cs", "graph", "print", "punct", "surrogate", "xdigit")
_ASCII = CharSet.between(0, 0x7F)
_SURROGATES = CharSet.between(0xD800, 0xDFFF)
# In each group, all fold to one. Lowercasing does not join them, unlike every other such set.
_FURTHER_CASES = """
    sſ μµ σς βϐ θϑ φϕ πϖ κϰ ρϱ εϵ ι\u0345\u1fbe ṡẛ в\u1c80 д\u1c81 о\u1c82 с\u1c83 т\u1c84\u1c85
    ъ\u1c86 ѣ\u1c87 ꙋ\u1c88 \u0390\u1fd3 \u03b0\u1fe3 ﬅﬆ
"""
_ASCII_CASES = [
    "kK\u212a",
    "sSſ",
    *(letter + letter.upper() for letter in "abcdefghijlmnopqrtuvwxyz"),
]
_COUNT = re.compile(r"[?*+]|\{([0-9]+|(?=,))(,[0-9]*)?\}")
_FLAGS = re.compile(r"([a-zA-Z]*)(?:-([a-zA-Z]+))?([:)])")
_NAME = re.compile(r"P?<\w+>|'\w+'")


class _Part(NamedTuple):
    text: str
    can_be_empty: bool = False
    repeats: str = ""
    """Either "greedy" or "lazy", if the part is one repeat, perhaps in plain groups."""


def oniguruma_pattern(pattern: str) -> str:
    """Raises ValueError for what is malformed, or has no exact counterpart."""
    reader = _Translator(pattern)
    try:
        if len(pattern) > _MAX_LENGTH:
            _refuse(f"more than {_MAX_LENGTH} characters")
        whole = reader.choice()
        if reader.position < len(pattern):
            _refuse("an unmatched )")
        if whole.can_be_empty:
            _refuse("it can match an empty text, on which tiktoken fails")
        if not reader.referred <= reader.settled.keys():
            _refuse("a back-reference to a group that is repeated or in a lookaround")
    except UnsupportedError as error:
        raise ValueError(
            f"the split pattern cannot be run as tiktoken runs it: {error}, at position"
            f" {min(reader.position, len(pattern))} of {pattern!r:.200}"
        ) from None
    return whole.text


def _refuse(cause: str) -> NoReturn:
    raise UnsupportedError(cause)


def _spelled(char: str) -> str:
    if char in "\\.+*?()|[]{}^$-&:":
        return f"\\{char}"
    return char if " " <= char <= "~" else _SPELLINGS.get(char, f"\\x{{{ord(char):X}}}")


def _members(chars: CharSet) -> str:
    ranges = zip(chars.edges[::2], chars.edges[1::2], strict=True)
    return "".join(_spelled(chr(a)) + f"-{_spelled(chr(b - 1))}" * (b > a + 1) for a, b in ranges)


def _posix_class(name: str) -> CharSet:
    """In tiktoken these hold only ASCII."""
    try:
        return char_set(f"[[:{name}:]]") & _ASCII
    except KeyError:
        _refuse(f"the class [:{name}:]")


@cache
def _case_groups() -> list[str]:
    groups = {group[0]: group for group in _FURTHER_CASES.split()}
    for code, lower in char_map("lowercase").items():
        if len(lower) == 1 and code not in char_set(r"\p{cn}") and lower not in char_set(r"\p{cn}"):
            groups[lower] = groups.get(lower, lower) + chr(code)
    return list(groups.values())


def _folded(chars: CharSet) -> CharSet:
    groups = _case_groups() if chars - _ASCII else _ASCII_CASES
    return chars | CharSet.of("".join(g for g in groups if any(map(chars.__contains__, g))))


class _Translator(ClassReader):
    """Of its base it uses only the cursor."""

    def __init__(self, pattern: str) -> None:
        super().__init__(pattern)
        self.flags: set[str] = set()
        self.openers: list[str] = []
        self.captures = 0
        self.settled: dict[int, _Part] = {}
        """The capturing groups that are closed, and can match only once."""
        self.referred: set[int] = set()

    def match(self, regex: re.Pattern[str]) -> re.Match[str] | None:
        if found := regex.match(self.pattern, self.position):
            self.position = found.end()
        return found

    def refuse_behind(self, what: str) -> None:
        if "(?<=" in self.openers or "(?<!" in self.openers:
            _refuse(f"{what} in a lookbehind")

    def unsettle(self, first: int) -> None:
        for number in range(first, self.captures + 1):
            self.settled.pop(number, None)

    def choice(self) -> _Part:
        options = [self.chain()]
        while self.skip("|"):
            options.append(self.chain())
        if len(options) == 1:
            return options[0]
        return _Part("|".join(o.text for o in options), any(o.can_be_empty for o in options))

    def chain(self) -> _Part:
        items = []
        while self.position < len(self.pattern) and not self.at(("|", ")")):
            captures = self.captures
            item = self.atom()
            if count := self.match(_COUNT):
                item = self.repeat(item, count)
                self.unsettle(captures + 1)
            items += [item] * bool(item.text)
        if len(items) == 1:
            return items[0]
        return _Part("".join(i.text for i in items), all(i.can_be_empty for i in items))

    def repeat(self, body: _Part, count: re.Match[str]) -> _Part:
        sign, least = count[0], int(count[0] == "+")
        is_lazy, is_possessive = self.skip("?"), self.skip("+")
        if count[1] is not None:
            least, most = int(count[1][:9] or 0), (count[2] or f",{count[1]}")[1:10]
            if least > int(most or _MAX_COUNT) or int(most or 0) > _MAX_COUNT:
                _refuse("counts that are too large or in falling order")
            if most and least == int(most):
                sign, is_lazy = f"{{{least}}}", False
            else:
                sign = f"{{{least},{most}}}"
        if is_possessive or not sign[1:-1].isdigit():
            self.refuse_behind("a repeat")
        # The libraries leave a loop that matched nothing, and simplify these, in their own ways.
        if body.can_be_empty or (body.repeats and (is_lazy or body.repeats == "lazy")):
            _refuse("a repeat of what can be empty, or a repeat of a repeat of which one is lazy")
        text = body.text if sign == "{1}" else body.text + sign + "?" * is_lazy
        if is_possessive:
            return _Part(f"(?>{text})", not least)
        kind = body.repeats if sign == "{1}" else "lazy" if is_lazy else "greedy"
        return _Part(text, not least, kind)

    def atom(self) -> _Part:
        char = self.take()
        if char in "?*+":
            _refuse("nothing to repeat")
        if char == "(":
            return self.group()
        if char == "[":
            return _Part(self.outer_class())
        if char == ".":
            return _Part(r"[\s\S]" if "s" in self.flags else r"[^\n]")
        if char in "^$":
            anchors = (r"(?<![^\n])", r"(?![^\n])") if "m" in self.flags else (r"\A", r"\z")
            return self.assertion(anchors[char == "$"])
        if char != "\\":
            return _Part(self.literal(char))
        if self.at(tuple(_ASSERTIONS)) and not self.at(("b{", "B{")):
            return self.assertion(_ASSERTIONS[self.take()])
        if number := self.match(re.compile("[0-9]+")):
            self.refuse_behind("a back-reference")
            if "i" in self.flags or int(number[0][:9]) not in self.settled:
                _refuse("a back-reference under (?i), or to no finished group")
            self.referred.add(int(number[0]))
            return _Part(f"\\k<{int(number[0])}>", self.settled[int(number[0])].can_be_empty)
        meaning = self.escaped()
        return _Part(self.literal(meaning) if len(meaning) == 1 else meaning)

    def assertion(self, text: str) -> _Part:
        self.refuse_behind("an assertion")
        return _Part(text, can_be_empty=True)

    def literal(self, char: str) -> str:
        chars = self.cases_of(CharSet.of(char))
        return _spelled(char) if chars == CharSet.of(char) else f"[{_members(chars)}]"

    def cases_of(self, chars: CharSet) -> CharSet:
        return _folded(chars) if "i" in self.flags else chars

    def group(self) -> _Part:
        opener, outer_flags = "(", self.flags
        if self.skip("?"):
            kind = next((kind for kind in ("=", "!", "<=", "<!", ">") if self.skip(kind)), "")
            if kind:
                self.refuse_behind("a lookaround or an atomic group")
                opener = f"(?{kind}"
            elif flags := self.match(_FLAGS):
                on, off = set(flags[1]), set(flags[2] or "")
                if (on - {"u"} | off) - set("ims") or flags[0] == ")":
                    _refuse("a flag other than i, m and s")
                self.flags = (self.flags | on) - off
                if flags[3] == ")":
                    if self.openers and self.openers[-1] != "(?:":  # it would outlast the group
                        _refuse("a flag of its own in a capturing or special group")
                    return _Part("", can_be_empty=True)
                opener = "(?:"
            elif not self.match(_NAME):
                _refuse("an unknown kind of group")
        if len(self.openers) > MAX_DEPTH // 2:
            _refuse("groups nested too deeply")
        first = self.captures + 1
        self.captures += opener == "("
        self.openers.append(opener)
        body = self.choice()
        self.openers.pop()
        self.take()
        self.flags = outer_flags
        if opener == "(":
            self.settled[first] = body
        if opener[-1] in "=!":
            self.unsettle(first)
            return _Part(f"{opener}{body.text})", can_be_empty=True)
        return _Part(f"{opener}{body.text})", body.can_be_empty, body.repeats)

    def escaped(self) -> str:
        """One character, or a class in a spelling that also serves within brackets."""
        letter = self.take()
        if letter in _CLASSES or letter in _CONTROLS:
            return _CLASSES.get(letter) or _CONTROLS[letter]
        if letter in "pP":
            name = self.take_until("}") if self.skip("{") else self.take()
            return self.property(name.removeprefix("^"), name.startswith("^") != (letter == "P"))
        if letter in _HEX_WIDTHS:
            digits = self.take_until("}") if self.skip("{") else self.take(_HEX_WIDTHS[letter])
            code = int(digits, 16) if re.fullmatch("[0-9a-fA-F]{1,8}", digits) else 0xD800
            if code > 0x10FFFF or 0xD800 <= code < 0xE000:
                _refuse("a malformed character code")
            return chr(code)
        if letter.isascii() and letter.isalnum():
            _refuse(f"the escape \\{letter}")
        return letter

    def property(self, name: str, is_negated: bool) -> str:
        key = re.sub("[ _-]", "", name).lower()
        if key == "word":
            return _CLASSES["wW"[is_negated]]
        # fancy-regex has a fault where a class holds two negations of these.
        if key in _DISPUTED or (is_negated and key in ("alnum", "cntrl")) or not key.isascii():
            _refuse(f"the property {name}")
        try:
            chars = char_set(f"\\p{{{key}}}")
        except KeyError:
            _refuse(f"the property {name}")
        if more := "i" in self.flags and _members(_folded(chars) - chars):
            return f"[{'^' * is_negated}\\p{{{name}}}{more}]"
        return f"\\{'pP'[is_negated]}{{{name}}}"

    def outer_class(self) -> str:
        text = self.bracketed(0)
        if "[^" not in text[1:]:
            return text
        # Oniguruma mishandles a class of only ASCII that has a negation inside, and ClassReader
        # refuses one. So it reads the class twice, each time with one more member.
        opener = "[^" if text.startswith("[^") else "["
        inner = f"[{text.removeprefix(opener)}"
        chars = ClassReader(f"{inner}é]").brackets()[0] & ClassReader(f"{inner}è]").brackets()[0]
        if not chars:
            _refuse("an empty class")
        return text if chars - _ASCII else f"{opener}{_members(chars)}]"

    def bracketed(self, depth: int) -> str:
        """The class that follows a `[`."""
        if depth > MAX_DEPTH // 4:
            _refuse("classes nested too deeply")
        text = "[^" if self.skip("^") else "["
        text += self.operand(depth, opens_class=True)
        while not self.skip("]"):
            operator = self.take(2)
            if operator == "~~":
                _refuse("the operator ~~")
            operand = self.operand(depth, opens_class=False)
            text += f"&&{operand}" if operator == "&&" else f"&&[^{operand}]"
        return text + "]"

    def operand(self, depth: int, opens_class: bool) -> str:
        # Dashes that open a class are members, and so is a `]`. They start no range.
        opening = self.match(re.compile(r"-+|\]")) if opens_class else None
        text = _members(CharSet.of(opening[0] if opening else ""))
        while not self.at(("]", "&&", "--", "~~")):
            if posix := self.match(re.compile(r"\[:(\^?)([a-z]+):\]")):
                members = self.cases_of(_posix_class(posix[2]))
                text += _members(~members - _SURROGATES if posix[1] else members)
                continue
            if self.skip("["):
                text += self.bracketed(depth + 1)
                continue
            first = last = self.escaped() if self.skip("\\") else self.take()
            if self.at("-") and not self.at(("-]", "--")):
                self.take()
                last = self.escaped() if self.skip("\\") else self.take()
                if len(first + last) > 2 or last < first or self.pattern[self.position - 1] == "[":
                    _refuse("a malformed range")
            if len(first) > 1:
                text += first
            else:
                text += _members(self.cases_of(CharSet.between(ord(first), ord(last))))
        return text or _refuse("an empty class")
