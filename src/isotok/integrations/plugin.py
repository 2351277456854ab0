"""The entry point that vLLM and SGLang call in each of their processes."""

import os
from typing import Any

from isotok.integrations import patch_transformers

_SWITCH = {"1": True, "true": True, "0": False, "false": False, "": False}


def register() -> None:
    """Does nothing unless ISOTOK=1. ISOTOK_STAGES is the `stages` of the patch."""
    value = os.environ.get("ISOTOK", "")
    is_on = _SWITCH.get(value.strip().lower())
    if is_on is None:
        raise ValueError(f"ISOTOK must be 1 or 0, not {value!r}")
    if is_on:
        stages: Any = os.environ.get("ISOTOK_STAGES") or "file"
        patch_transformers(stages)
