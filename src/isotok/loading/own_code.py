"""Refuses a folder whose special tokens get their ids in code, which isotok never runs."""

import re
from collections.abc import Callable

from isotok.errors import SpecError
from isotok.loading.config import Config

_MARKER = re.compile(r"<\|[\w.:/▁-]+\|>")


def has_own_class(config: Config) -> bool:
    return config.points_to_code or (config.class_name is not None and config.family is None)


def refusal(config: Config, what: str) -> SpecError:
    owner = config.class_name or "the repository's class"
    return SpecError("", f"{what}: {owner} defines that in code, which isotok does not run")


def refuse_unknown_tokens(
    config: Config, has: Callable[[str], bool], get_size: Callable[[], int], is_ranked: bool
) -> None:
    """transformers' classes append a token that only has a name. No other tool does."""
    is_own = has_own_class(config)
    if not (is_own or is_ranked):
        return
    named = [*config.token_names.values(), *(token.content for token in config.extra)]
    markers = _MARKER.findall(" ".join(config.chat_templates.values()))
    # A list that has some of them is whole: Kimi K2's template also writes markers of other models.
    if is_own and not (config.numbered and any(map(has, markers))):
        named += markers
    for text in named:
        if not has(text):
            what = f"no file gives the id of the special token {text!r}"
            if is_own:
                raise refusal(config, what)
            raise SpecError("", f"{what}: list it in the config's added_tokens_decoder")
    if not (is_ranked or config.family or config.numbered):
        _refuse_spare_ids(config, get_size())


def _refuse_spare_ids(config: Config, size: int) -> None:
    """For a vocabulary that loads only by `family=`, since its class is the repository's own.

    That class can add tokens only where the model has more embeddings than there are tokens.
    """
    for key in ("vocab_size", "padded_vocab_size"):
        rows = config.model_settings.get(key)
        if isinstance(rows, int) and rows > size:
            raise refusal(config, f"no file says which tokens have the ids {size} to {rows - 1}")
