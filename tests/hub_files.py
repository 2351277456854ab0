"""A few real tokenizers, one of each kind, which the hub's client fetches once and keeps."""

import pytest

from isotok.hub import download_file

HUB_MODELS = (
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "google-bert/bert-base-uncased",
    "google-t5/t5-small",
    "FacebookAI/roberta-base",
)


def hub_tokenizer_json(name):
    try:
        return download_file(name, "tokenizer.json").read_text("utf-8")
    except ConnectionError as error:
        pytest.skip(str(error))
