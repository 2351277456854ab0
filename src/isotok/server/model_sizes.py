"""A model's length and its number of embeddings, read from its config.json as vLLM reads them."""

from typing import Any

from isotok.loading.config import Config
from isotok.loading.formats.files import read_object
from isotok.server.protocol import Object

# Where a model of several parts keeps the settings of its language model.
_TEXT_PARTS = (
    "thinker_config",
    "text_config",
    "llm_config",
    "language_config",
    "text_encoder",
    "decoder",
    "generator",
)
_LENGTHS = (
    "max_position_embeddings",
    "max_seq_len",
    "max_seq_length",
    "max_sequence_length",
    "max_target_positions",
    "n_positions",
    "seq_len",
    "seq_length",
)
_LONG_ROPE = ("longrope", "su")
# With these, the length in the config includes their factor.
_SCALED_ROPE = (
    *_LONG_ROPE,
    "deepseek_llama_scaling",
    "deepseek_yarn",
    "llama3",
    "proportional",
    "yarn",
)


def embedding_rows(config: Config) -> int:
    settings = _text_settings(config)
    return int(_number(settings, "vocab_size") or _number(settings, "padded_vocab_size") or 0)


def model_length(config: Config) -> int | None:
    """Where config.json has none, the tokenizer's own."""
    sentence_file = config.folder and config.folder / "sentence_bert_config.json"
    sentence = read_object(sentence_file) if sentence_file and sentence_file.exists() else {}
    length = _number(sentence, "max_seq_length") or _configured_length(config)
    return int(length) if length else config.max_length


def _configured_length(config: Config) -> float | None:
    settings = _text_settings(config)
    lengths = [length for name in _LENGTHS if (length := _number(settings, name))]
    length = _number(settings, "model_max_length") or min(lengths, default=None)
    if length is None:
        return None
    if settings.get("position_embedding_type") == "absolute":  # RoBERTa reserves two positions
        length = min(length, config.max_length or length)
    factor = 1.0
    for rope in _ropes(settings):
        kind = rope.get("rope_type", rope.get("type"))
        if kind in _LONG_ROPE:
            return _number(settings, "original_max_position_embeddings") or length
        # Gemma 3 names a plain factor, and has applied it too.
        if kind not in _SCALED_ROPE and "gemma3" not in (config.model_type or ""):
            factor = _number(rope, "factor") or factor
    return length * factor


def _text_settings(config: Config) -> Object:
    settings = config.model_settings
    for name in _TEXT_PARTS:
        if isinstance(settings.get(name), dict):
            settings = settings | settings[name]
    return settings


def _ropes(settings: Object) -> list[Object]:
    """One for the model, or one for each kind of layer."""
    rope = settings.get("rope_scaling") or settings.get("rope_parameters")
    if not isinstance(rope, dict):
        return []
    return [inner for inner in rope.values() if isinstance(inner, dict)] or [rope]


def _number(settings: Object, name: str) -> float | None:
    value: Any = settings.get(name)
    return value if type(value) in (int, float) and 0 < value < 2**63 else None
