# cython: annotation_typing=False, binding=False
"""A tokenizer's compiled stages and added tokens."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cython.cimports.isotok.engine.models.model import Model
from cython.cimports.isotok.engine.pipeline import Pipeline

from isotok import pickles
from isotok.api.added_vocabulary import NO_TOKENS, AddedVocabulary
from isotok.encoding.encoder import Encoder, PostProcessor
from isotok.engine.models import compile_model
from isotok.engine.steps.stages import Stages
from isotok.spec import AddedToken, Spec
from isotok.spec.packing import pack, unpack

if TYPE_CHECKING:
    from collections.abc import Iterable

    from isotok.decoding.detokenizer import Detokenizer
    from isotok.engine.schedule import Added

_IDS_PER_CALL = 16  # what a call costs, counted in ids


class Assembly:
    """Immutable, and shared by copies and threads. A change makes a new one from the same tables.

    `spec` holds only the five stages: the added tokens are in `added`, the settings in a State.
    """

    def __init__(
        self,
        spec: Spec,
        model: Model,
        stages: Stages,
        added: AddedVocabulary,
        previous: Assembly | None = None,
        patterns: Added | None = None,
    ) -> None:
        self.spec = spec
        self.model = model
        self.stages = stages
        self.added = added
        self.known_size = -1
        self.next_id: int | None = None  # for a new token, once one has been added
        # Whether it is sure that an added token which the model has too has the model's id.
        self.keeps_models_ids: bool = (
            previous is not None and previous.model is model and previous.keeps_models_ids
        )
        self.ids_before_table = 0
        self.decoding: list[Detokenizer] = []
        self.build(previous, patterns)

    def build(self, previous: Assembly | None, patterns: Added | None) -> int:
        """Makes the pipeline and the encoder, and takes over what still holds."""
        spec, model, stages, added = self.spec, self.model, self.stages, self.added
        self.pipeline: Pipeline
        patterns = added.patterns() if patterns is None else patterns
        same_tokens = previous is not None and previous.model is model and previous.added is added
        if previous and same_tokens and previous.stages is stages:
            self.pipeline = previous.pipeline
        else:
            self.pipeline = Pipeline(
                model, stages, patterns, previous.pipeline if previous else None
            )
        if previous and same_tokens and previous.spec.decoder is spec.decoder:
            self.decoding = previous.decoding
        if previous and previous.spec.post_processor is spec.post_processor:
            processor = previous.encoder.processor
        else:
            processor = PostProcessor(spec.post_processor)
        unknown_id = getattr(spec.model, "unk_id", None)
        self.encoder: Encoder = Encoder(self.pipeline, processor, patterns, unknown_id)
        return 0

    @staticmethod
    def compile(spec: Spec, added: AddedVocabulary | None = None) -> Assembly:
        model = compile_model(spec.model)
        stages = Stages(spec.normalizer, spec.pre_tokenizer)
        is_new = added is None
        if added is None:
            added, _ = NO_TOKENS.extended(spec.added_tokens, model, stages, model.size)
        bare = spec.replace(added_tokens=(), truncation=None, padding=None)
        assembly = Assembly(bare, model, stages, added)
        assembly.keeps_models_ids = is_new
        return assembly

    def with_stage(self, section: str, stage: Any, in_place: bool = False) -> Assembly:
        """The reference normalizes added tokens again for a new normalizer, not an edited one."""
        spec, model, stages, added = self.spec, self.model, self.stages, self.added
        spec = spec.replace(**{section: stage})
        if section == "model":
            model = compile_model(stage)
        elif section in ("normalizer", "pre_tokenizer"):
            stages = Stages(spec.normalizer, spec.pre_tokenizer)
        if section == "normalizer" and not in_place:
            added = added.renormalized(stages)
        return Assembly(spec, model, stages, added, self)

    def variant(self, patterns: Added | None = None, model: Model | None = None) -> Pipeline:
        """A pipeline with other added tokens or another model. The same model shares the memo."""
        patterns = self.encoder.added if patterns is None else patterns
        return Pipeline(model or self.model, self.stages, patterns, self.pipeline)

    def with_tokens(self, tokens: Iterable[AddedToken]) -> tuple[Assembly, int]:
        next_id = self.next_id or max(self.model.size, max(self.added.tokens, default=-1) + 1)
        added, changed = self.added.extended(tokens, self.model, self.stages, next_id)
        if not changed:
            return self, 0
        known = self.encoder.added
        only_appended = len(added.tokens) == len(known) + len(changed)
        patterns = [*known, *added.patterns(changed)] if only_appended else None
        assembly: Assembly = Assembly(self.spec, self.model, self.stages, added, self, patterns)
        assembly.next_id = max(next_id, max(changed) + 1)
        assembly.ids_before_table = self.model.size // 8
        return assembly, len(changed)

    @property
    def size(self) -> int:
        if self.known_size < 0:
            only_added = sum(self.model.token_to_id(token) is None for token in self.added.ids)
            self.known_size = int(self.model.size + only_added)
        return self.known_size

    def decode_without_table(self, ids: Any, skip_special_tokens: bool) -> str | None:
        """Spares a caller who adds tokens and decodes by turns a new table each time.

        Returns None once decoding stage by stage has cost about as much as the table would.
        """
        if type(ids) is not list or self.ids_before_table < len(ids) + _IDS_PER_CALL:
            return None
        if not all(type(each) is int and 0 <= each <= 0xFFFFFFFF for each in ids):
            return None
        from isotok.decoding.chain import decode_tokens

        self.ids_before_table -= len(ids) + _IDS_PER_CALL
        added, model = self.added, self.model
        tokens = [(added if each in added.tokens else model).id_to_token(each) for each in ids]
        skipped = added.special if skip_special_tokens else ()
        kept = [token for token in tokens if token is not None and token not in skipped]
        return decode_tokens(self.spec.decoder, kept)

    def detokenizer(self) -> Detokenizer:
        if not self.decoding:
            from isotok.decoding.detokenizer import Detokenizer

            added, tokens = self.added, list(self.model.tokens())
            tokens += [None] * (max(added.tokens, default=-1) + 1 - len(tokens))
            for token_id in added.tokens:
                tokens[token_id] = added.id_to_token(token_id)
            self.decoding.append(
                Detokenizer(
                    tokens, frozenset(added.special), self.spec.decoder, frozenset(added.tokens)
                )
            )
        return self.decoding[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.reduced(Assembly, *pack((self.spec, self.added.to_rows())))

    @staticmethod
    def _restore(*buffers: bytes) -> Assembly:
        spec, rows = unpack(*buffers)
        return Assembly.compile(spec, AddedVocabulary.from_rows(rows))
