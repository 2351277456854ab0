"""Real tokenizers from the Hugging Face Hub against the reference, for a clone with no zoo."""

import functools
import json
from itertools import pairwise

import pytest
import tokenizers
from generate.samples import PROSE
from hub_files import HUB_MODELS, hub_tokenizer_json
from processes import ROOT

import isotok
from isotok.check.probes import built_in_probes

FIELDS = ("ids", "tokens", "offsets", "word_ids", "type_ids", "special_tokens_mask")


@functools.cache
def documents():
    """Prose, Markdown and code, short and long enough to be divided among threads."""
    files = [*sorted(ROOT.glob("docs/*.md"))[:3], ROOT / "setup.py"]
    return [*(file.read_text("utf-8") for file in files), PROSE * 15]


@pytest.mark.parametrize("name", HUB_MODELS)
def test_every_field_matches_the_reference(name):
    source = hub_tokenizer_json(name)
    ours, theirs = isotok.Tokenizer.from_str(source), tokenizers.Tokenizer.from_str(source)
    added = [token["content"] for token in json.loads(source)["added_tokens"]]
    texts = [*built_in_probes(added[:8]), *documents()]
    for inputs in (texts, list(pairwise(texts[:13]))):
        expected, actual = theirs.encode_batch(inputs), ours.encode_batch(inputs)
        for field in FIELDS:
            for text, mine, reference in zip(inputs, actual, expected, strict=True):
                assert getattr(mine, field) == getattr(reference, field), (field, text[:200])
        rows = [encoding.ids for encoding in expected]
        assert ours.decode_batch(rows) == theirs.decode_batch(rows)


def test_a_model_loads_by_its_name():
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    reference = tokenizers.Tokenizer.from_str(hub_tokenizer_json(name))
    tokenizer = isotok.load(name)
    prompt = tokenizer.render_chat([{"role": "user", "content": "Hello 123"}])
    assert prompt.endswith("Hello 123<|im_end|>\n")
    assert tokenizer.encode(prompt).ids == reference.encode(prompt).ids
