"""One small tokenizer of each family, with the words of the licence for a vocabulary."""

import json
import random
from pathlib import Path

from isotok import Tokenizer

PROSE = (Path(__file__).resolve().parents[2] / "LICENSE").read_text("utf-8")
WORDS = sorted(set(PROSE.split()))
KINDS = ["byte BPE", "character BPE", "Unigram", "WordPiece", "WordLevel"]
SPECIAL = "<|end|>"
PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
STAND_INS = [*map(chr, PRINTABLE), *map(chr, range(0x100, 0x200 - len(PRINTABLE)))]
FALLBACK = [f"<0x{byte:02X}>" for byte in range(256)]


def numbered(tokens):
    return {token: number for number, token in enumerate(dict.fromkeys(["<unk>", *tokens]))}


def bpe(space, alphabet):
    merges = sorted({(space + w[:i], w[i]) for w in WORDS for i in range(len(w))})
    merges += [("a", "a"), ("aa", "aa")]
    return {"type": "BPE", "vocab": numbered([*alphabet, *map("".join, merges)]), "merges": merges}


def stages(kind):
    chars = [*sorted(set(PROSE)), "▁"]
    if kind == "byte BPE":
        mapping = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
        return {"type": "NFC"}, mapping, bpe("Ġ", STAND_INS), mapping
    metaspace = {"type": "Metaspace", "replacement": "▁", "split": kind == "Unigram"}
    if kind == "character BPE":
        model = bpe("▁", chars + FALLBACK) | {"byte_fallback": True, "unk_token": "<unk>"}
        decoder = {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, metaspace]}
        return None, metaspace, model, decoder
    if kind == "Unigram":
        vocab = [[token, -1 - len(token) / 3] for token in bpe("▁", chars)["vocab"]]
        return {"type": "NFKC"}, metaspace, {"type": kind, "unk_id": 0, "vocab": vocab}, metaspace
    model = {"type": kind, "unk_token": "<unk>", "vocab": numbered(WORDS)}
    if kind == "WordLevel":
        return None, {"type": "WhitespaceSplit"}, model, None
    model["vocab"] = numbered([*chars, *("##" + char for char in chars), *WORDS])
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    decoder = {"type": "WordPiece", "prefix": "##", "cleanup": True}
    return {"type": "Lowercase"}, {"type": "BertPreTokenizer"}, model, decoder


def sample_spec(kind="byte BPE"):
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    names = ["normalizer", "pre_tokenizer", "model", "decoder"]
    added = [{"id": 0, "content": SPECIAL, "special": True, **flags}]
    return dict(zip(names, stages(kind), strict=True), added_tokens=added)


def sample(kind="byte BPE"):
    return Tokenizer.from_str(json.dumps(sample_spec(kind)))


def novel_words(count, seed=0):
    """Text that no memo has seen, with words that it keeps inline and words that it spills."""
    rng = random.Random(seed)
    letters = str.maketrans("0123456789", "ghijklmnop")
    return " ".join(rng.randbytes(rng.choice([3, 5, 12])).hex() for _ in range(count)).translate(
        letters
    )
