"""The arguments of TemplateProcessing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from isotok import arguments
from isotok.spec.processors import SequencePiece, SpecialToken, SpecialTokenPiece


def read_template(template: Any) -> tuple[SequencePiece | SpecialTokenPiece, ...]:
    """From `"[CLS] $A:0 [SEP]"`, or from a list of such pieces."""
    if not isinstance(template, (str, list, tuple)):
        raise TypeError(f"Expected Union[str, List[str]], not {type(template).__name__}")
    return tuple(map(_read_piece, template.split(" ") if isinstance(template, str) else template))


def _read_piece(text: Any) -> SequencePiece | SpecialTokenPiece:
    import re

    if isinstance(text, (SequencePiece, SpecialTokenPiece)):
        return text
    text = arguments.text("piece", text)
    match = re.fullmatch(r"(?:\$([ABab]|[0-9]*)|([^$:][^:]*|))(?::([0-9]+))?", text)
    if match is None:
        raise ValueError(f'Cannot build Piece from string "{text}"')
    sequence, token, type_id = match.groups()
    if token is not None:
        return SpecialTokenPiece(token, int(type_id or 0))
    type_id = type_id or (sequence if sequence.isdigit() else "0")
    return SequencePiece("B" if sequence in ("B", "b") else "A", int(type_id))


def read_special_tokens(tokens: Any) -> dict[str, SpecialToken]:
    """A list of what `_read_special_token` takes, or what the attribute gave."""
    entries = tokens.values() if isinstance(tokens, Mapping) else tokens
    return {token.id: token for token in map(_read_special_token, entries)}


def _read_special_token(token: Any) -> SpecialToken:
    match token:
        case SpecialToken():
            return token
        case [str(text), token_id] | [token_id, str(text)] if hasattr(token_id, "__index__"):
            return SpecialToken(text, (arguments.unsigned("id", token_id, 32),), (text,))
        case dict():
            for key in SpecialToken.__match_args__:
                if key not in token:
                    raise ValueError(f"`{key}` must be specified")
            if len(token["ids"]) != len(token["tokens"]):
                raise ValueError("SpecialToken: ids and tokens must be of the same length")
            return SpecialToken(token["id"], token["ids"], token["tokens"])
    raise TypeError(f"Expected Union[Tuple[str, int], Tuple[int, str], dict], not {token!r:.60}")


def checked_template(fields: dict[str, Any]) -> dict[str, Any]:
    """The reference checks this much of a new template, and nothing of one from a file."""
    if {piece.id for piece in fields["pair"] if isinstance(piece, SequencePiece)} != {"A", "B"}:
        raise ValueError("Template for `pair` must use both sequences")
    pieces = fields["single"] + fields["pair"]
    named = (piece.id for piece in pieces if isinstance(piece, SpecialTokenPiece))
    if missing := [name for name in dict.fromkeys(named) if name not in fields["special_tokens"]]:
        raise ValueError(f"Missing SpecialToken(s) with id(s) `{', '.join(missing)}`")
    return fields
