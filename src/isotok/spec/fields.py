"""Field types and groups of fields that several kinds of stage share."""

from functools import partial
from typing import Annotated, Any, Literal

from isotok.errors import SpecError
from isotok.spec.json_record import JsonRecord
from isotok.spec.reading import child, mismatch, read_text, read_unsigned, reader


def _read_char(value: Any, path: str) -> str:
    if not isinstance(value, str) or len(value) != 1:
        raise mismatch(path, "a single character", value)
    return read_text(value, path)


Id = Annotated[int, partial(read_unsigned, 32)]
Char = Annotated[str, _read_char]
PrependScheme = Literal["first", "never", "always"]


class Pattern(JsonRecord, tag="absent"):
    text: str
    is_regex: bool

    @classmethod
    def upgrade_json(cls, fields: dict[str, Any], path: str) -> dict[str, Any]:
        match list(fields.items()):
            case [("String" | "Regex" as kind, str(text))]:
                return {"text": text, "is_regex": kind == "Regex"}
        raise SpecError(path, 'expected {"String": text} or {"Regex": text}')

    def wrap_json(self, fields: dict[str, Any]) -> Any:
        return {"Regex" if self.is_regex else "String": self.text}


class ReplaceFields(JsonRecord):
    pattern: Pattern
    content: str


class ByteLevelFields(JsonRecord):
    add_prefix_space: bool
    trim_offsets: bool
    use_regex: bool = True


class MetaspaceFields(JsonRecord):
    replacement: Char
    prepend_scheme: PrependScheme = "always"
    split: bool = True

    @classmethod
    def upgrade_json(cls, fields: dict[str, Any], path: str) -> dict[str, Any]:
        old_path = child(path, "add_prefix_space")
        prefix = reader(bool | None)(fields.get("add_prefix_space"), old_path)
        if prefix is False and fields.get("prepend_scheme") != "never":
            raise SpecError(old_path, 'false needs `prepend_scheme` to be "never"')
        return fields | {"split": True} if fields.get("split") is None else fields
