"""Small tokenizers with awkward tokens and random chains of decoders, built on both sides."""

import json

import tokenizers
from hypothesis import strategies as st

import isotok

BYTES = b"\x20\x0a\x41\xc3\xa9\xe4\xb8\xad\xef\xbf\xbd\xe2\x96\x81\xf0\x9f\xed\xff"
TOKENS = [
    *(
        "",
        " ",
        "  ",
        "a",
        "b",
        "ab",
        " a",
        "a ",
        "\n",
        "\n a",
        "é",
        "中",
        "😀",
        "\ufffd",
        "a\ufffd",
    ),
    *("▁", "▁▁", "▁a", "a▁b", "▁" * 20, "a" * 15, "b" * 16, "##", "##a", "a</w>", "</w>"),
    *(".", "'", "' ", "n't", "'s", "do not", "x , y", "<pad>", "|", "a|"),
    *("Ġ", "Ġa", "Ã", "©", "Ã©", "ä¸", "Ń", "ä¸Ń", "Ńä", "ï¿", "½", "ðŁ", "ĺĢ", "ÿ", "Ġ中", "Ċ"),
    *(f"<0x{byte:02X}>" for byte in BYTES),
    *("<0xe4>", "<0x+A>", "<0xZZ>", "##<0xE4>", "▁<0xB8>", "<s>", "<added>"),
]
ID = {token: i for i, token in enumerate(TOKENS)}
UNKNOWN = len(TOKENS) + 7

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True}
FALLBACK = {"type": "ByteFallback"}
FUSE = {"type": "Fuse"}


def replace(text, content, kind="String"):
    return {"type": "Replace", "pattern": {kind: text}, "content": content}


def strip(content, start, stop=0):
    return {"type": "Strip", "content": content, "start": start, "stop": stop}


def metaspace(scheme="always"):
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme}


def word_piece(prefix="##", cleanup=True):
    return {"type": "WordPiece", "prefix": prefix, "cleanup": cleanup}


def word_ends(suffix="</w>"):
    return {"type": "BPEDecoder", "suffix": suffix}


def ctc(cleanup=True):
    return {"type": "CTC", "pad_token": "<pad>", "word_delimiter_token": "|", "cleanup": cleanup}


def chain(*decoders):
    return {"type": "Sequence", "decoders": list(decoders)}


COMMON = {
    "none": None,
    "byte-level": BYTE_LEVEL,
    "fallback": chain(replace("▁", " "), FALLBACK, FUSE),
    "fallback-strip": chain(replace("▁", " "), FALLBACK, FUSE, strip(" ", 1)),
    "fallback-regex": chain(
        FALLBACK, replace("▁", " ", "Regex"), FUSE, replace(r"(?<!\n)^ ", "", "Regex")
    ),
    "metaspace": metaspace(),
    "word-piece": word_piece(),
    "word-ends": word_ends(),
    "ctc": ctc(),
}
REGEXES = [
    "▁",
    r"\.",
    "[a]",
    "^ ",
    r"\A ",
    r"^(?<!\n)a",
    r"(?<=\n)^ ",
    " +",
    "a$",
    "a*",
    r"\b",
    ".",
]

texts = st.sampled_from(["▁", " ", "a", "ab", "", "aa", "\ufffd", "中", "<0x41>"])
token_steps = st.one_of(
    st.builds(replace, texts, texts),
    st.builds(replace, st.sampled_from(REGEXES), st.just("") | texts, st.just("Regex")),
    st.builds(strip, st.sampled_from(" a\ufffd"), st.integers(0, 2), st.sampled_from([0, 0, 0, 1])),
    st.builds(metaspace, st.sampled_from(["always", "first", "never"])),
    st.builds(word_piece, st.sampled_from(["##", "", "\ufffd"]), st.booleans()),
    st.builds(word_ends, st.sampled_from(["</w>", "", "a"])),
)
joints = st.sampled_from([BYTE_LEVEL, FALLBACK, FUSE, chain(FALLBACK, FUSE)])
any_steps = token_steps | joints | st.builds(ctc, st.booleans())
few_steps = st.lists(token_steps, max_size=2)
decoders = st.one_of(
    st.sampled_from(list(COMMON.values())),
    st.builds(lambda head, joint, rest: chain(*head, joint, *rest), few_steps, joints, few_steps),
    st.lists(any_steps, max_size=4).map(lambda steps: chain(*steps)),
)


def spelled(text):
    return [ID[f"<0x{byte:02X}>"] for byte in text.encode()]


def random_ids(rng, count):
    """Mixes any ids with whole and cut characters, repeats, and ids that yield nothing."""
    runs = [
        *map(spelled, "é中▁\ufffd A"),
        *([ID[a], ID[b]] for a, b in ["Ã©", ("ä¸", "Ń"), ("ï¿", "½"), ("ðŁ", "ĺĢ")]),
        *([ID[token]] for token in ("", " ", "▁", "<s>", "a")),
        [UNKNOWN],
    ]
    ids = []
    for _ in range(count):
        ids += rng.choice([[rng.randrange(len(TOKENS))], rng.choice(runs), ids[-1:]])
        if rng.random() < 0.1:
            ids.insert(rng.randrange(len(ids) + 1), ID[rng.choice(["<s>", ""])])
    return ids


def description(decoder, tokens=TOKENS, added=(("<s>", True), ("<added>", False))):
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    vocab = {token: i for i, token in enumerate(tokens)}
    added_tokens = [
        {"id": vocab.get(content, len(vocab)), "content": content, "special": special, **flags}
        for content, special in added
    ]
    model = {"type": "WordLevel", "vocab": vocab, "unk_token": "a"}
    return json.dumps({"added_tokens": added_tokens, "decoder": decoder, "model": model})


def ours(decoder, *args):
    return isotok.Tokenizer.from_str(description(decoder, *args))


def both(decoder):
    return ours(decoder), tokenizers.Tokenizer.from_str(description(decoder))


def outcome(call, *args):
    """The result, or the error as callers can tell it apart."""
    try:
        return call(*args)
    except BaseException as error:
        if str(error).startswith("Invalid prefix encountered"):
            return "invalid prefix", str(error)
        if type(error).__name__ == "PanicException" or "Strip decoder" in str(error):
            return ("refused",)
        raise
