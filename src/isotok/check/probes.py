"""Texts on which two tokenizers are likely to differ, and the shortest text that shows it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

Encode = Callable[[str], list[int]]

_SAMPLES = (
    "",
    "Hello, world! It's 3:45pm; they'LL pay $1,234,567.89 (or 100%).",
    "def f(x):\n    if x:\n\t\treturn {'a': [1, 2]}  # ok\r\n\r\n",
    "camelCaseHTTPServer snake_case kebab-case path/to/file.txt https://example.org/?a=1&b=2",
    "Ünïcödé ÀÉÎ straße İstanbul ǅ ΟΔΟΣ café cafe\u0301 ﬁ ① ² ½ ＡＢＣ ™ …",
    "你好，世界。こんにちは、カタカナ ｶﾞ 안녕하세요 \u1112\u1161\u11ab",
    "Привет, мир! مرحبا بالعالم שלום नमस्ते दुनिया สวัสดีครับ ١٢٣",
    "😀👍🏽 👨\u200d👩\u200d👧 🇩🇪 ❤️ \U0001d54f \U000f0000",
    "``quoted'' “curly” ‘single’ – — ▁marked▁ <0x41> ##ing </w>",
    "a\x00b\x04c\x0bd\x1fe\x7ff\x85g\xa0h\xadi\u200bj\u2028k\u3000l\ufeffm\ufffdn",
    "".join(f"x{' ' * count}" for count in range(1, 40)),
    "".join(f"{'9' * count}{chr(10) * count}" for count in range(1, 9)),
    "a" * 150 + " " + "=" * 80,
)
# One or two of each kind of character that a normalizer or a split rule tells apart.
_KINDS = ("a", "s", "Z", "1", "234", " ", "\n", "\r", "\t", ".", "'", "/", "é", "\u0301", "中")
_MAX_ADDED_TOKENS = 40
_MAX_SHRUNK = 12


class Difference(NamedTuple):
    text: str
    ours: list[int]
    theirs: list[int]


def built_in_probes(added_tokens: Iterable[str]) -> list[str]:
    """Every row of up to three kinds of character, some real text, and added tokens in context."""
    rows = ["".join(row) for size in (1, 2, 3) for row in product(_KINDS, repeat=size)]
    contexts = [
        layout.replace("_", token)
        for token in islice(added_tokens, _MAX_ADDED_TOKENS)
        for layout in ("_", "a_b", "a _ b", "__", "\n_\n")
    ]
    return [*_SAMPLES, *rows, *contexts]


def passages(text: str, size: int = 4000) -> Iterator[str]:
    """Pieces that overlap, so that what spans the end of one is whole in the next."""
    return (text[start : start + size + size // 20] for start in range(0, len(text), size))


def differences(ours: Encode, theirs: Encode, texts: Iterable[str]) -> tuple[int, list[Difference]]:
    """How many of the texts get other ids, and a few different short examples."""

    def differs(text: str) -> bool:
        return ours(text) != theirs(text)

    failing = list(filter(differs, texts))
    spread = failing[:: len(failing) // _MAX_SHRUNK + 1]
    examples = sorted(
        {shrink(text, differs) for text in spread}, key=lambda text: (len(text), text)
    )
    return len(failing), [Difference(text, ours(text), theirs(text)) for text in examples[:3]]


def shrink(text: str, holds: Callable[[str], bool]) -> str:
    """Removes ever smaller parts, until `holds` fails without any one character."""
    size = len(text)
    while size:
        start, before = 0, len(text)
        while start < len(text):
            shorter = text[:start] + text[start + size :]
            if holds(shorter):
                text = shorter
            else:
                start += size
        size = size // 2 or int(len(text) < before)
    return text
