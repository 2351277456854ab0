"""The encodings that have a name: OpenAI's, and those of plugins in the package `tiktoken_ext`."""

from collections.abc import Callable
from functools import cache
from typing import Any

from isotok.loading import openai
from isotok.loading.formats import encodings
from isotok.loading.formats.rank_table import read_ranks
from isotok.tiktoken.bpe import RankTokenizer
from isotok.tiktoken.core import Encoding
from isotok.vocab.vocabulary import Vocabulary

_Constructors = dict[str, Callable[[], dict[str, Any]]]


class _Published:
    """Called, it gives the arguments of `Encoding`, as a plugin's function does."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self) -> dict[str, Any]:
        return self.load()._arguments()

    def load(self) -> Encoding:
        """Much quicker than from those arguments, since no token becomes a Python object."""
        if self.name == "gpt2":
            import json

            published = encodings.ENCODINGS["r50k_base"]
            ids = json.loads(openai.gpt2_vocabulary_file())
            del ids["<|endoftext|>"]
            ranks = Vocabulary.from_ids(ids)
        else:
            published = encodings.ENCODINGS[self.name]
            ranks = read_ranks(openai.rank_file(self.name))
        encoding = Encoding.__new__(Encoding)
        bpe = RankTokenizer(ranks, published.split, published.special_tokens)
        encoding._adopt(self.name, published.pattern, bpe)
        return encoding


ENCODINGS: dict[str, Encoding] = {}
ENCODING_CONSTRUCTORS: _Constructors = {
    name: _Published(name) for name in ("gpt2", *openai.RANK_FILES)
}


def get_encoding(encoding_name: str) -> Encoding:
    """Loads it once, from tiktoken's cache or else by download."""
    if not isinstance(encoding_name, str):
        raise ValueError(f"Expected a string in get_encoding, got {type(encoding_name)}")
    if encoding_name in ENCODINGS:
        return ENCODINGS[encoding_name]
    if encoding_name not in ENCODING_CONSTRUCTORS and encoding_name not in list_encoding_names():
        names = ", ".join(ENCODING_CONSTRUCTORS)
        raise ValueError(f"Unknown encoding {encoding_name}.\nThe known ones are {names}.")
    make = ENCODING_CONSTRUCTORS[encoding_name]
    encoding = make.load() if isinstance(make, _Published) else Encoding(**make())
    return ENCODINGS.setdefault(encoding_name, encoding)  # Another thread may have been quicker.


def list_encoding_names() -> list[str]:
    for name, constructor in _plugins().items():
        ENCODING_CONSTRUCTORS.setdefault(name, constructor)
    return list(ENCODING_CONSTRUCTORS)


@cache
def _plugins() -> _Constructors:
    import importlib
    import pkgutil

    try:
        import tiktoken_ext
    except ModuleNotFoundError:
        return {}
    found: _Constructors = {}
    for plugin in pkgutil.iter_modules(tiktoken_ext.__path__, "tiktoken_ext."):
        if plugin.name == "tiktoken_ext.openai_public":
            continue
        constructors = getattr(importlib.import_module(plugin.name), "ENCODING_CONSTRUCTORS", None)
        if constructors is None:
            raise ValueError(f"tiktoken plugin {plugin.name} does not define ENCODING_CONSTRUCTORS")
        for name in constructors:
            if name in found or name == "gpt2" or name in openai.RANK_FILES:
                raise ValueError(f"Duplicate encoding name {name} in tiktoken plugin {plugin.name}")
        found |= constructors
    return found


# `core` lies below this module, and pickles a named encoding by its name.
Encoding._named, Encoding._get_named = ENCODINGS, staticmethod(get_encoding)
