"""The plain vocabularies: vocab.json with merges.txt, and vocab.txt."""

from pathlib import Path

from isotok.api.stages.vocabularies import ids_of_lines
from isotok.errors import SpecError
from isotok.loading.formats.files import CUT_OFF, blame, read_lines, read_object
from isotok.spec.reading import read_unsigned
from isotok.vocab.merges import Merges


def read_vocab_and_merges(path: Path) -> tuple[dict[str, int], Merges]:
    vocab = read_object(path)
    with blame(path):
        for token, token_id in vocab.items():
            if type(token_id) is not int or token_id >> 32:
                read_unsigned(32, token_id, f"[{token!r:.60}]")
    merges_path = path.with_name("merges.txt")
    with blame(merges_path):
        return vocab, Merges(_read_merges(read_lines(merges_path), vocab))


def _read_merges(lines: list[str], vocab: dict[str, int]) -> list[tuple[str, str]]:
    pairs = []
    for number, line in enumerate(lines, 1):
        pair = line.split(" ")
        if len(pair) != 2 or "" in pair or ("\t" in line and not vocab.keys() >= set(pair)):
            pair = line.strip(" \t").split(" ")  # an editor's blanks; the reference would refuse
        if pair == [""] or line.startswith("#version"):
            continue
        if len(pair) != 2:
            cause = f"expected two tokens with one space between them, not {line!r:.60}"
        elif pair[0] in vocab and pair[1] in vocab and pair[0] + pair[1] in vocab:
            pairs.append((pair[0], pair[1]))  # the collector soon stops tracking a tuple
            continue
        else:
            cause = f"{line!r:.60} uses or makes a token that is not in vocab.json"
        raise SpecError(f"line {number}", CUT_OFF if number == len(lines) else cause)

    # The file has no end mark. A whole one leaves few tokens unmade that two others spell, and
    # a cut one mostly ends within a line.
    unmade = [
        token
        for token in vocab.keys() - map("".join, pairs)
        if len(token) < 100
        and any(token[:i] in vocab and token[i:] in vocab for i in range(1, len(token)))
    ]
    if len(unmade) > (len(vocab) // 100 + 1) * (1 if lines[-1] else 5):
        raise SpecError("", f"no merge makes {len(unmade)} of the tokens, so {CUT_OFF}")
    return pairs


def read_word_list(path: Path, expected_size: object) -> dict[str, int]:
    """A token's id is its line. `expected_size` is the model's, which may be padded."""
    lines = read_lines(path)
    has_end = not lines[-1]
    while lines and not lines[-1].strip(" \t"):
        lines.pop()
    is_short = isinstance(expected_size, int) and len(lines) < expected_size * 0.9
    if is_short and not has_end:
        raise SpecError("", CUT_OFF, str(path))
    return ids_of_lines(lines)
