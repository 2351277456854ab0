"""The one function that isotok's pickles name, so that moving a class breaks none of them.

A pickle calls `restore(version, name, *data)`. The class that has this stable name makes the object
in its `_restore`. A change to any class's data needs a new VERSION, and a migration in `restore`.
"""

import sys
from typing import Any

VERSION = 1
# Where each stable name lives today. Its module is imported when a pickle asks for it.
HOMES = {
    "AddedToken": "isotok.api.added_token.AddedToken",
    "Assembly": "isotok.api.assembly.Assembly",
    "Backend": "isotok.integrations.backend.Backend",
    "DecodeStream": "isotok.api.stream.DecodeStream",
    "Encoding": "isotok.encoding.encoding.Encoding",
    "KeptMethod": "isotok.integrations.kept_methods.KeptMethod",
    "KeptState": "isotok.integrations.kept_methods.KeptState",
    "LazyMerges": "isotok.integrations.class_tables.LazyMerges",
    "Merges": "isotok.vocab.merges.Merges",
    "ModelTokenizer": "isotok.loading.model_tokenizer.ModelTokenizer",
    "PatchedStream": "isotok.integrations.stream.DecodeStream",
    "Record": "isotok.spec.json_record.JsonRecord",
    "Regex": "isotok.api.stages.signatures.Regex",
    "SharedDict": "isotok.integrations.class_tables.SharedDict",
    "SharedList": "isotok.integrations.class_tables.SharedList",
    "Stage": "isotok.api.stages.stage.Stage",
    "State": "isotok.api.state.State",
    "TiktokenEncoding": "isotok.tiktoken.core.Encoding",
    "Token": "isotok.engine.models.word_token.Token",
    "Tokenizer": "isotok.api.tokenizer.Tokenizer",
}
HOMES |= {
    f"{kind}Trainer": f"isotok.training.trainers.{kind}Trainer"
    for kind in ("Bpe", "ContinuedBpe", "Unigram", "WordLevel", "WordPiece")
}
_NAMES = {home: name for name, home in HOMES.items()}


def reduced(kind: type, *data: Any) -> tuple[Any, tuple[Any, ...]]:
    """The start of what `__reduce__` returns. A caller's own subclass is pickled as it is."""
    return restore, (VERSION, _NAMES.get(f"{kind.__module__}.{kind.__qualname__}", kind), *data)


def restore(version: int, kind: Any, *data: Any) -> Any:
    if version != VERSION or (isinstance(kind, str) and kind not in HOMES):
        raise ValueError(
            f"this pickle is from a newer isotok (format {version!r}, kind {kind!r}), and this one"
            f" reads format {VERSION}: upgrade isotok"
        )
    return (find(kind) if isinstance(kind, str) else kind)._restore(*data)


_found: dict[str, Any] = {}


def find(name: str) -> Any:
    """The class that has a stable name."""
    if name not in _found:
        module, _, attribute = HOMES[name].rpartition(".")
        __import__(module)
        _found[name] = getattr(sys.modules[module], attribute)
    return _found[name]
