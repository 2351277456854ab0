"""The top level of tokenizer.json."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from isotok.errors import SpecError
from isotok.spec.decoders import Decoder
from isotok.spec.fields import Id
from isotok.spec.json_record import JsonRecord
from isotok.spec.models import Model
from isotok.spec.normalizers import Normalizer
from isotok.spec.pre_tokenizers import PreTokenizer
from isotok.spec.processors import Processor
from isotok.spec.reading import child, mismatch, read_unsigned

VERSION = "1.0"
Direction = Literal["Left", "Right"]


class AddedToken(JsonRecord, tag="absent", complete=True):
    """A file also gives each token an id, but the reference assigns its own, and so do we."""

    content: str
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool = True
    special: bool = False

    def for_each(self, contents: Iterable[str]) -> list[Self]:
        """Copies with other contents, which a vocabulary has checked. Files have thousands."""
        copies, kind, fields = [], type(self), vars(self)
        for content in contents:
            copies.append(copy := object.__new__(kind))
            object.__setattr__(copy, "__dict__", {**fields, "content": content})
        return copies

    @classmethod
    def upgrade_json(cls, fields: dict[str, Any], path: str) -> dict[str, Any]:
        read_unsigned(32, fields.get("id"), child(path, "id"))
        return fields


class Truncation(JsonRecord, tag="absent", complete=True):
    direction: Direction = "Right"
    max_length: int = 512
    strategy: Literal["LongestFirst", "OnlyFirst", "OnlySecond"] = "LongestFirst"
    stride: int = 0

    @classmethod
    def upgrade_json(cls, fields: dict[str, Any], path: str) -> dict[str, Any]:
        return {"direction": "Right"} | fields


def _read_padded_length(value: Any, path: str) -> int | None:
    if value in ("BatchLongest", {"BatchLongest": None}):
        return None
    if type(value) is dict and value.keys() == {"Fixed"}:
        return read_unsigned(64, value["Fixed"], child(path, "Fixed"))
    raise mismatch(path, '"BatchLongest" or {"Fixed": length}', value)


class Padding(JsonRecord, tag="absent", complete=True):
    strategy: int | None = None
    """The length to pad to, or None for the longest in the batch."""
    direction: Direction = "Right"
    pad_to_multiple_of: int | None = None
    pad_id: Id = 0
    pad_type_id: Id = 0
    pad_token: str = "[PAD]"

    @classmethod
    def upgrade_json(cls, fields: dict[str, Any], path: str) -> dict[str, Any]:
        if "strategy" not in fields:
            raise SpecError(path, "missing field `strategy`")
        length = _read_padded_length(fields["strategy"], child(path, "strategy"))
        return fields | {"strategy": length}

    def wrap_json(self, fields: dict[str, Any]) -> Any:
        fixed = self.strategy is not None
        return fields | {"strategy": {"Fixed": self.strategy} if fixed else "BatchLongest"}


class Spec(JsonRecord, tag="absent"):
    """A whole tokenizer.json."""

    model: Model
    truncation: Truncation | None = None
    padding: Padding | None = None
    added_tokens: tuple[AddedToken, ...] = ()
    normalizer: Normalizer | None = None
    pre_tokenizer: PreTokenizer | None = None
    post_processor: Processor | None = None
    decoder: Decoder | None = None

    @classmethod
    def upgrade_json(cls, fields: dict[str, Any], path: str) -> dict[str, Any]:
        if fields.get("version", VERSION) != VERSION:
            raise mismatch("version", f'"{VERSION}"', fields["version"])
        # The reference refuses these too. Passing over a misspelt stage would give wrong ids.
        unknown = fields.keys() - {"version", *cls.__match_args__}
        if unknown and "model" in fields:
            raise SpecError(f"{min(unknown):.60}", "not a section of tokenizer.json")
        return fields
