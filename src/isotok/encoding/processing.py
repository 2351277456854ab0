"""The post-processors, acting on layouts."""

from __future__ import annotations

from functools import partial

from isotok.encoding.layout import Layout, merge
from isotok.encoding.runs import special_run
from isotok.spec import Processor
from isotok.spec.processors import (
    BertProcessing,
    ByteLevel,
    RobertaProcessing,
    Sequence,
    SequencePiece,
    SpecialTokenPiece,
    TemplateProcessing,
)


def count_special_tokens(processor: Processor | None, is_pair: bool) -> int:
    match processor:
        case BertProcessing():
            return 3 if is_pair else 2
        case RobertaProcessing():
            return 4 if is_pair else 2
        case TemplateProcessing(single, pair, known):
            pieces = [p for p in (pair if is_pair else single) if isinstance(p, SpecialTokenPiece)]
            return sum(len(known[piece.id].ids) for piece in pieces if piece.id in known)
        case Sequence(steps):
            return sum(count_special_tokens(step, is_pair) for step in steps)
    return 0


def process(processor: Processor | None, layouts: list[Layout], add_special_tokens: bool) -> Layout:
    """Makes one layout of a sequence or a pair."""
    if processor is None:
        return layouts[0] if len(layouts) == 1 else merge(_numbered(layouts))
    layouts = [
        layout.with_type_id(i).map_overflow(partial(Layout.as_sequence, index=i))
        for i, layout in enumerate(_numbered(layouts))
    ]
    return merge(_apply(processor, layouts, add_special_tokens))


def _numbered(layouts: list[Layout]) -> list[Layout]:
    return [layout.as_sequence(i) for i, layout in enumerate(layouts)]


def _apply(processor: Processor, layouts: list[Layout], add_special_tokens: bool) -> list[Layout]:
    if isinstance(processor, ByteLevel | RobertaProcessing) and processor.trim_offsets:
        trim = partial(Layout.trimmed, add_prefix_space=processor.add_prefix_space)
        layouts = [trim(layout).map_overflow(trim) for layout in layouts]
    match processor:
        case ByteLevel():
            return _numbered(layouts)
        case TemplateProcessing():
            return _fill_template(processor, layouts, add_special_tokens)
        case Sequence(steps):
            for step in steps:
                layouts = _apply(step, layouts, add_special_tokens)
            return layouts
        case RobertaProcessing():
            layouts = [layout.with_type_id(0) for layout in layouts]
    if not add_special_tokens:
        return layouts
    return [_enclosed(processor, min(i, 1), layout) for i, layout in enumerate(layouts)]


def _enclosed(processor: BertProcessing | RobertaProcessing, index: int, layout: Layout) -> Layout:
    is_roberta = isinstance(processor, RobertaProcessing)
    type_id = 0 if is_roberta else index
    sep = special_run(processor.sep[1:], processor.sep[:1], type_id)
    if index == 0:
        before = [special_run(processor.cls[1:], processor.cls[:1], type_id)]
    else:
        before = [sep] if is_roberta else []

    def enclose(inner: Layout) -> Layout:
        return (inner.with_type_id(0) if is_roberta else inner).enclosed(before, sep, index)

    return enclose(layout).map_overflow(lambda other: enclose(other).without_overflow())


def _fill_template(
    template: TemplateProcessing, layouts: list[Layout], add_special_tokens: bool
) -> list[Layout]:
    if len(layouts) not in (1, 2):
        raise ValueError(
            f"TemplateProcessing takes one or two sequences, but the step before it"
            f" in the post-processor made {len(layouts)}"
        )
    filled = []
    for piece in template.pair if len(layouts) == 2 else template.single:
        if isinstance(piece, SequencePiece):
            index = int(piece.id == "B")
            if index == len(layouts):
                raise ValueError("the post-processor's template for a single sequence uses $B")
            filled.append(layouts[index].with_type_id(piece.type_id).as_sequence(index))
        elif add_special_tokens:
            token = template.special_tokens.get(piece.id)
            if token is None:
                raise ValueError(f"the post-processor's `special_tokens` lack {piece.id!r}")
            filled.append(Layout([special_run(token.ids, token.tokens, piece.type_id)]))
    return filled
