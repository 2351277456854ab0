"""Makes a `fork` wait for the imports that isotok has under way on other threads.

isotok imports most modules on first use. Python locks a module while it imports it, and a child
inherits that lock without the thread that would release it, so its own first call would hang. The
child cannot start over either, since a compiled module can be initialized only once.
"""

import _imp
import os
import sys
import time
from _thread import get_ident

# Besides the standard library, what isotok's functions import. tests/test_layers.py checks this.
# Other imports are not waited for, since a program can spend its whole life inside one.
LATE_PACKAGES = {
    *("isotok", "_onigurumacffi", "aiohttp", "backports", "blobfile", "distributed", "fsspec"),
    *("huggingface_hub", "isal", "jinja2", "msgspec", "numpy", "pathspec", "pyarrow"),
    *("sentencepiece", "tiktoken_ext", "tokenizers", "tqdm", "transformers"),
}
# Should such an import be waiting for the thread that forks, the parent at least must go on.
_PATIENCE_SECONDS = 30
_PAUSE_SECONDS = 0.001


def _others_are_importing() -> bool:
    for name, weak_lock in sys.modules["_frozen_importlib"]._module_locks.copy().items():
        package, lock = name.partition(".")[0], weak_lock()
        is_ours = package in LATE_PACKAGES or package in sys.stdlib_module_names
        if is_ours and lock is not None and lock.owner != get_ident():
            return True
    return False


def _pause() -> None:
    # The fork hook of `logging` may have taken its lock already, and imports ask for loggers.
    lock = getattr(sys.modules.get("logging"), "_lock", None)
    if lock is None or not lock._is_owned():
        time.sleep(_PAUSE_SECONDS)
        return
    lock.release()
    try:
        time.sleep(_PAUSE_SECONDS)
    finally:
        lock.acquire()


def _hold_imports() -> None:
    """Ends with Python's global import lock taken, so that no import starts before the fork."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    _imp.acquire_lock()
    while _others_are_importing() and time.monotonic() < deadline:
        _imp.release_lock()
        try:
            _pause()
        finally:
            _imp.acquire_lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_hold_imports, after_in_parent=_imp.release_lock, after_in_child=_imp.release_lock
    )
