"""Byte-level BPE from ranked byte strings and a split pattern, as tiktoken runs it."""

import re
from binascii import a2b_base64
from collections.abc import Mapping

from isotok.errors import SpecError
from isotok.loading.formats.merging import MAX_TOKEN_LENGTH, spellings
from isotok.spec import AddedToken, Pattern, Spec, decoders, models, pre_tokenizers
from isotok.vocab.merges import Merges

_UNPRINTABLE = (*range(0x21), *range(0x7F, 0xA1), 0xAD)
BYTE_STAND_INS = "".join(
    chr(0x100 + _UNPRINTABLE.index(byte) if byte in _UNPRINTABLE else byte) for byte in range(256)
)
_PATTERN_PART = re.compile(
    r"\\[pPx]\{[^}]*\}|\\x..|\\[pP].|\\u....|\\.|\[\^?\]?|\{\d+(?:,\d*)?\}[+?]?|\(\?[a-zA-Z-]+[:)]|.",
    re.DOTALL,
)


def token_text(encoded: str) -> str:
    """A token in base64, as ByteLevel spells it. Raises ValueError."""
    token = a2b_base64(encoded, strict_mode=True)
    if len(token) > MAX_TOKEN_LENGTH:
        raise ValueError(f"the token is longer than the limit of {MAX_TOKEN_LENGTH} bytes")
    return token.decode("latin-1").translate(BYTE_STAND_INS)


def ranked_spec(ranks: dict[str, int], pattern: str, added: Mapping[int, AddedToken]) -> Spec:
    """`added` goes into the model's vocabulary too, since only that can leave gaps between ids."""
    for byte, text in enumerate(BYTE_STAND_INS):
        if text not in ranks:
            raise SpecError("", f"the byte 0x{byte:02X} has no token; is the file cut off?")
    merges = Merges(spellings(sorted(ranks, key=ranks.__getitem__), ranks))
    vocab, taken = dict(ranks), set(ranks.values())
    for token_id, token in added.items():
        if vocab.get(token.content) != token_id and (token.content in vocab or token_id in taken):
            raise SpecError("", f"{token.content!r} with id {token_id} clashes with another token")
        vocab[token.content] = token_id
    split = pre_tokenizers.Split(Pattern(oniguruma_pattern(pattern), True), "Removed", invert=True)
    return Spec(
        model=models.BPE(vocab, merges, ignore_merges=True),
        added_tokens=tuple(token for _, token in sorted(added.items())),
        pre_tokenizer=pre_tokenizers.Sequence(
            (split, pre_tokenizers.ByteLevel(False, trim_offsets=False, use_regex=False))
        ),
        decoder=decoders.ByteLevel(False, trim_offsets=False, use_regex=False),
    )


def special_token(content: str) -> AddedToken:
    return AddedToken(content, normalized=False, special=True)


def oniguruma_pattern(pattern: str) -> str:
    """Respells what tiktoken's regex library and Oniguruma both accept but read differently."""
    parts: list[str] = []
    opened: list[int] = []  # where each unfinished group or class starts in `parts`
    class_depth = 0
    for part in _PATTERN_PART.findall(pattern):
        if part[0] == "[" or (part[0] == "(" and part[-1] != ")" and not class_depth):
            class_depth += part[0] == "["
            opened.append(len(parts))
        if class_depth:
            if part == "]":
                class_depth -= 1
                start = opened.pop()
                parts[start:], part = [], "".join(parts[start:]) + part
        elif part == ")" and opened:
            start = opened.pop()
            parts[start:], part = [], "".join(parts[start:]) + part
        elif part in ("^", "$"):
            part = r"\A" if part == "^" else r"\z"
        elif part[0] == "{" and part[-1] == "+" and parts:
            part = f"(?>{parts.pop()}{part[:-1]})"
        elif part[0] == "{" and part[-1] == "?" and "," not in part:
            part = part[:-1]
        elif part.startswith("(?") and set(part[2:-1]) - set("i-"):
            raise ValueError(f"the split pattern may use no flag but `i`, and has {part}")
        if re.fullmatch(r"\\[pP].", part):
            part = f"{part[:2]}{{{part[2]}}}"
        elif re.fullmatch(r"\\x[^{].", part):
            part = f"\\x{{{part[2:]}}}"
        parts.append(part)
    return "".join(parts)
