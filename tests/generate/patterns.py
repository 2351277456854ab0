"""Random patterns and Precompiled maps over a few characters."""

import base64
import struct
from importlib.util import find_spec

from isotok.regex import compile_regex

HAS_ONIGURUMA = find_spec("_onigurumacffi") is not None
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
REAL = [
    r"'s|'t| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    rf"(?i:'s|'t)|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+\n*|{SPACES}",
    rf"[^\r\n\p{{L}}\p{{N}}]?\p{{Lu}}*[\p{{Ll}}\p{{Lo}}\p{{M}}]+|\p{{Lu}}+|\p{{N}}|{SPACES}",
    r" ?[^(\s|[.,!?…。])]+",
    r"\p{N}{1,3}",
    "[一-龥぀-ヿ]+",
    " {2,}",
    r"\s+$",
    r"\n$",
    r"\w+|[^\w\s]+",
]
CLASSES = [
    *(r"\s", r"\S", r"\w", r"\W", r"\d", ".", "[a-z]", "[^a ]", r"[^\s\p{L}]", r"[\r\n]"),
    *(r"\p{L}", r"\p{N}", r"\p{Lu}", r"\p{Ll}", r"\p{M}", r"\p{P}", r"\p{Han}"),
]
ANCHORS = ["^", "$", r"\b", r"\B", r"\A", r"\z", r"\Z"]
REPEATS = ["+", "+", "+", "*", "?", "{1,3}", "{2}", "{2,}", "+?", "??", "++", "?+"]


def literal(char):
    return char if char.isalnum() else f"\\x{{{ord(char):x}}}"


def atom(rng, chars):
    kind = rng.random()
    if kind < 0.45:
        return literal(rng.choice(chars))
    if kind < 0.6:
        return "[" + rng.choice(["", "^"]) + "".join(map(literal, rng.choices(chars, k=2))) + "]"
    return rng.choice(CLASSES)


def term(rng, chars):
    """Groups repeat at most twice, so that backtracking stays quick."""
    kind = rng.random()
    if kind < 0.05:
        return rng.choice(ANCHORS)
    if kind < 0.15:
        inner = "".join(atom(rng, chars) for _ in range(rng.choice([1, 1, 1, 2])))
        return f"({rng.choice(['?=', '?!', '?<=', '?<!'])}{inner})"
    if kind < 0.25:
        inner = f"{atom(rng, chars)}{atom(rng, chars)}|{atom(rng, chars)}"
        return f"({rng.choice(['?:', '?:', '?i:', '?>'])}{inner})" + rng.choice(["", "?", "{1,2}"])
    return atom(rng, chars) + (rng.choice(REPEATS) if kind < 0.65 else "")


def regex(rng, chars):
    text = any_regex(rng, chars)
    return text if HAS_ONIGURUMA or compile_regex(text) else REAL[0]


def any_regex(rng, chars):
    if rng.random() < 0.3:
        return rng.choice(REAL)
    if rng.random() < 0.03:
        return rf"({atom(rng, chars)})\1"
    lengths = rng.choices([1, 1, 2, 2, 3], k=rng.choice([1, 1, 2, 3, 4]))
    return "|".join("".join(term(rng, chars) for _ in range(length)) for length in lengths)


def pattern(rng, chars):
    if rng.random() < 0.4:
        return {"String": "".join(rng.choices(chars, k=rng.choice([1] * 12 + [2, 2, 2, 3, 0])))}
    return {"Regex": regex(rng, chars)}


def charsmap(rules):
    """SentencePiece's double array for {text: replacement}, with 256 units for each node."""
    outputs = bytearray()
    starts = {}
    for key, output in rules.items():
        starts[key.encode()] = len(outputs)
        outputs += output.encode() + b"\0"
    prefixes = sorted({b"", *(key[:size] for key in starts for size in range(len(key) + 1))})
    bases = {prefix: 256 * (number + 1) for number, prefix in enumerate(prefixes)}
    units = [0] * (256 * (len(prefixes) + 1))
    for prefix, base in bases.items():
        place = bases[prefix[:-1]] ^ prefix[-1] if prefix else 0
        units[place] = (place ^ base) << 10 | (prefix in starts) << 8 | (prefix or b"\0")[-1]
        if prefix in starts:
            units[base] = 1 << 31 | starts[prefix]
    return struct.pack(f"<{len(units) + 1}I", 4 * len(units), *units) + outputs


def precompiled(blob):
    return {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(blob).decode()}


def random_charsmap(rng, chars):
    chars = [char for char in chars if char != "\0"] or ["a"]

    def some(*lengths):
        return "".join(rng.choices(chars, k=rng.choice(lengths)))

    keys = [some(1, 1, 2) + rng.choice(["", "", "", "\u0301"]) for _ in range(rng.randint(1, 5))]
    return charsmap({key: some(0, 1, 1, 2, 3) for key in keys})
