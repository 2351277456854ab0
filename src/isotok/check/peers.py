"""The other libraries that may be asked to tokenize a model, where they are installed."""

import json
import os
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from isotok.api.tokenizer import Tokenizer
from isotok.check.describe import describe_stage
from isotok.check.probes import Encode
from isotok.loading.formats.files import read_text
from isotok.loading.loader import Checkpoint
from isotok.spec import Spec
from isotok.spec.reading import read_record


class Peer(NamedTuple):
    name: str
    ours: Encode
    """isotok with the files that this peer reads."""
    theirs: Encode
    remark: str = ""


def peer_loaders(checkpoint: Checkpoint, revision: str | None) -> dict[str, Callable[[], Peer]]:
    """By module name. A loader may fail in any way."""
    loaders: dict[str, Callable[[], Peer]] = {}
    if checkpoint.contents.format == "tokenizer.json":
        loaders["tokenizers"] = lambda: _tokenizers(checkpoint)
    if checkpoint.contents.format == "SentencePiece":
        loaders["sentencepiece"] = lambda: _sentencepiece(checkpoint)
    if checkpoint.config.exists:
        loaders["transformers"] = lambda: _transformers(checkpoint, revision)
    return loaders


def _tokenizers(checkpoint: Checkpoint) -> Peer:
    library = import_module("tokenizers")
    theirs = library.Tokenizer.from_str(read_text(checkpoint.source.vocabulary))
    theirs.no_truncation()
    theirs.no_padding()
    ours = Tokenizer(checkpoint.contents.spec.replace(truncation=None, padding=None))
    return Peer(
        f"tokenizers {library.__version__}",
        lambda text: ours.encode(text).ids,
        lambda text: theirs.encode(text).ids,
    )


def _sentencepiece(checkpoint: Checkpoint) -> Peer:
    library = import_module("sentencepiece")
    theirs = library.SentencePieceProcessor(os.fspath(checkpoint.source.vocabulary))
    name = f"sentencepiece {library.__version__}"
    return Peer(name, lambda text: checkpoint.tokenizer.encode(text).ids, theirs.encode)


def _transformers(checkpoint: Checkpoint, revision: str | None) -> Peer:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    library = import_module("transformers")
    # It picks the class of some models by their name, so a hub name must reach it as that.
    name = checkpoint.tokenizer.name_or_path
    location = checkpoint.source.folder if os.path.exists(os.path.expanduser(name)) else name  # noqa: PTH110, PTH111
    theirs = library.AutoTokenizer.from_pretrained(
        os.fspath(location or name),
        subfolder=checkpoint.source.hub_subfolder,
        revision=revision,
        trust_remote_code=False,
    )
    return Peer(
        f"transformers {library.__version__} ({type(theirs).__name__})",
        lambda text: checkpoint.tokenizer.encode(text).ids,
        lambda text: theirs(text, verbose=False)["input_ids"],
        _other_stages(checkpoint.tokenizer.to_spec(), getattr(theirs, "backend_tokenizer", None)),
    )


def _other_stages(ours: Spec, backend: Any) -> str:
    if backend is None:
        return ""
    tree = json.loads(backend.to_str())
    theirs = read_record(Spec, tree, "")
    remarks = [
        f"its {name} is {describe_stage(getattr(theirs, name))}"
        for name in ("normalizer", "pre_tokenizer")
        if describe_stage(getattr(theirs, name)) != describe_stage(getattr(ours, name))
    ]
    if not isinstance(ours.model, type(theirs.model)):
        remarks.append(f"its model is {type(theirs.model).__name__}")
    return "; ".join(remarks)
