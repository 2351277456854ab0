"""Ways to put every code point through the reference in a few calls."""

from collections.abc import Iterable, Sequence

from tokenizers.normalizers import Normalizer

CODE_POINTS = 0x110000
SURROGATES = range(0xD800, 0xE000)
EVERY_CHAR = "".join(map(chr, [*range(SURROGATES.start), *range(SURROGATES.stop, CODE_POINTS)]))


def normalize_each(
    normalizer: Normalizer, texts: Sequence[str], separator: str = "\U0010ffff"
) -> list[str]:
    """Each text's result. The separator must stay as it is, and keep its neighbours apart."""
    joined = separator.join(["" if separator in text else text for text in texts])
    results = normalizer.normalize_str(joined).split(separator)
    return [
        normalizer.normalize_str(text) if separator in text else result
        for text, result in zip(texts, results, strict=True)
    ]


def changes(normalizer: Normalizer) -> dict[str, str]:
    results = zip(EVERY_CHAR, normalize_each(normalizer, EVERY_CHAR), strict=True)
    return {char: result for char, result in results if char != result}


def set_edges(chars: Iterable[str]) -> list[int]:
    starts, values = value_ranges(dict.fromkeys(chars, 1))
    return starts[1 - values[0] :] + [CODE_POINTS] * values[-1]


def value_ranges(values: dict[str, int]) -> tuple[list[int], bytes]:
    """The starts and values of the runs of one value; characters not listed have 0."""
    candidates = {0, SURROGATES.stop, *map(ord, values), *(ord(char) + 1 for char in values)}
    starts = []
    runs = bytearray()
    for code in sorted(candidates - {SURROGATES.start, CODE_POINTS}):
        value = values.get(chr(code), 0)
        if not runs or runs[-1] != value:
            starts.append(code)
            runs.append(value)
    return starts, bytes(runs)
