"""Small tokenizers loaded by both libraries, and random settings to compare them under."""

import json

import tokenizers
from hypothesis import strategies as st

import isotok

FIELDS = (
    "ids",
    "tokens",
    "offsets",
    "word_ids",
    "type_ids",
    "sequence_ids",
    "special_tokens_mask",
    "attention_mask",
    "n_sequences",
)
FAILED = "failed"
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}


def added(content, **options):
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), False)
    return {"id": 0, "content": content} | flags | options


def numbered(tokens):
    return {token: i for i, token in enumerate(tokens)}


ADDED = [added("<s>", special=True), added("<m>", lstrip=True, special=True), added("  c")]
FILES = {
    "bpe": {
        "added_tokens": ADDED,
        "pre_tokenizer": BYTE_LEVEL,
        "decoder": BYTE_LEVEL,
        "model": {
            "type": "BPE",
            "vocab": numbered([*"abcABĠĊ<>smÃ©", "ab", "Ġa", "ĠĠ", "Ġab"]),
            "merges": ["Ġ a", "a b", "Ġ Ġ", "Ġa b"],
        },
    },
    "wordpiece": {
        "added_tokens": ADDED,
        "normalizer": {"type": "Sequence", "normalizers": [{"type": "Lowercase"}]},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "WordPiece",
            "vocab": numbered(["[UNK]", "a", "b", "c", "##a", "##b", "ab"]),
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    },
    "unigram": {
        "added_tokens": ADDED,
        "pre_tokenizer": {"type": "Metaspace", "replacement": "Ġ"},
        "model": {
            "type": "Unigram",
            "unk_id": 0,
            "vocab": [["<unk>", 0], ["a", -2.5], ["b", -2.25], ["Ġ", -3], ["Ġa", -2], ["ab", -3]],
        },
    },
}


def load(name="bpe", **sections):
    """Returns the reference's tokenizer and ours."""
    text = json.dumps(FILES[name] | sections)
    return tokenizers.Tokenizer.from_str(text), isotok.Tokenizer.from_str(text)


def fields(result, depth=2):
    """Turns Encodings into values that can be compared."""
    if isinstance(result, list):
        return [fields(item, depth) for item in result]
    if not hasattr(result, "ids"):
        return result
    values = {name: getattr(result, name) for name in FIELDS} | {"len": len(result)}
    return values | {"overflowing": fields(result.overflowing, depth - 1) if depth else None}


def agree(twins, action, view=fields):
    """Where the reference fails or panics, we must raise ValueError or TypeError."""
    reference, ours = twins
    try:
        expected = view(action(reference))
    except (AssertionError, AttributeError):
        raise
    except BaseException:
        expected = FAILED
    try:
        result = action(ours)
    except (ValueError, TypeError, OverflowError):
        if expected != FAILED:
            raise
        return FAILED
    got = view(result)
    assert got == expected, f"\n{got}\ninstead of\n{expected}"
    return expected


def template(single, pair):
    def piece(text):
        name, _, type_id = text.partition(":")
        kind = "Sequence" if name in "AB" else "SpecialToken"
        return {kind: {"id": name, "type_id": int(type_id or 0)}}

    return {
        "type": "TemplateProcessing",
        "single": list(map(piece, single.split())),
        "pair": list(map(piece, pair.split())),
        "special_tokens": {
            "x": {"id": "x", "ids": [90], "tokens": ["[X]"]},
            "y": {"id": "y", "ids": [91, 4_000_000_000], "tokens": [" y", "Y "]},
        },
    }


ENDS = {"sep": ["[SEP]", 102], "cls": ["[CLS]", 101]}
BERT = {"type": "BertProcessing"} | ENDS
ROBERTA = {"type": "RobertaProcessing", "trim_offsets": True, "add_prefix_space": True} | ENDS

_trim = st.fixed_dictionaries({"trim_offsets": st.booleans(), "add_prefix_space": st.booleans()})
_steps = st.one_of(
    st.just(BERT),
    _trim.map(ROBERTA.__or__),
    _trim.map(BYTE_LEVEL.__or__),
    st.builds(
        template,
        st.sampled_from(["A", "x A", "x:2 A:3 y", "A y:1 A:1", "x"]),
        st.sampled_from(["A B:1", "x A y B:1 x:1", "B:2 y A", "A:1 x", "A B A"]),
    ),
)
processors = st.one_of(
    st.none(),
    _steps,
    st.lists(_steps, max_size=3).map(lambda steps: {"type": "Sequence", "processors": steps}),
)
directions = st.sampled_from(["right", "left"])
truncations = st.fixed_dictionaries(
    {
        "max_length": st.integers(0, 16),
        "stride": st.sampled_from([0, 0, 1, 2]),
        "strategy": st.sampled_from(["longest_first"] * 2 + ["only_first", "only_second"]),
        "direction": directions,
    }
)
paddings = st.fixed_dictionaries(
    {
        "length": st.none() | st.integers(0, 20),
        "pad_to_multiple_of": st.sampled_from([None, 0, 1, 4]),
        "pad_id": st.just(77),
        "pad_token": st.just("<pad>"),
        "pad_type_id": st.integers(0, 2),
        "direction": directions,
    }
)
names = st.sampled_from(list(FILES))
texts = st.lists(
    st.sampled_from(["a", "b", "c", " ", " ab", "  ", "\n", "é", "B", "<s>", " <m>"]), max_size=7
).map("".join)
word_lists = st.lists(texts.map(lambda text: text[:4]), max_size=3)


@st.composite
def configured(draw):
    twins = load(draw(names), post_processor=draw(processors))
    truncation, padding = draw(st.none() | truncations), draw(st.none() | paddings)
    if truncation:
        agree(twins, lambda tok: tok.enable_truncation(**truncation))
    if padding:
        agree(twins, lambda tok: tok.enable_padding(**padding))
    as_text = draw(st.booleans())
    agree(twins, lambda tok: setattr(tok, "encode_special_tokens", as_text))
    return twins
