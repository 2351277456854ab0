"""Runs transformers, and the serving engines built on it, on isotok.

Only this package imports `transformers` and `tokenizers`, and only once the patch is asked for.
"""

from typing import Literal


def patch_transformers(stages: Literal["file", "class"] = "file") -> None:
    """Gives isotok as its backend to every transformers tokenizer that is made from now on.

    Where a tokenizer class and its tokenizer.json disagree, the file wins. `stages="class"` lets
    the class win, as it does without the patch.
    """
    if stages not in ("file", "class"):
        raise ValueError(f'`stages` must be "file" or "class", not {stages!r}')
    _require_transformers()
    from isotok.integrations import hooks

    hooks.install(file_wins=stages == "file")


def unpatch_transformers() -> None:
    """Undoes `patch_transformers`. Tokenizers that already exist keep their backend."""
    import sys

    if hooks := sys.modules.get("isotok.integrations.hooks"):
        hooks.remove()


def _require_transformers() -> None:
    needs = "patch_transformers needs transformers 5.18 or later (the extra `isotok[transformers]`)"
    try:
        import transformers
    except ModuleNotFoundError as error:
        raise ImportError(f"{needs}: {error}") from error
    if tuple(map(int, transformers.__version__.split(".")[:2])) < (5, 18):
        raise ImportError(f"{needs}, not {transformers.__version__}")
