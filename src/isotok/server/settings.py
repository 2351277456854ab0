"""What the operator decides. It imports nothing of the server's, and pickles for workers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

DEFAULT_MAX_BODY_BYTES = 32 << 20
ANY = "*"
"""Stands for every host or every origin."""


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    name: str
    """What requests call it."""
    source: str
    """What `isotok.load` takes."""
    chat_template: str | None = None
    """Jinja source that replaces the model's own templates."""
    max_model_len: int | None = None


@dataclass(frozen=True, kw_only=True)
class Settings:
    models: Sequence[ModelSettings]
    """The first is the default."""
    load_options: Mapping[str, Any] = field(default_factory=dict)
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    api_key: str | None = field(default=None, repr=False)
    allowed_hosts: Sequence[str] = ()
    allowed_origins: Sequence[str] = ()
    trust_request_chat_template: bool = False
    max_body_bytes: int = DEFAULT_MAX_BODY_BYTES
