"""What the operator decides. It imports nothing of the server's, and pickles for workers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

DEFAULT_MAX_BODY_BYTES = 32 << 20


@dataclass(frozen=True, kw_only=True)
class Settings:
    models: Mapping[str, str]
    """From the name that requests use to what `isotok.load` takes. The first is the default."""
    load_options: Mapping[str, Any] = field(default_factory=dict)
    chat_template: str | None = None
    """Jinja source that replaces every model's own templates."""
    max_model_len: int | None = None
    api_key: str | None = field(default=None, repr=False)
    trust_request_chat_template: bool = False
    max_body_bytes: int = DEFAULT_MAX_BODY_BYTES
