"""A whole random tokenizer.json, with a source of texts made of the characters that it names."""

import json
import random

import tokenizers

from generate.models import model
from generate.stages import added_tokens, stages, word

COMMON = "abcsA1.'\n"
RARE = [
    *"\t\r\0\x04\x7f\x85\xa0\xad\u2003\u3000\u200b\u200d\ufeff\ufffd▁Ġ#_-<>2٣²",
    *"éÉßİΣςñяǅﬁ…Å中文丮のカｶﾞ한각ไ😀😁🇯𐐀\u0301\u0323\u0308\u0344\u1100\u1161\u11a8\u0600\ufe0f",
]
# Each pair straddles a size at which the engine changes its method.
RUN_LENGTHS = [3, 5, 8, 15, 16, 32, 40, 41, 64, 96, 97, 255, 256, 401, 900]


def attempt(call, *args, **keywords):
    """The reference's result, or None if it fails. Its panics are no Exceptions."""
    try:
        return call(*args, **keywords)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:
        return None


def without_model(spec):
    """The reference's normalizer and pre-tokenizer, or None if it refuses them."""
    stages = {name: spec.get(name) for name in ("normalizer", "pre_tokenizer")}
    empty = {"type": "WordLevel", "vocab": {}, "unk_token": ""}
    return attempt(tokenizers.Tokenizer.from_str, json.dumps(stages | {"model": empty}))


def with_settled_tokens(spec):
    """Leaves out the added tokens for which the reference has no one answer.

    One that is normalized to nothing can make it fill all memory, and of two that are normalized
    to the same text it picks one at random.
    """
    bare = without_model(spec)
    if bare is None or bare.normalizer is None:
        return spec
    seen = {"": None}

    def is_settled(token):
        text = attempt(bare.normalizer.normalize_str, token["content"])
        return (
            not token["normalized"] or seen.setdefault(text, token["content"]) == token["content"]
        )

    return spec | {"added_tokens": list(filter(is_settled, spec["added_tokens"]))}


class Case:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.chars = [" ", *rng.sample(COMMON, rng.randint(1, 4))]
        self.chars += rng.sample(RARE, rng.choice([0, 1, 2, 2, 4, 8]))
        spec = {**stages(rng, self.chars), "added_tokens": added_tokens(rng, self.chars)}
        self.spec = with_settled_tokens(spec)
        self.added = [token["content"] for token in self.spec["added_tokens"]]
        self.words = [word(rng, self.chars, 1, 2, 3, 4, 6, 9, 20) for _ in range(8)]
        self.spec["model"] = model(rng, self.sample_pieces(), "ByteLevel" in json.dumps(self.spec))

    def sample_pieces(self):
        bare = without_model(self.spec)
        pieces = []
        for text in [self.text(40) for _ in range(6)] if bare else []:
            if bare.normalizer is not None:
                text = attempt(bare.normalizer.normalize_str, text) or ""
            if bare.pre_tokenizer is None:
                pieces.append(text)
            else:
                found = attempt(bare.pre_tokenizer.pre_tokenize_str, text) or []
                pieces += [piece for piece, _ in found]
        return [piece for piece in pieces if piece]

    def fragment(self):
        rng = self.rng
        kind = rng.random()
        if kind < 0.4:
            return rng.choice(self.chars)
        if kind < 0.82:
            return rng.choice(["", " "]) + rng.choice(self.words)
        if kind < 0.94:
            return rng.choice(self.added or self.words)[: rng.choice([None, None, -1])]
        if kind < 0.97:
            return rng.choice([*RARE, *COMMON])
        return word(rng, rng.choices(self.chars, k=rng.randint(1, 3)), *RUN_LENGTHS)

    def text(self, length):
        """At least `length` characters."""
        parts = []
        while length > 0:
            parts.append(self.fragment())
            length -= len(parts[-1])
        return "".join(parts)

    def long_text(self, length):
        parts = [self.text(40) for _ in range(60)]
        return "".join(self.rng.choices(parts, k=length // 40 + 1))[:length]
