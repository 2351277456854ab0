"""Random normalizers, pre-tokenizers and added tokens, as JSON."""

from tokenizers.pre_tokenizers import ByteLevel

from generate.patterns import pattern, precompiled, random_charsmap

BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
PLAIN_NORMALIZERS = ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "Nmt", "StripAccents", "ByteLevel"]
PLAIN_SPLITTERS = ["BertPreTokenizer", "Whitespace", "WhitespaceSplit", "UnicodeScripts"]


def flags(rng, *names, chance=0.5):
    return {name: rng.random() < chance for name in names}


def word(rng, chars, *lengths):
    return "".join(rng.choices(chars, k=rng.choice(lengths)))


def normalizer(rng, chars):
    kinds = ["Replace"] * 5 + ["Strip", "Prepend", "Precompiled"] * 2 + ["BertNormalizer"]
    kind = rng.choice(kinds + PLAIN_NORMALIZERS)
    fields = {}
    if kind == "Replace":
        content = word(rng, [*chars, "▁"], 0, 1, 1, 1, 2, 3)
        fields = {"pattern": pattern(rng, chars), "content": content}
    elif kind == "Strip":
        fields = flags(rng, "strip_left", "strip_right", chance=0.7)
    elif kind == "Prepend":
        fields = {"prepend": word(rng, [*chars, "▁"], *[1] * 8, 2, 2, 0)}
    elif kind == "Precompiled":
        fields = precompiled(random_charsmap(rng, chars))
    elif kind == "BertNormalizer":
        fields = flags(rng, "clean_text", "handle_chinese_chars", "lowercase")
        fields["strip_accents"] = rng.choice([None, False, True])
    return {"type": kind, **fields}


def byte_level(rng):
    return {"type": "ByteLevel", **flags(rng, "add_prefix_space", "trim_offsets", "use_regex")}


def metaspace(rng, chars):
    return {
        "type": "Metaspace",
        "replacement": rng.choice(["▁", "▁", rng.choice(chars)]),
        "prepend_scheme": rng.choice(["always", "first", "never"]),
        **flags(rng, "split"),
    }


def split(rng, chars):
    fields = {"pattern": pattern(rng, chars), "behavior": rng.choice([*BEHAVIORS, "Isolated"])}
    return {"type": "Split", **fields, **flags(rng, "invert", chance=0.3)}


def splits_of_stand_ins(rng, chars):
    """For after ByteLevel, where they can divide the bytes of one character."""
    ((stand_ins, _),) = ByteLevel(False, use_regex=False).pre_tokenize_str("".join(chars))
    return [split(rng, list(stand_ins)) for _ in range(rng.choice([1, 1, 2]))]


def pre_tokenizer(rng, chars):
    others = [
        byte_level(rng),
        {"type": "Punctuation", "behavior": rng.choice(BEHAVIORS)},
        {"type": "Digits", **flags(rng, "individual_digits")},
        {"type": "CharDelimiterSplit", "delimiter": rng.choice(chars)},
        {"type": "FixedLength", "length": rng.choice([1, 2, 5, 50])},
        *({"type": kind} for kind in PLAIN_SPLITTERS),
    ]
    return rng.choices([split(rng, chars), metaspace(rng, chars), rng.choice(others)], [4, 2, 4])[0]


def nested(rng, field, stages):
    if len(stages) < 2 and rng.random() < 0.8:
        return stages[0] if stages else None
    if len(stages) > 1 and rng.random() < 0.2:
        stages = [stages[0], nested(rng, field, stages[1:])]
    return {"type": "Sequence", field: stages}


def stages(rng, chars):
    """Half end as real tokenizers do, since that is where the engine takes most shortcuts."""
    normalizers = [normalizer(rng, chars) for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3]))]
    splitters = [pre_tokenizer(rng, chars) for _ in range(rng.choice([0, 0, 1, 1, 1, 2, 3]))]
    ending = rng.random()
    if ending < 0.35:
        splitters.append(byte_level(rng))
        splitters += splits_of_stand_ins(rng, chars) if ending < 0.07 else []
    elif ending < 0.45:
        splitters.append(metaspace(rng, chars))
    elif ending < 0.55:
        normalizers.append({"type": "Replace", "pattern": {"String": " "}, "content": "▁"})
    return {
        "normalizer": nested(rng, "normalizers", normalizers),
        "pre_tokenizer": nested(rng, "pretokenizers", splitters),
    }


def added_tokens(rng, chars):
    def content():
        return rng.choice(["{}", "<{}>", "<{}>"]).format(word(rng, chars, 1, 1, 2, 2, 3, 5))

    return [
        {"id": 0, "content": content()}
        | flags(rng, "single_word", "lstrip", "rstrip", chance=0.25)
        | flags(rng, "normalized", "special")
        for _ in range(rng.choice([0, 0, 0, 1, 2, 3, 6]))
    ]
