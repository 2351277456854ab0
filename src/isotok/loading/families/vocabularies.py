"""Reads a vocabulary file that does not spell out its pipeline, as one family would."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isotok.errors import SpecError
from isotok.loading.config import Config
from isotok.loading.families.choices import Choices
from isotok.loading.families.ends import make_ends
from isotok.loading.families.family import CHARACTER_BPE, UNIGRAM
from isotok.loading.families.stages import Facts, with_stages
from isotok.loading.families.table import FAMILIES, GENERIC
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.ranks import special_token
from isotok.loading.formats.vocab_files import read_vocab_and_merges, read_word_list
from isotok.loading.listed_ids import with_listed_ids
from isotok.spec import Spec, models

if TYPE_CHECKING:
    from isotok.loading.formats.sentencepiece import PieceFile


def read_as_family(path: Path, content: bytes, name: str, config: Config) -> Contents:
    family = FAMILIES[name]
    choices = Choices(family, config)
    _name_tokens(choices)
    file: Any = None
    if family.file == "vocab.json":
        spec = _from_merges(path, choices)
    elif family.file == "vocab.txt":
        spec = _from_word_list(path, choices)
    else:
        from isotok.loading.formats.sentencepiece import PieceFile

        file = PieceFile(content)
        if name == GENERIC:
            _take_facts_from(file, config)
        _refuse_new_names(file, choices)
        spec = _from_pieces(file, choices)
    # In transformers a class's own tokens come first, which matters to those that are appended.
    config.extra[:0] = map(special_token, choices.tokens(family.special))
    spec = with_stages(Facts(choices, with_listed_ids(spec, config), file))
    return Contents(f"{path.name} as {name}", spec, make_processor=partial(make_ends, choices))


def _name_tokens(choices: Choices) -> None:
    config = choices.config
    for role, text in choices.family.tokens.items():
        config.set_default(f"{role}_token", text)
    mask = config.named["mask_token"]
    if mask and choices.family.mask_takes_space and "mask_token" in config.without_flags:
        config.named["mask_token"] = mask.replace(lstrip=True)


def _from_merges(path: Path, choices: Choices) -> Spec:
    word_end = choices.family.word_end
    # Without word ends the vocabulary has every byte, so nothing is unknown.
    unknown = choices.named("unk") if word_end else None
    vocab, merges = read_vocab_and_merges(path)
    return Spec(models.BPE(vocab, merges, unk_token=unknown, end_of_word_suffix=word_end))


def _from_word_list(path: Path, choices: Choices) -> Spec:
    vocab = read_word_list(path, choices.config.model_settings.get("vocab_size"))
    unknown = choices.named("unk")
    if unknown not in vocab:
        raise SpecError("", f"has no line {unknown!r}, so it is no whole BERT vocabulary")
    return Spec(models.WordPiece(vocab, unknown))


def _take_facts_from(file: PieceFile, config: Config) -> None:
    for role in ("bos", "eos", "unk"):
        if (text := getattr(file.trainer, f"{role}_piece")) in file.ids:
            config.set_default(f"{role}_token", text)
    if file.adds_prefix:
        # The normalizer would put its prefix before a normalized token's own text too.
        for token_id, token in config.numbered.items():
            config.numbered[token_id] = token.replace(normalized=False)


def _refuse_new_names(file: PieceFile, choices: Choices) -> None:
    """A .model has these three itself, so other names for them are no new tokens to append."""
    config = choices.config
    listed = {token.content for token in config.numbered.values()}
    for role in ("bos", "eos", "unk"):
        text = config.token_names.get(f"{role}_token")
        is_the_configs = text not in (None, choices.family.tokens.get(role))
        if is_the_configs and text not in listed and text not in file.ids:
            raise SpecError(
                "",
                f"the config's {role}_token {text!r} is no piece, and no file gives its id:"
                " list it in the config's added_tokens_decoder",
            )


def _from_pieces(file: PieceFile, choices: Choices) -> Spec:
    from isotok.loading.formats.sentencepiece import USER_DEFINED

    family = choices.family
    wanted = {UNIGRAM: ["Unigram"], CHARACTER_BPE: ["BPE"], None: ["BPE", "Unigram"]}[family.model]
    if file.algorithm not in wanted:
        cause = f"a {file.algorithm} model, but its family uses {' or '.join(wanted)}"
        raise SpecError("", cause)
    added = file.added_tokens(user_pieces=family.model == CHARACTER_BPE)
    named = set(choices.config.token_names.values())
    added = tuple(
        token.replace(special=True)
        if token.special or token.content in named
        else token.replace(**family.user_pieces)
        for token in added
    )
    model: models.BPE | models.Unigram
    if file.algorithm == "Unigram":
        vocab, unknown_id = _laid_out(file, choices)
        model = models.Unigram(vocab, unknown_id, file.trainer.byte_fallback and not family.model)
    else:
        model = file.bpe()
        if family.model is None and file.of_kind(USER_DEFINED):
            model = model.replace(ignore_merges=True)  # which finds each piece that is split out
        if family.first:
            vocab, _ = _laid_out(file, choices)
            model = model.replace(vocab={text: i for i, (text, _) in enumerate(vocab)})
    # A layout can leave out a control piece, which must not come back at the end.
    gone = set(file.texts[: family.replaced]).difference(choices.tokens(family.first))
    if choices.config.lists_added_tokens:
        # Phi-3 lists `</s>` as an ordinary token, and one that was once added as special stays so.
        gone |= {token.content for token in choices.config.numbered.values() if not token.special}
    return Spec(model, added_tokens=tuple(token for token in added if token.content not in gone))


def _laid_out(file: PieceFile, choices: Choices) -> tuple[list[list[Any]], int]:
    """The pieces and their scores under the model's ids, and the id of the unknown piece."""
    family = choices.family
    first, last = (
        [[text, float(score)] for text, score in choices.numbered(words)]
        for words in (family.first, family.last)
    )
    vocab = first + file.scored_pieces()[family.replaced :] + last
    if file.unknown_id >= family.replaced:
        return vocab, file.unknown_id - family.replaced + len(first)
    if "unk" not in family.first.split():
        raise SpecError("", "its unknown piece is not where the model's family has it")
    return vocab, family.first.split().index("unk")
