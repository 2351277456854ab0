"""Damaged files load or raise ValueError. `test_sanitized.py` runs this under the sanitizers."""

import io
import random
import struct
from base64 import b64encode

import pytest
from generate import seeds
from generate.damage import damaged_bytes
from ggufs import BYTE, CONTROL, NORMAL, UNKNOWN, USER_DEFINED, byte_level, gguf
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import isotok
from isotok.loading.formats.gguf.reading import read_gguf
from isotok.loading.formats.sentencepiece import read_sentencepiece
from isotok.loading.formats.tiktoken import read_tiktoken

KINDS = {"<unk>": UNKNOWN, "<s>": CONTROL, "</s>": CONTROL, "<x>": USER_DEFINED}
KINDS |= dict.fromkeys(["▁", "a", "b", "é", "\n", "ab", "▁ab", "é世", "\n\n"], NORMAL)
TEXT = "ab <s> é世\n\n<x>b</s> " * 3
NUMBERS = [0, 1, 2, 7, 8, 9, 12, 255, 2**31, 2**32 - 1, 2**61, 2**63, 2**64 - 8, 2**64 - 1]


def gguf_files():
    keys = {
        "tokens": [*KINDS, "<0x41>"],
        "token_type": [*KINDS.values(), BYTE],
        "scores": [-1.0 * i for i in range(len(KINDS) + 1)],
        "merges": ["a b", "▁ ab", "\n \n"],
        "precompiled_charsmap": bytearray(struct.pack("<I", 1024) + bytes(1025)),
        "remove_extra_whitespaces": True,
    }
    keys |= {f"{role}_token_id": i for i, role in enumerate(["unknown", "bos", "seperator"])}
    yield gguf(**byte_level(["a b", "Ġ ab"], {"<s>": CONTROL}))
    yield from (gguf(model=kind, **keys) for kind in ("llama", "gemma4", "bert", "t5"))


def piece_files():
    for kind in range(1, 5):
        proto = ModelProto(trainer_spec={"model_type": kind}, normalizer_spec={"name": "test"})
        for number, (text, piece_kind) in enumerate(KINDS.items()):
            proto.pieces.add(piece=text, score=-(number // 2), type=piece_kind)
        yield proto.SerializeToString()


def rank_files():
    tokens = [*(bytes([byte]) for byte in range(256)), b"ab", b" ab", "é".encode()]
    yield b"".join(b"%s %d\n" % (b64encode(token), rank) for rank, token in enumerate(tokens))


FORMATS = {
    "gguf": (gguf_files, lambda content: read_gguf(io.BytesIO(content).read)),
    "sentencepiece": (piece_files, read_sentencepiece),
    "tiktoken": (rank_files, lambda content: read_tiktoken(content, r" ?\S+|\s", {})),
}


def damaged(rng, content):
    if rng.random() < 0.3:
        return damaged_bytes(rng, content)
    at = rng.randrange(len(content))
    new = rng.choice(NUMBERS).to_bytes(8, "little")[: rng.choice([1, 1, 4, 8])]
    new = rng.choice([new, bytes([content[at] ^ 1 << rng.randrange(8)])])
    return content[:at] + new + content[at + len(new) :]


@pytest.mark.parametrize("name", FORMATS)
def test_damage(name):
    files, read = list(FORMATS[name][0]()), FORMATS[name][1]

    def use(content):
        tokenizer = isotok.Tokenizer(read(content).spec)
        encoding = tokenizer.encode(TEXT)
        assert len(encoding.offsets) == len(encoding.tokens) == len(encoding.ids)
        tokenizer.decode(range(tokenizer.get_vocab_size()), skip_special_tokens=False)

    for content in files:
        use(content)
    outcomes = set()
    for seed in seeds(900):
        rng = random.Random(seed)
        try:
            use(damaged(rng, rng.choice(files)))
            outcomes.add("loaded")
        except ValueError:
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}
