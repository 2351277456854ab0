"""Tells the operator, in the engine's own log, that the plugin is on."""

import logging
import os
import re
from functools import cache
from typing import Any

from transformers.tokenization_utils_tokenizers import TokenizersBackend

from isotok import __version__
from isotok.integrations import hooks
from isotok.integrations.backend import logger

# An engine loads a hub model's tokenizer from its folder in the cache.
_HUB_CACHE = re.compile(r"models--([^/]+)/snapshots/")


class _IntoEngine(logging.Handler):
    """The root logger will not do: a dependency of vLLM sets it to show only errors."""

    def __init__(self, engine: str) -> None:
        super().__init__()
        self.target = logging.getLogger(f"{engine}.isotok")

    def emit(self, record: logging.LogRecord) -> None:
        if self.target.isEnabledFor(record.levelno):
            self.target.handle(record)


class Report:
    def __init__(self, engine: str, stages: str, guards: bool) -> None:
        source = "tokenizer.json" if stages == "file" else "the tokenizer's class"
        self.settings = f"stages from {source}, chat guard {'on' if guards else 'off'}"
        self._log_once = cache(self._log)
        hooks.replace(logger, "handlers", [_IntoEngine(engine)])
        hooks.replace(logger, "propagate", False)
        hooks.replace(logger, "level", logger.level)
        logger.setLevel(logging.INFO)
        stock_init = TokenizersBackend.__init__

        def init(tokenizer: Any, /, *args: Any, **kwargs: Any) -> None:
            stock_init(tokenizer, *args, **kwargs)
            self.announce(tokenizer.name_or_path)

        hooks.replace_method("__init__", init)

    def announce(self, model: object) -> None:
        """One line for each model and process, also in a forked one."""
        cached = _HUB_CACHE.search(str(model))
        self._log_once(os.getpid(), cached[1].replace("--", "/") if cached else str(model))

    def _log(self, process: int, model: str) -> None:
        logger.info("isotok %s is on for %s: %s", __version__, model, self.settings)
