"""Loads a class that builds a backend of its own, so that its tokenizer.json wins."""

from __future__ import annotations

import base64
import copy
import inspect
import os
from typing import Any

import tokenizers

from isotok.api.stages.starting import bare_spec, token_record
from isotok.errors import SpecError
from isotok.integrations.backend import CANNOT_RUN, Backend
from isotok.integrations.class_tables import LazyMerges, SharedDict, class_vocab
from isotok.integrations.differences import changed_sections, frames_differ
from isotok.integrations.precedence import with_argument, with_defaults
from isotok.integrations.stock_stages import stock_stage
from isotok.spec import Spec, models, normalizers, read_spec
from isotok.spec.sequences import steps_of
from isotok.spec.writing import to_tree

_FRAME_SWITCHES = ("add_bos_token", "add_eos_token")


class Unsupported(Exception):
    """The load must start again, without isotok."""


class _Built(BaseException):
    """Ends a trial `__init__` as soon as its backend is known."""


class Rebuild:
    """The steps are `class_arguments` before the class's `__init__`, `backend` when that reaches
    the base class, and `finish` after it."""

    def __init__(self, kind: Any, base: type, path: str, arguments: dict[str, Any]) -> None:
        self.kind = kind
        self.path = os.fspath(path)
        self.classes = [each for each in kind.__mro__ if each not in base.__mro__]
        # What the caller passed. Unlike the values of tokenizer_config.json, these beat the file.
        self.arguments = {name: value for name, value in arguments.items() if value is not None}
        self.kwargs: dict[str, Any] = {}
        self.late_vocab: SharedDict | None = None
        self.built: Spec | None = None
        self.in_trial = False
        self.changed: list[str] = []
        try:
            self.file = read_spec(path)
        except SpecError as error:
            raise Unsupported(error) from None

    def class_arguments(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        """What transformers gives such a class, without reading the file a second time."""
        model, class_model = self.file.model, getattr(self.kind.model, "__name__", None)
        kwargs = {name: value for name, value in kwargs.items() if name != "tokenizer_file"}
        # The class's backend is thrown away, and its tables are nearly all its cost. transformers'
        # own BPE and WordPiece classes only store them, so they get them later. Others read them.
        is_builtin = all(each.__module__.startswith("transformers.") for each in self.classes)
        if is_builtin and class_model in ("BPE", "WordPiece"):
            kwargs["vocab"] = self.late_vocab = SharedDict()
        else:
            kwargs["vocab"] = class_vocab(model, class_model)
        if isinstance(model, models.BPE) and class_model == "BPE":
            kwargs["merges"] = [] if is_builtin else list(model.merges)
        kwargs["post_processor"] = stock_stage("post_processor", self.file.post_processor)
        for step in reversed(steps_of(self.file.normalizer)):
            if isinstance(step, normalizers.Precompiled):
                kwargs["_spm_precompiled_charsmap"] = base64.b64decode(step.precompiled_charsmap)
        self.kwargs = _own_lists(kwargs)
        return kwargs

    def backend(self, own: Any, kwargs: dict[str, Any]) -> Backend:
        """`own` is the class's backend, if it made one. `kwargs` are on their way to the base."""
        if self.in_trial:
            raise _Built(own)
        # Flags in tokenizer_config.json beat the file's, as they do without the patch.
        configured = {str(t): t for t in (kwargs.get("added_tokens_decoder") or {}).values()}
        tokens = tuple(
            token_record(configured[token.content]) if token.content in configured else token
            for token in self.file.added_tokens
        )
        spec = self.file.replace(added_tokens=tokens)
        try:
            if own is not None:
                self.built = built = bare_spec(own)
                spec = with_defaults(spec, built)
                for other in self.other_builds():
                    spec = with_argument(spec, built, other)
                self.changed = changed_sections(spec, built)
            else:  # the base class would make a bare model
                self.changed = changed_sections(spec, Spec(spec.model))
            backend = Backend.from_spec(spec, self.path)
        except CANNOT_RUN as error:
            raise Unsupported(error) from None
        if self.late_vocab is not None:
            self.late_vocab.update(class_vocab(spec.model, "BPE"))
        if any(token.content not in configured for token in tokens):
            self.changed.append("added_tokens")
        return backend

    def other_builds(self) -> list[Spec]:
        """What the class builds when one of the caller's arguments is different."""
        parameters = {
            n for each in self.classes for n in inspect.signature(each.__init__).parameters
        }
        builds = []
        for name, value in self.arguments.items():
            if name not in parameters or not isinstance(value, int | str | tokenizers.AddedToken):
                continue
            if name.endswith("_token") and name != "unk_token":
                continue  # no stage but the post-processor holds these
            kwargs = _own_lists(self.kwargs)
            if isinstance(value, bool):
                kwargs[name] = not value
            else:
                kwargs.pop(name, None)
            if (own := self.trial(kwargs)) is not None:
                builds.append(bare_spec(own))
        return builds

    def trial(self, kwargs: dict[str, Any]) -> Any:
        self.in_trial = True
        try:
            self.kind(**kwargs)
        except _Built as built:
            return built.args[0]
        except Exception:  # a class may need the argument, or refuse its other value
            return None
        finally:
            self.in_trial = False

    def finish(self, tokenizer: Any) -> list[str]:
        """Returns the sections for which the class alone would have given other ids."""
        if isinstance(self.file.model, models.BPE) and vars(tokenizer).get("_merges") == []:
            tokenizer._merges = LazyMerges(self.file.model.merges)
        backend = tokenizer._tokenizer
        if type(backend) is not Backend:
            return self.changed
        final = backend.to_spec()
        for section in ("normalizer", "pre_tokenizer", "decoder"):
            self.drop_repeats(backend, section, steps_of(getattr(final, section)))
        own, wanted = final.post_processor, self.file.post_processor
        if wanted not in (None, own) and not self.keeps_post_processor(own):
            backend.post_processor = wanted
            if frames_differ(own, wanted):
                self.changed.append("post_processor")
        return self.changed

    def drop_repeats(self, backend: Backend, section: str, final: list[Any]) -> None:
        """A class may add steps to the loaded stage. A file that it saved has them already."""
        stage = getattr(self.file, section)
        file, built = steps_of(stage), steps_of(getattr(self.built, section, None))
        for size in range(1, len(file) + 1):
            if final in (file[:size] + file, file + file[-size:]):
                setattr(backend, section, stage)
                if section in self.changed and built in (file[size:], file[:-size]):
                    self.changed.remove(section)

    def keeps_post_processor(self, own: Any) -> bool:
        """True if the caller had a say in it, or if it is state that the class sets and resets,
        such as a translation's language."""
        words = set(_words(to_tree(own)))
        for name, value in self.arguments.items():
            is_token = name.endswith("_token") and str(value) in words
            if is_token or name in words or name in _FRAME_SWITCHES:
                return True
        return any(
            "post_processor" in method.__code__.co_names
            for each in self.classes
            for name, method in vars(each).items()
            if inspect.isfunction(method) and name != "__init__"
        )


def _own_lists(kwargs: dict[str, Any]) -> dict[str, Any]:
    """Some classes extend the lists of special tokens that they are given."""
    return {k: copy.copy(v) if type(v) in (list, dict) else v for k, v in kwargs.items()}


def _words(tree: Any) -> list[Any]:
    """All keys and values."""
    if isinstance(tree, dict):
        return [*tree, *_words(list(tree.values()))]
    return [word for item in tree for word in _words(item)] if isinstance(tree, list) else [tree]
