"""The entry point that vLLM and SGLang call in each of their processes."""

import os
import sys
from typing import Any

from isotok.integrations import patch_transformers

_SWITCH = {"1": True, "true": True, "0": False, "false": False}
_STAGES = {"file": "file", "class": "class"}
# By the module that loads its plugins. SGLang comes first, since it may import vLLM.
_ENGINES = {"sglang.srt.plugins": "sglang", "vllm.plugins": "vllm"}


def register() -> None:
    """Does nothing unless ISOTOK=1. ISOTOK_STAGES and ISOTOK_GUARD are its settings."""
    engine = next((name for loader, name in _ENGINES.items() if loader in sys.modules), None)
    try:
        if _setting("ISOTOK", _SWITCH, "0"):
            _start(
                engine,
                _setting("ISOTOK_STAGES", _STAGES, "file"),
                _setting("ISOTOK_GUARD", _SWITCH, "1"),
            )
    except Exception as error:
        if engine is None:
            raise
        # SGLang would log any Exception, and go on to serve other ids than were asked for.
        raise SystemExit(f"isotok: {error}") from error


def _setting(name: str, meanings: dict[str, Any], default: str) -> Any:
    value = os.environ.get(name, "")
    if (word := value.strip().lower() or default) not in meanings:
        choices = "1 or 0" if meanings is _SWITCH else " or ".join(meanings)
        raise ValueError(f"{name} must be {choices}, not {value!r}")
    return meanings[word]


def _start(engine: str | None, stages: Any, guards: bool) -> None:
    patch_transformers(stages)
    from isotok.integrations import hooks
    from isotok.integrations.engines import guard, sglang, vllm
    from isotok.integrations.engines.report import Report
    from isotok.tiktoken.patching import patch_tiktoken

    patch_tiktoken()
    if engine is None or not hooks.is_installed():
        return
    report = Report(engine, stages, guards)
    guard.install(guards)
    if engine == "vllm":
        vllm.install(report)
    else:
        sglang.install(guards)
