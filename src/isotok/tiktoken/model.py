"""Finds a model's encoding."""

from isotok.loading.openai import MODEL_PREFIX_TO_ENCODING as MODEL_PREFIX_TO_ENCODING
from isotok.loading.openai import MODEL_TO_ENCODING as MODEL_TO_ENCODING
from isotok.loading.openai import encoding_of_model
from isotok.tiktoken.core import Encoding
from isotok.tiktoken.registry import get_encoding


def encoding_name_for_model(model_name: str) -> str:
    """Raises KeyError for a model that is not known."""
    if (name := encoding_of_model(model_name)) is None:
        raise KeyError(
            f"Could not automatically map {model_name} to a tokeniser."
            " Name its encoding with `get_encoding` instead."
        )
    return name


def encoding_for_model(model_name: str) -> Encoding:
    return get_encoding(encoding_name_for_model(model_name))
