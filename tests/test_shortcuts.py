"""Which shortcuts each real tokenizer gets. Losing one changes no result, only the speed."""

import pytest
import zoo
from hub_files import HUB_MODELS, hub_tokenizer_json

import isotok
from isotok.api.inner import assembly_of

# The tokenizers; the steps after the search for added tokens that run on all of their text, and not
# only on what the memo lacks; and the shortcuts that they do not get.
PINNED = [
    ("cl100k falcon glm gpt2 kimi llama3 mistral-nemo o200k roberta smollm2 starcoder", "", ""),
    ("openai-community/gpt2 HuggingFaceTB/SmolLM2-135M-Instruct FacebookAI/roberta-base", "", ""),
    ("deepseek-v3 whisper", "AddedTokens", ""),
    ("command-r minimax qwen3", "UnicodeForm", ""),
    ("modernbert", "UnicodeForm AddedTokens", ""),
    ("nougat", "UnicodeForm Split Split Split", "automata seams"),
    ("clip", "UnicodeForm Replace CharMap AddedTokens", "raw-bytes"),
    ("gemma2 gemma3 yi", "", "raw-bytes"),
    ("llama2 phi3", "Prepend", "raw-bytes"),
    ("mistral-v1", "Prepend", "raw-bytes joined-rows"),
    ("llm-jp", "Replace", "cuts seams raw-bytes"),
    ("google-t5/t5-small t5 xlm-roberta", "Precompiled", "raw-bytes"),
    ("albert", "Replace Replace UnicodeForm CharMap CharMap Precompiled", "raw-bytes"),
    ("xlnet", "Replace Replace UnicodeForm CharMap Precompiled", "raw-bytes"),
    ("bert-multilingual", "CharMap CharMap CharMap", "raw-bytes"),
    (
        "google-bert/bert-base-uncased bert-uncased minilm",
        "CharMap CharMap CharMap UnicodeForm CharMap CharMap",
        "raw-bytes",
    ),
]
EXPECTED = {
    name: (["AddedTokens", *steps.split()], lacking.split())
    for names, steps, lacking in PINNED
    for name in names.split()
}


def shortcuts(source):
    schedule = assembly_of(isotok.Tokenizer.from_str(source)).pipeline.schedule
    resolver = schedule.chunks.resolver
    splits = [step for step in schedule.all_steps.steps if hasattr(step, "matcher")]
    has = {
        "automata": all(step.matcher.dfa is not None for step in splits),
        "cuts": schedule.chunks.cutter.has_cuts,
        "seams": schedule.seams().are_possible,
        "raw-bytes": resolver.model is not schedule.model,
        "joined-rows": schedule.can_join,
        "no-tracking": not schedule.needs_tracking,
        "words": schedule.cuts_end_words or schedule.pieces_are_words,
    }
    lacking = [name for name, is_there in has.items() if not is_there]
    return [type(step).__name__ for step in schedule.first_steps.steps], lacking


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_tokenizer_keeps_its_shortcuts(name):
    source = hub_tokenizer_json(name) if name in HUB_MODELS else zoo.tokenizer_json(name)
    assert shortcuts(source) == EXPECTED[name]
