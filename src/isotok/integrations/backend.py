"""The object that takes the place of `tokenizers.Tokenizer` inside a transformers tokenizer."""

import logging
from collections.abc import Iterable
from typing import Any, Self

import tokenizers

from isotok.api.inner import assembly_of
from isotok.api.stages.bindings import to_record
from isotok.api.stages.starting import stage_record
from isotok.api.tokenizer import Tokenizer
from isotok.integrations.edits import Watcher
from isotok.integrations.stock_model import model_proxy
from isotok.integrations.stock_stages import STOCK_BASES, serialized, stock_stage

logger = logging.getLogger("isotok")

CANNOT_RUN = (TypeError, ValueError)
"""What isotok raises for a stage that `tokenizers` has taken."""
_CACHES = ("_added", "_labels", "_lent_stages", "_states")


def _stage_property(section: str) -> Any:
    return property(
        lambda backend: backend._lend(section), lambda backend, new: backend._take(section, new)
    )


class Backend(Watcher, Tokenizer):
    """A Tokenizer whose stages and added tokens are objects of `tokenizers`."""

    normalizer = _stage_property("normalizer")
    pre_tokenizer = _stage_property("pre_tokenizer")
    post_processor = _stage_property("post_processor")
    decoder = _stage_property("decoder")

    @classmethod
    def from_stock(cls, stock: Any) -> Self:
        """Raises one of CANNOT_RUN if isotok could not give the same results."""
        backend = cls(stock)
        vars(backend).update(vars(stock))
        return backend

    @property
    def model(self) -> Any:
        return model_proxy(self, super().model)

    @model.setter
    def model(self, model: Any) -> None:
        try:
            Tokenizer.model.__set__(self, model)
        except CANNOT_RUN as cause:
            if not issubclass(type(model), tokenizers.models.Model):
                raise
            self.retire(cause).model = model

    def get_added_tokens_decoder(self) -> dict[int, Any]:
        """Tokens are mutable, so each call needs new ones. Rust copies them far more quickly."""
        tokens = assembly_of(self).added.tokens
        known, ids, holder = vars(self).get("_added", (None, None, None))
        if known is not tokens:
            ids, holder = sorted(tokens), tokenizers.Tokenizer(tokenizers.models.BPE())
            holder.add_tokens([tokenizers.AddedToken(**vars(tokens[i])) for i in ids])
            self._added = tokens, ids, holder
        return dict(zip(ids, holder.get_added_tokens_decoder().values(), strict=True))

    def __getstate__(self) -> None:
        """As in `tokenizers`, copies lose ad-hoc attributes. CLIP's is a closure over this one."""

    def retire(self, cause: object) -> Any:
        """Turns this object into a proxy for an equal `tokenizers.Tokenizer`, and returns that."""
        stock = tokenizers.Tokenizer.from_str(self.to_str())
        stock.encode_special_tokens = self.encode_special_tokens
        for section, (stage, _) in self._lent.items():
            setattr(stock, section, stage)
        self._lent.clear()
        vars(stock).update({k: v for k, v in vars(self).items() if k not in _CACHES})
        vars(self)["stock"] = stock
        self.__class__ = Retired
        log_fallback("this tokenizer", cause)
        return stock

    @property
    def _lent(self) -> dict[str, tuple[Any, bytes | None]]:
        """The stages that others may hold, each with its content when it was last compiled."""
        if "_lent_stages" not in vars(self):
            vars(self).setdefault("_lent_stages", {})
            self._watch()
        lent: dict[str, tuple[Any, bytes | None]] = vars(self)["_lent_stages"]
        return lent

    def forget_lent(self, held: Iterable[Any]) -> None:
        """For a caller who knows that of the stages given out, only these are still held."""
        kept = set(map(id, held))
        if not any(id(stage) in kept for stage, _ in self._lent.values()):
            del vars(self)["_lent_stages"]
            self._stop_watching()

    def _lend(self, section: str) -> Any:
        if section not in self._lent:
            stage = stock_stage(section, getattr(assembly_of(self).spec, section))
            self._lent.setdefault(section, (stage, serialized(stage)))
        return self._lent[section][0]

    def _take(self, section: str, stage: Any, in_place: bool = False) -> None:
        if not isinstance(stage, STOCK_BASES[section]):
            self._set_stage(section, stage_record(section, stage), in_place)
            self._lent.pop(section, None)
            return
        content = serialized(stage)
        # Translation tokenizers set their post-processor again before every call.
        is_same = content is not None and content == self._lent.get(section, (None, None))[1]
        try:
            if not is_same or section == "normalizer":
                self._set_stage(section, to_record(section, stage), in_place)
        except CANNOT_RUN as cause:
            setattr(self.retire(cause), section, stage)
        else:
            self._lent[section] = stage, content

    def take_edits(self) -> None:
        for section, (stage, content) in list(self._lent.items()):
            if type(self) is not Retired and serialized(stage) != content:
                self._take(section, stage, in_place=True)


class Retired(Backend):
    """A backend that was given work which isotok cannot do. Those who hold it see no change."""

    def __getattribute__(self, name: str) -> Any:
        if name == "take_edits":
            return lambda: None
        return getattr(unwrap(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(unwrap(self), name, value)

    def __repr__(self) -> str:
        return repr(unwrap(self))


def unwrap(backend: Any) -> Any:
    """The object that does a backend's work."""
    return object.__getattribute__(backend, "stock") if type(backend) is Retired else backend


def log_fallback(name: str, cause: object) -> None:
    logger.warning("isotok leaves %s to tokenizers: %s", name, cause)
