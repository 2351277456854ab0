"""From records to JSON, laid out as the reference writes it."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from json.encoder import encode_basestring as quote
from operator import itemgetter
from typing import Any

from isotok.spec import models
from isotok.spec.document import VERSION, Spec
from isotok.spec.record import Record
from isotok.vocab.floats import parse_float

_TABLES = ("vocab", "merges")


def to_tree(value: Any) -> Any:
    """Returns dicts and lists. A model's vocabulary and merges are shared, not copied."""
    if isinstance(value, Record):
        tag = {} if value._tag == "absent" else {"type": type(value).__name__}
        fields = {
            name: getattr(value, name) if name in _TABLES else to_tree(field)
            for name, field in vars(value).items()
        }
        return value.wrap_json(tag | fields)
    if isinstance(value, tuple):
        return [to_tree(item) for item in value]
    if isinstance(value, dict):
        return {key: to_tree(item) for key, item in value.items()}
    return value


def write_spec(spec: Spec, added_ids: Sequence[int], pretty: bool = False) -> str:
    """Returns tokenizer.json. `added_ids` holds the id of each of `spec.added_tokens`."""
    tree = {"version": VERSION} | to_tree(spec)
    tokens = zip(added_ids, tree["added_tokens"], strict=True)
    tree["added_tokens"] = [{"id": token_id} | token for token_id, token in tokens]
    tree["model"] = tree.pop("model") and None
    head, _, tail = _dump(tree, pretty).rpartition("null")
    return head + write_model(spec.model, pretty) + tail


def write_stage(stage: Record) -> str:
    return write_model(stage) if isinstance(stage, models.Model) else _dump(to_tree(stage), False)


def write_model(model: models.Model, pretty: bool = False) -> str:
    """The tables are written here because `json` indents slowly and picks its own digits."""
    pair = _group("[]", ("%s", "%s"), 3, pretty)
    fields = {key: _dump(item, False) for key, item in to_tree(model).items() if key not in _TABLES}
    if isinstance(model, models.Unigram):
        rows = (pair % (quote(piece), score_digits(score)) for piece, score in model.vocab)
        fields["vocab"] = _group("[]", rows, 2, pretty)
        fields["byte_fallback"] = fields.pop("byte_fallback")
    else:
        fields["vocab"] = write_vocab(model.vocab, pretty)
    if isinstance(model, models.BPE):
        rows = (pair % (quote(left), quote(right)) for left, right in model.merges)
        fields["merges"] = _group("[]", rows, 2, pretty)
    if isinstance(model, models.WordLevel):
        fields["unk_token"] = fields.pop("unk_token")
    return _object(fields.items(), 1, pretty)


def write_vocab(vocab: dict[str, int], pretty: bool = False) -> str:
    return _object(sorted(vocab.items(), key=itemgetter(1)), 2, pretty)


def _object(items: Iterable[tuple[str, object]], depth: int, pretty: bool) -> str:
    colon = ": " if pretty else ":"
    return _group("{}", (f"{quote(key)}{colon}{value}" for key, value in items), depth, pretty)


def _group(brackets: str, items: Iterable[str], depth: int, pretty: bool) -> str:
    if not pretty:
        return brackets[0] + ",".join(items) + brackets[1]
    margin = "\n" + "  " * depth
    body = f",{margin}  ".join(items)
    return f"{brackets[0]}{margin}  {body}{margin}{brackets[1]}" if body else brackets


def _dump(tree: Any, pretty: bool) -> str:
    if pretty:
        return json.dumps(tree, ensure_ascii=False, indent=2)
    return json.dumps(tree, ensure_ascii=False, separators=(",", ":"))


def score_digits(score: float) -> str:
    """Returns digits that the reference's inexact parser turns into `score`, if any exist."""
    shortest = repr(float(score))
    if parse_float(shortest) == score:
        return shortest
    return next((digits for digits in _spellings(score) if parse_float(digits) == score), shortest)


def _spellings(score: float) -> Iterator[str]:
    """The parser rounds up to 20 digits to a double, then scales it by a power of ten.

    So for each power, only the few doubles around the scaled score can give it back.
    """
    sign = "-" if score < 0 else ""
    numerator, denominator = abs(score).as_integer_ratio()
    leading = math.floor(math.log10(abs(score)))
    for exponent in range(leading + 1, leading - 21, -1):
        scaled = numerator * 10 ** max(-exponent, 0) / (denominator * 10 ** max(exponent, 0))
        for step in (0, -1, 1, -2, 2):
            yield f"{sign}{round(scaled + step * math.ulp(scaled) / 2)}e{exponent}"
        for step in (-2, 2):
            yield f"{sign}{round(scaled + step * math.ulp(scaled))}e{exponent}"
