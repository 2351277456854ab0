"""The served models. All are loaded at the start, and a request can only pick one."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from isotok.chat.bodies.content_format import wants_parts
from isotok.chat.templates.template import compile_template
from isotok.loading.loader import read_checkpoint
from isotok.server.errors import HttpError
from isotok.server.model_sizes import embedding_rows, model_length
from isotok.server.protocol import ModelCard, Object
from isotok.server.settings import ModelSettings, Settings

# vLLM's clients take `max_model_len` as a number, often of 32 bits.
NO_LIMIT = 2**31 - 1


class ServedModel:
    def __init__(self, settings: ModelSettings, load_options: Mapping[str, Any]) -> None:
        name, source = settings.name, settings.source
        checkpoint = read_checkpoint(source, **load_options)
        self.name = name
        self.tokenizer = tokenizer = checkpoint.tokenizer
        if settings.chat_template is not None:
            compile_template(settings.chat_template)
            tokenizer.chat_templates = {"default": settings.chat_template}
        self.max_model_len = settings.max_model_len or model_length(checkpoint.config) or NO_LIMIT
        self.embedding_rows = embedding_rows(checkpoint.config)
        """Often padded past the vocabulary, and the model can sample any of them."""
        added = tokenizer.get_added_tokens_decoder()
        self.special_ids = frozenset(i for i, token in added.items() if token.special)
        self.card = ModelCard(
            id=name, created=int(time.time()), root=source, max_model_len=self.max_model_len
        )
        self.info: Object = {
            **{k: v for k, v in checkpoint.config.settings.items() if not k.endswith("_file")},
            **tokenizer.special_tokens_map,
            "added_tokens_decoder": {i: token.content for i, token in added.items()},
            "chat_template": tokenizer.chat_template,
            "name_or_path": source,
            "tokenizer_class": checkpoint.config.class_name or type(tokenizer).__name__,
            "vocab_size": tokenizer.get_vocab_size(),
        }
        self._build_lazy_tables()

    def _build_lazy_tables(self) -> None:
        """So that no request waits for them, or makes others wait."""
        self.tokenizer.token_label(0)
        for template in self.tokenizer.chat_templates.values():
            with suppress(ValueError):  # a broken template is reported to the chats that need it
                wants_parts(template)


class Models:
    def __init__(self, settings: Settings) -> None:
        self.by_name = {
            model.name: ServedModel(model, settings.load_options) for model in settings.models
        }
        self.default = next(iter(self.by_name.values()))

    def pick(self, name: str | None) -> ServedModel:
        if not name:
            return self.default
        if name not in self.by_name:
            served = ", ".join(self.by_name)
            message = f"The model `{name:.200}` does not exist. Served: {served}."
            raise HttpError(message, "model", 404)
        return self.by_name[name]
