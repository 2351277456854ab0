"""Byte-level BPE from ranked byte strings and a split pattern, as tiktoken runs it."""

from collections.abc import Mapping

from isotok.errors import SpecError
from isotok.loading.formats.rank_table import merges_by_rank, missing_bytes
from isotok.spec import AddedToken, Pattern, Spec, decoders, models, pre_tokenizers
from isotok.vocab.deriving import extended
from isotok.vocab.vocabulary import Vocabulary

# No token is spelled so, since a space is not in ByteLevel's alphabet.
_NO_SUCH_TOKEN = "a byte with no token"


def ranked_spec(ranks: Vocabulary, split: str, added: Mapping[int, AddedToken]) -> Spec:
    """`split` is a regex in the syntax of tokenizer.json: see `split_patterns.py`.

    `added` goes into the model's vocabulary too, since only that can leave gaps between ids. If a
    byte has no token, a text that holds it raises ValueError.
    """
    ids = {token.content: token_id for token_id, token in added.items()}
    try:
        vocabulary = extended(ranks, ids)
        merges = merges_by_rank(vocabulary, len(ranks))
    except ValueError as error:
        new_ids = _without_ranked(ids, ranks.as_dict())
        if new_ids == ids:
            raise SpecError("", str(error)) from None
        spec = ranked_spec(ranks, split, {i: added[i] for i in new_ids.values()})
        return spec.replace(added_tokens=_in_order(added))
    if len(ids) < len(added):
        raise SpecError("", "a special token has two ids")
    unknown = _NO_SUCH_TOKEN if missing_bytes(ranks) else None
    words = pre_tokenizers.Split(Pattern(split, True), "Removed", invert=True)
    return Spec(
        model=models.BPE(vocabulary, merges, unk_token=unknown, ignore_merges=True),  # type: ignore[arg-type]
        added_tokens=_in_order(added),
        pre_tokenizer=pre_tokenizers.Sequence(
            (words, pre_tokenizers.ByteLevel(False, trim_offsets=False, use_regex=False))
        ),
        decoder=decoders.ByteLevel(False, trim_offsets=False, use_regex=False),
    )


def _in_order(added: Mapping[int, AddedToken]) -> tuple[AddedToken, ...]:
    return tuple(added[token_id] for token_id in sorted(added))


def _without_ranked(ids: dict[str, int], ranks: dict[str, int]) -> dict[str, int]:
    """A config may list a token of the file itself, but only with the same id."""
    taken = set(ranks.values())
    for text, token_id in ids.items():
        if ranks.get(text) != token_id and (text in ranks or token_id in taken):
            raise SpecError("", f"{text!r} with id {token_id} clashes with another token")
    return {text: token_id for text, token_id in ids.items() if text not in ranks}


def refuse_missing_bytes(ranks: Vocabulary) -> None:
    if missing := missing_bytes(ranks):
        raise SpecError("", f"the byte 0x{missing[0]:02X} has no token; is the file cut off?")


def special_token(content: str) -> AddedToken:
    return AddedToken(content, normalized=False, special=True)
