"""Gives the tokens that a config lists the ids that it lists them with.

Only a tokenizer.json holds its added tokens itself. Beside any other vocabulary the config is the
one record of them, and its ids are the rows of the model's embeddings.
"""

from bisect import bisect_left
from collections.abc import Container, Mapping
from typing import Any

from isotok.errors import SpecError
from isotok.loading.config import MAX_MADE_UP_TOKENS, Config
from isotok.spec import AddedToken, Model, Spec, models
from isotok.vocab.merges import Merges


def with_listed_ids(spec: Spec, config: Config) -> Spec:
    """An id inside the vocabulary renames its token. Ids that the list skips are reserved."""
    if not config.numbered:
        return spec
    vocab = spec.model.vocab
    ids = {text: i for i, (text, _) in enumerate(vocab)} if isinstance(vocab, list) else vocab
    if names := _new_names(ids, config.numbered):
        spec = _renamed(spec, names)
        config.renamed = names.keys() - names.values()
        for name, token in config.named.items():
            if token and token.content in config.renamed:
                config.named[name] = token.replace(content=names[token.content])

    known = (ids.keys() - config.renamed) | set(names.values())
    new = {i: token for i, token in config.numbered.items() if token.content not in known}
    first_free = max(ids.values(), default=-1) + 1
    # Added tokens are numbered on from the vocabulary's size, and each text only once.
    id_of = {token.content: i for i, token in new.items() if token.content}
    for i, token in new.items():
        if i < first_free or first_free != len(vocab) or id_of.get(token.content) != i:
            raise SpecError(
                "", f"the config gives {token.content!r} the id {i}, which it cannot get"
            )
    named = set(config.token_names.values())
    appended = [
        token.replace(special=True) if token.content in named else token
        for token in with_reserved(new, first_free).values()
    ]
    return spec.replace(added_tokens=(*spec.added_tokens, *appended))


def with_reserved(listed: Mapping[int, AddedToken], size: int) -> dict[int, AddedToken]:
    """By id. Each that is skipped past a vocabulary of `size` gets transformers' name for it."""
    end = max(listed, default=-1) + 1
    if end - size - len(listed) > MAX_MADE_UP_TOKENS:
        raise SpecError("", f"the config lists the id {end - 1}, far past the vocabulary")
    return {
        i: listed.get(i) or AddedToken(f"<|reserved_token_{i}|>", normalized=False, special=True)
        for i in range(end)
        if i in listed or i >= size
    }


def _new_names(ids: Mapping[str, int], listed: Mapping[int, AddedToken]) -> dict[str, str]:
    """Old names to new. A name that stays in use at another id cannot be given again."""
    names = {
        text: listed[i].content
        for text, i in ids.items()
        if i in listed and listed[i].content not in (text, "")
    }
    while held := [old for old, new in names.items() if new in ids and new not in names]:
        for old in held:
            del names[old]
    if len(set(names.values())) < len(names):
        raise SpecError("", "the config gives one name to several ids of the vocabulary")
    return names


def _renamed(spec: Spec, names: dict[str, str]) -> Spec:
    model = spec.model
    changes: dict[str, Any] = {}
    if isinstance(model, models.Unigram):
        changes["vocab"] = [[names.get(text, text), score] for text, score in model.vocab]
    else:
        changes["vocab"] = {names.get(text, text): i for text, i in model.vocab.items()}
        if model.unk_token in names:
            changes["unk_token"] = names[model.unk_token]
    added = tuple(token for token in spec.added_tokens if token.content not in names)
    return spec.replace(model=model.replace(**changes, **_merges(model, names)), added_tokens=added)


def _merges(model: Model, gone: Container[str]) -> dict[str, Any]:
    """The fields of a BPE without the merges that use or make a token that is gone."""
    if not isinstance(model, models.BPE):
        return {}
    pairs = list(model.merges)
    kept = [
        rank
        for rank, (left, right) in enumerate(pairs)
        if not (left in gone or right in gone or left + right in gone)
    ]
    fields: dict[str, Any] = {"merges": Merges([pairs[rank] for rank in kept])}
    if isinstance(model, models.SentencePieceBPE):
        ties = [(bisect_left(kept, a), bisect_left(kept, b)) for a, b in model.tied_merges]
        fields["tied_merges"] = tuple((start, end) for start, end in ties if end - start > 1)
    return fields
