"""The exact results of Hugging Face `tokenizers`, much faster."""

import sys
from typing import TYPE_CHECKING, Any

from isotok import _compiled
from isotok import _forking as _forking

if TYPE_CHECKING:
    from isotok import decoders as decoders
    from isotok import models as models
    from isotok import normalizers as normalizers
    from isotok import pre_tokenizers as pre_tokenizers
    from isotok import processors as processors
    from isotok import spec as spec
    from isotok import tiktoken as tiktoken
    from isotok import trainers as trainers
    from isotok.api.added_token import AddedToken as AddedToken
    from isotok.api.chunks import Chunk as Chunk
    from isotok.api.stages.signatures import Regex as Regex
    from isotok.api.tokenizer import Tokenizer as Tokenizer
    from isotok.encoding.encoding import Encoding as Encoding
    from isotok.engine.models.word_token import Token as Token
    from isotok.engine.settings import get_memo_bytes as get_memo_bytes
    from isotok.engine.settings import get_threads as get_threads
    from isotok.engine.settings import set_memo_bytes as set_memo_bytes
    from isotok.engine.settings import set_threads as set_threads
    from isotok.errors import SpecError as SpecError
    from isotok.integrations import patch_transformers as patch_transformers
    from isotok.integrations import unpatch_transformers as unpatch_transformers
    from isotok.loading.loader import load as load
    from isotok.loading.model_tokenizer import ModelTokenizer as ModelTokenizer
    from isotok.logprobs import top_logprobs as top_logprobs
    from isotok.tiktoken.patching import patch_tiktoken as patch_tiktoken

__version__ = "0.1.0"

_compiled.install()

# The module of each public name. It is imported on first use, which keeps start-up short.
_MODULES = {
    "AddedToken": "api.added_token",
    "Chunk": "api.chunks",
    "Encoding": "encoding.encoding",
    "ModelTokenizer": "loading.model_tokenizer",
    "Regex": "api.stages.signatures",
    "SpecError": "errors",
    "Token": "engine.models.word_token",
    "Tokenizer": "api.tokenizer",
    "decoders": "decoders",
    "get_memo_bytes": "engine.settings",
    "get_threads": "engine.settings",
    "load": "loading.loader",
    "models": "models",
    "normalizers": "normalizers",
    "patch_tiktoken": "tiktoken.patching",
    "patch_transformers": "integrations",
    "pre_tokenizers": "pre_tokenizers",
    "processors": "processors",
    "set_memo_bytes": "engine.settings",
    "set_threads": "engine.settings",
    "spec": "spec",
    "tiktoken": "tiktoken",
    "top_logprobs": "logprobs",
    "trainers": "trainers",
    "unpatch_transformers": "integrations",
}


if not TYPE_CHECKING:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'isotok' has no attribute {name!r}")
        __import__(f"isotok.{_MODULES[name]}")
        module = sys.modules[f"isotok.{_MODULES[name]}"]
        globals()[name] = module if _MODULES[name] == name else getattr(module, name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
