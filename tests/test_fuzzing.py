"""Damaged files end in a ValueError, or in a tokenizer whose calls agree with each other.

test_sanitized.py runs this on a build that also sees bad reads, writes and shifts.
"""

import base64
import json
import random
from collections import Counter

import pytest
from differential import outcome
from generate import damage, seeds
from generate.cases import Case
from generate.samples import KINDS, stages

import isotok

DECODERS = [stages(kind)[3] for kind in KINDS] + [
    {"type": "BPEDecoder", "suffix": "</w>"},
    {"type": "CTC", "pad_token": "a", "word_delimiter_token": "b", "cleanup": True},
    {"type": "Strip", "content": " ", "start": 1, "stop": 1},
    {"type": "Replace", "pattern": {"Regex": "a*"}, "content": "é"},
]
TEMPLATE = [{"SpecialToken": {"id": "s", "type_id": 1}}, {"Sequence": {"id": "A", "type_id": 0}}]
PROCESSORS = [
    None,
    {"type": "BertProcessing", "cls": ["c", 1], "sep": ["s", 2]},
    {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True},
    {
        "type": "TemplateProcessing",
        "single": TEMPLATE,
        "pair": [*TEMPLATE, {"Sequence": {"id": "B", "type_id": 1}}],
        "special_tokens": {"s": {"id": "s", "ids": [1, 2], "tokens": ["s", "t"]}},
    },
]
TRUNCATION = {"max_length": 30, "stride": 2, "strategy": "LongestFirst", "direction": "Left"}
DAMAGES = {
    "json": lambda case, spec: json.dumps(damage.damaged_json(case.rng, spec)).encode(),
    "bytes": lambda case, spec: damage.damaged_bytes(case.rng, json.dumps(spec).encode()),
    "regex": lambda case, spec: json.dumps(
        damage.with_damaged_regex(case.rng, spec, case.chars)
    ).encode(),
    "charsmap": lambda case, spec: json.dumps(
        damage.with_damaged_charsmap(case.rng, spec, case.chars)
    ).encode(),
}


def use(tokenizer, text):
    """Every kind of call. Returns whether the text could be encoded."""
    outcome(tokenizer.encode, text, text[::-1])
    if (encoding := outcome(tokenizer.encode, text)) is None:
        return False
    ids = encoding.ids
    assert len(encoding.offsets) == len(encoding.tokens) == len(encoding.word_ids) == len(ids)
    if not tokenizer._state.assembly.model.is_random:
        assert tokenizer.count(text) == len(ids)
        assert tokenizer.encode_batch_flat([text, text])[0].tolist() == ids + ids
    outcome(tokenizer.decode, [*ids, 2**32 - 1, *ids[::-1]])
    stream = isotok.decoders.DecodeStream(skip_special_tokens=False)
    for token_id in ids[:20]:
        outcome(stream.step, tokenizer, token_id)
    return True


def assert_reaches_both_ends(results):
    """A fuzzer whose files all load, or are all refused, tests little."""
    assert results.total() < 50 or (results["refused"] and results["encoded"]), results


@pytest.mark.parametrize("kind", DAMAGES)
def test_damaged_tokenizer_json(kind):
    results = Counter()
    for seed in seeds(600 if kind == "json" else 200):
        case = Case(seed)
        spec = case.spec | {
            "decoder": case.rng.choice(DECODERS),
            "post_processor": case.rng.choice(PROCESSORS),
            "truncation": case.rng.choice([None, None, TRUNCATION]),
        }
        content = DAMAGES[kind](case, spec)
        try:
            if (tokenizer := outcome(isotok.Tokenizer.from_buffer, content)) is None:
                results["refused"] += 1
            else:
                texts = [case.text(length) for length in (0, 1, 10, 100, 2500)]
                results["encoded"] += any([use(tokenizer, text) for text in texts][1:])
                assert isotok.Tokenizer.from_str(tokenizer.to_str())
        except Exception as error:
            error.add_note(f"seed {seed}: {content!r:.3000}")
            raise
    assert_reaches_both_ends(results)


def test_damaged_rank_files(tmp_path):
    results = Counter()
    path = tmp_path / "ranks.tiktoken"
    for rng in map(random.Random, seeds(150)):
        tokens = [bytes([byte]) for byte in range(256)]
        tokens += {bytes(rng.choices(b"ab \xc3\xa9", k=rng.randint(2, 5))): 0 for _ in range(200)}
        lines = [b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens)]
        pattern = r" ?\p{L}+|\s+|[^\s\p{L}]{1,3}+"
        if rng.random() < 0.5:
            path.write_bytes(damage.damaged_bytes(rng, b"".join(lines)))
        else:
            path.write_bytes(b"".join(lines))
            pattern = damage.spliced(rng, pattern, damage.REGEX_PARTS)
        if (tokenizer := outcome(isotok.load, path, pattern=pattern)) is None:
            results["refused"] += 1
        else:
            results["encoded"] += use(tokenizer, "".join(rng.choices("ab é中", k=200)))
    assert_reaches_both_ends(results)
