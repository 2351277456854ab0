"""tiktoken's rank files: a token in base64 and its rank on each line."""

import hashlib
from collections.abc import Mapping

from isotok.errors import SpecError
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.encodings import ENCODINGS
from isotok.loading.formats.files import CUT_OFF, decode_text
from isotok.loading.formats.ranks import ranked_spec, special_token, token_text
from isotok.spec import AddedToken


def read_tiktoken(content: bytes, pattern: str | None, added: Mapping[int, AddedToken]) -> Contents:
    """`pattern` is a regex or an encoding's name. `added` replaces a published one's tokens."""
    lines = [line.split() for line in decode_text(content).split("\n")]
    ranks = _read_ranks(lines)
    # The published files have just this layout, so one that an editor has saved still matches.
    clean = "".join([f"{fields[0]} {fields[1]}\n" for fields in lines if fields])
    digest = hashlib.sha256(clean.encode()).hexdigest()
    known = next((encoding for encoding in ENCODINGS.values() if encoding.sha256 == digest), None)

    if pattern in ENCODINGS:
        pattern = ENCODINGS[pattern].pattern
    elif pattern is not None and pattern.replace("-", "_").isidentifier():
        raise ValueError(f"pattern {pattern!r} is no regex and none of {', '.join(ENCODINGS)}")
    if known is None and not pattern:
        raise SpecError(
            "",
            "a tiktoken rank file does not hold its split pattern, and this one is not a whole"
            f" copy of {', '.join(ENCODINGS)}: pass pattern= (--pattern), or download it again",
        )
    named = {}
    if known is not None:
        pattern = pattern or known.pattern
        if not added:
            added = {i: special_token(text) for i, text in known.special_tokens.items()}
            named = {"bos_token": known.bos_token, "eos_token": known.eos_token}
    assert pattern
    named_tokens = {name: text for name, text in named.items() if text}
    return Contents("tiktoken", ranked_spec(ranks, pattern, added), named_tokens)


def _read_ranks(lines: list[list[str]]) -> dict[str, int]:
    ranks: dict[str, int] = {}
    taken: set[int] = set()
    for number, fields in enumerate(lines, 1):
        if not fields:
            continue
        try:
            if len(fields) != 2 or not fields[1].isdecimal() or len(fields[1]) > 9:
                raise ValueError("expected a token in base64, a space and a rank")
            token, rank = token_text(fields[0]), int(fields[1])
            if token in ranks or rank in taken:
                raise ValueError("repeats a token or a rank")
        except ValueError as error:
            cause = CUT_OFF if number == len(lines) else str(error)
            raise SpecError(f"line {number}", cause) from None
        ranks[token] = rank
        taken.add(rank)
    return ranks
