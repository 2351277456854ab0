"""The `post_processor` section.

The reference picks a processor by its fields, whatever its `type` says: a RobertaProcessing
without `trim_offsets` runs as a BertProcessing.
"""

from typing import Annotated, Any, Literal

from isotok.errors import SpecError
from isotok.spec.fields import ByteLevelFields, Id
from isotok.spec.json_record import JsonRecord
from isotok.spec.reading import child, read_exactly, read_record


class RobertaProcessing(JsonRecord, tag="ignored", selected_by=None):
    sep: tuple[str, Id]
    cls: tuple[str, Id]
    trim_offsets: bool
    add_prefix_space: bool


class BertProcessing(JsonRecord, tag="ignored", selected_by=None):
    sep: tuple[str, Id]
    cls: tuple[str, Id]


class ByteLevel(ByteLevelFields, selected_by=None):
    pass


class SequencePiece(JsonRecord, tag="absent"):
    """Where a template puts the first text (A) or the second (B)."""

    id: Literal["A", "B"]
    type_id: Id

    def wrap_json(self, fields: dict[str, Any]) -> Any:
        return {"Sequence": fields}


class SpecialTokenPiece(JsonRecord, tag="absent"):
    """Where a template puts the entry `id` of its `special_tokens`."""

    id: str
    type_id: Id

    def wrap_json(self, fields: dict[str, Any]) -> Any:
        return {"SpecialToken": fields}


def _read_piece(value: Any, path: str) -> JsonRecord:
    if isinstance(value, SequencePiece | SpecialTokenPiece):
        return value
    match list(read_exactly(dict, value, path).items()):
        case [("Sequence", fields)]:
            return read_record(SequencePiece, fields, child(path, "Sequence"))
        case [("SpecialToken", fields)]:
            return read_record(SpecialTokenPiece, fields, child(path, "SpecialToken"))
    raise SpecError(path, 'expected {"Sequence": ...} or {"SpecialToken": ...}')


Piece = Annotated[SequencePiece | SpecialTokenPiece, _read_piece]


class SpecialToken(JsonRecord, tag="absent"):
    id: str
    ids: tuple[Id, ...]
    tokens: tuple[str, ...]


class TemplateProcessing(JsonRecord, tag="ignored", selected_by=None):
    single: tuple[Piece, ...]
    pair: tuple[Piece, ...]
    special_tokens: dict[str, SpecialToken]

    def wrap_json(self, fields: dict[str, Any]) -> Any:
        return fields | {"special_tokens": dict(sorted(fields["special_tokens"].items()))}


class Sequence(JsonRecord, selected_by=None):
    processors: tuple["Processor", ...]


Processor = RobertaProcessing | BertProcessing | ByteLevel | TemplateProcessing | Sequence
