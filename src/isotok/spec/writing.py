"""From records to the trees of their JSON, with the keys in the reference's order."""

from collections.abc import Mapping
from typing import Any

from isotok.spec import models
from isotok.spec.document import VERSION, AddedToken, Spec
from isotok.spec.json_record import JsonRecord
from isotok.spec.json_writer import to_json

# The reference writes a model's tables after its options, and then these.
_LAST_FIELDS = {models.Unigram: "byte_fallback", models.WordLevel: "unk_token"}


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


def model_tree(model: models.Model) -> dict[str, Any]:
    tree: dict[str, Any] = to_tree(model)
    last = [name for kind, name in _LAST_FIELDS.items() if isinstance(model, kind)]
    for name in ("vocab", "merges", *last):
        if name in tree:
            tree[name] = tree.pop(name)
    return tree


def document_tree(spec: Spec, added_tokens: Mapping[int, AddedToken]) -> dict[str, Any]:
    """That of tokenizer.json. The added tokens, by id, take the place of the spec's."""
    sections = {name: to_tree(each) for name, each in vars(spec).items() if name != "model"}
    sections["added_tokens"] = [{"id": i, **vars(added_tokens[i])} for i in sorted(added_tokens)]
    return {"version": VERSION, **sections, "model": model_tree(spec.model)}


def write_stage(stage: JsonRecord) -> str:
    return to_json(model_tree(stage) if isinstance(stage, models.Model) else to_tree(stage))
