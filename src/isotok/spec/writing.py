"""From records to JSON, laid out as the reference writes it."""

import json
from collections.abc import Iterable, Sequence
from json.encoder import encode_basestring as quote
from typing import Any

from isotok.spec import models
from isotok.spec.document import VERSION, AddedToken, Spec
from isotok.spec.json_record import JsonRecord
from isotok.vocab.writer import write_table

_TABLES = ("vocab", "merges")
_BOOLS = ("false", "true")


def to_tree(value: Any) -> Any:
    """Returns dicts and lists. A model's vocabulary and merges stay packed."""
    if isinstance(value, JsonRecord):
        tag = {} if value._tag == "absent" else {"type": type(value).__name__}
        return value.wrap_json(tag | {name: to_tree(field) for name, field in vars(value).items()})
    if isinstance(value, tuple):
        return [to_tree(item) for item in value]
    if isinstance(value, dict):
        return {key: to_tree(item) for key, item in value.items()}
    return value


def write_spec(spec: Spec, added_ids: Sequence[int], pretty: bool = False) -> list[bytes]:
    """Returns tokenizer.json in parts, which spares copies of its large tables.

    `added_ids` holds the id of each of `spec.added_tokens`.
    """
    sections = {"version": VERSION} | to_tree(spec.replace(added_tokens=()))
    del sections["model"]
    fields = {name: [_dump(tree, pretty, 1)] for name, tree in sections.items()}
    fields["added_tokens"] = [_added_tokens(zip(added_ids, spec.added_tokens, strict=True), pretty)]
    fields["model"] = write_model(spec.model, pretty)
    return _object(fields, 0, pretty)


def write_stage(stage: JsonRecord) -> str:
    parts = write_model(stage) if isinstance(stage, models.Model) else [_dump(to_tree(stage))]
    return b"".join(parts).decode()


def write_model(model: models.Model, pretty: bool = False) -> list[bytes]:
    tree = to_tree(model)
    fields = {name: [_dump(item)] for name, item in tree.items() if name not in _TABLES}
    fields |= {name: [write_table(tree[name], pretty)] for name in _TABLES if name in tree}
    # The reference writes these after the vocabulary.
    if isinstance(model, models.Unigram):
        fields["byte_fallback"] = fields.pop("byte_fallback")
    if isinstance(model, models.WordLevel):
        fields["unk_token"] = fields.pop("unk_token")
    return _object(fields, 1, pretty)


def _added_tokens(tokens: Iterable[tuple[int, AddedToken]], pretty: bool) -> bytes:
    """A model can have thousands, and `json` indents slowly."""
    names = ("id", *AddedToken.__match_args__)
    row = b"".join(_object({name: [b"%s"] for name in names}, 2, pretty)).decode()
    rows = []
    for token_id, token in tokens:
        content, *flags = vars(token).values()
        rows.append(row % (token_id, quote(content), *map(_BOOLS.__getitem__, flags)))
    margin = _margin(2, pretty)
    return f"[{margin}{f',{margin}'.join(rows)}{_margin(1, pretty)}]".encode() if rows else b"[]"


def _object(fields: dict[str, list[bytes]], depth: int, pretty: bool) -> list[bytes]:
    parts: list[bytes] = []
    for name, value in fields.items():
        key = f'{"," if parts else "{"}{_margin(depth + 1, pretty)}"{name}":{" " * pretty}'
        parts += key.encode(), *value
    return [*parts, f"{_margin(depth, pretty)}}}".encode()]


def _margin(depth: int, pretty: bool) -> str:
    return "\n" + "  " * depth if pretty else ""


def _dump(tree: Any, pretty: bool = False, depth: int = 0) -> bytes:
    if not pretty:
        return json.dumps(tree, ensure_ascii=False, separators=(",", ":")).encode()
    text = json.dumps(tree, ensure_ascii=False, indent=2)
    return text.replace("\n", _margin(depth, pretty)).encode()
