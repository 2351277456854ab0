import json

import folders
import pytest
from serving import serving

from isotok.loading.loader import read_checkpoint
from isotok.server.model_sizes import model_length

BASE = {"max_position_embeddings": 4096}
HI = [{"role": "user", "content": "Hi"}]


@pytest.mark.parametrize(
    ("settings", "length"),
    [
        ({}, 512),
        (BASE, 4096),
        ({"n_positions": 1024}, 1024),
        ({"max_position_embeddings": "many"}, 512),
        (BASE | {"seq_length": 2048}, 2048),
        (BASE | {"model_max_length": 131072}, 131072),
        ({"max_position_embeddings": 77, "text_config": BASE}, 4096),
        ({"thinker_config": {"text_config": BASE}}, 4096),
        ({"max_position_embeddings": 514, "position_embedding_type": "absolute"}, 512),
        (BASE | {"rope_scaling": None}, 4096),
        (BASE | {"rope_scaling": {"type": "linear", "factor": 4.0}}, 16384),
        (BASE | {"rope_scaling": {"rope_type": "dynamic", "factor": None}}, 4096),
        (BASE | {"rope_scaling": {"rope_type": "llama3", "factor": 8}}, 4096),
        (BASE | {"rope_parameters": {"rope_type": "yarn", "factor": 8}}, 4096),
        (BASE | {"rope_parameters": {"full": {"rope_type": "linear", "factor": 2}}}, 8192),
        (BASE | {"model_type": "gemma3", "rope_scaling": {"type": "linear", "factor": 8}}, 4096),
        (BASE | {"rope_scaling": {"type": "su"}, "original_max_position_embeddings": 99}, 99),
    ],
)
def test_the_length_is_that_of_vllm(tmp_path, settings, length):
    folders.small_model(tmp_path, model_max_length=512)
    (tmp_path / "config.json").write_text(json.dumps(settings))
    assert model_length(read_checkpoint(tmp_path).config) == length
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 256}')
    assert model_length(read_checkpoint(tmp_path).config) == 256


def test_each_model_has_its_own_length_template_and_padded_range(tmp_path):
    models = {name: folders.small_model(tmp_path / name, chat_template=name) for name in "ab"}
    (models["b"] / "config.json").write_text(json.dumps(BASE | {"vocab_size": 320}))
    (tmp_path / "chat.jinja").write_text("given")
    options = "--chat-template=auto", f"--chat-template={tmp_path}/chat.jinja"
    with serving(models, *options, "--max-model-len=7", "--max-model-len=auto") as server:
        replies = [server.tokenize(model=name, messages=HI, return_prompt=True) for name in "ab"]
        assert [(r["prompt"], r["max_model_len"]) for r in replies] == [("a", 7), ("given", 4096)]
        padded = {"model": "b", "tokens": [104, 319, 105]}
        assert server.post("/detokenize", padded).json() == {"prompt": "hi"}
        for change in {"model": "a"}, {"tokens": [104, 320]}:
            assert server.post("/detokenize", padded | change).error()["param"] == "tokens[1]"
