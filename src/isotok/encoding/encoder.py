# cython: annotation_typing=False
"""What all encoding calls share until a tokenizer's stages or added tokens change."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython

from isotok.encoding.frame import around_placeholders
from isotok.encoding.processing import count_special_tokens

if TYPE_CHECKING:
    from isotok.encoding.layout import Layout
    from isotok.encoding.token_strings import TokenStrings
    from isotok.engine.pipeline import Pipeline
    from isotok.engine.schedule import Added
    from isotok.spec import Processor


class PostProcessor:
    def __init__(self, record: Processor | None) -> None:
        self.record = record
        self.special_counts = (
            count_special_tokens(record, False),
            count_special_tokens(record, True),
        )
        """How many tokens it adds to one sequence, and to a pair."""
        self._layouts: dict[tuple[tuple[int, ...], bool], Layout] = {}

    def around_placeholders(self, type_ids: tuple[int, ...], add_special_tokens: bool) -> Layout:
        key = type_ids, add_special_tokens
        if key not in self._layouts:
            self._layouts[key] = around_placeholders(self.record, *key)
        return self._layouts[key]


class Encoder:
    """A pipeline with its post-processor. `unknown_id` is a Unigram model's."""

    def __init__(
        self, pipeline: Pipeline, processor: PostProcessor, added: Added, unknown_id: int | None
    ) -> None:
        self.pipeline = pipeline
        self.processor = processor
        self.added = added
        self.unknown_id = unknown_id
        self.strings: TokenStrings | None = None

    def token_strings(self) -> TokenStrings:
        if self.strings is None:
            from isotok.encoding.token_strings import TokenStrings

            strings = TokenStrings(self.pipeline.model, self.added, self.unknown_id)
            with cython.critical_section(self):
                if self.strings is None:
                    self.strings = strings
        return self.strings
