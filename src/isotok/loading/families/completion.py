"""What a folder's tokenizer.json leaves to its class. No step of encoding a text is changed."""

from collections.abc import Callable
from functools import partial

from isotok.errors import SpecError
from isotok.loading.config import Config
from isotok.loading.families.family import Family, is_byte_level, model_kind
from isotok.loading.families.names import cuts_words_in_python
from isotok.loading.families.table import FAMILIES, GENERIC
from isotok.loading.formats.contents import Contents
from isotok.spec import AddedToken, Decoder, Pattern, Spec, decoders, models, pre_tokenizers
from isotok.spec.sequences import steps_of


def completed(contents: Contents, config: Config) -> Contents:
    """With a decoder that leaves no marks in the text, and the ends that name a language."""
    if cuts_words_in_python(config.class_name, config.model_type):
        raise SpecError(
            "",
            f"{config.class_name or config.model_type} first cuts words with a Python library,"
            " so this file alone does not give the model's ids",
        )
    spec, family = contents.spec, _family(config)
    fits = family.model == model_kind(spec)
    if spec.decoder is None and fits:
        spec = spec.replace(decoder=_decoder_of_marks(spec))
    contents = contents._replace(spec=_without_word_ends(spec))
    if fits and "src_lang" in family.settings:
        # Such a file has the ends of whichever language was last used, or a placeholder.
        from isotok.loading.families.choices import Choices
        from isotok.loading.families.ends import make_ends

        return contents._replace(make_processor=partial(make_ends, Choices(family, config)))
    return contents


def name_class_tokens(spec: Spec, config: Config, has: Callable[[str], bool]) -> None:
    """Old configs, such as BART's, leave tokens to the class. Only those that are there count."""
    family = _family(config)
    added = {token.content for token in (*spec.added_tokens, *config.numbered.values())}
    # In a vocabulary of another kind, a token such as `<s>` is ordinary text.
    fits = family.model == model_kind(spec)
    for role, text in family.tokens.items():
        if text in added or (fits and has(text)):
            config.set_default(f"{role}_token", text)
    if family.special and fits:
        from isotok.loading.families.choices import Choices

        texts = filter(has, Choices(family, config).tokens(family.special))
        config.extra += [AddedToken(text, normalized=False, special=True) for text in texts]


def _family(config: Config) -> Family:
    # transformers has no class for the type `llama`, whose names are no less certain for that.
    is_llama = config.class_name is None and config.model_type == "llama"
    return FAMILIES["llama" if is_llama else config.family or GENERIC]


def _decoder_of_marks(spec: Spec) -> Decoder | None:
    if isinstance(spec.model, models.WordPiece):
        return decoders.WordPiece(spec.model.continuing_subword_prefix, cleanup=True)
    if is_byte_level(spec):
        return decoders.ByteLevel(add_prefix_space=True, trim_offsets=True)
    for step in steps_of(spec.pre_tokenizer):
        if isinstance(step, pre_tokenizers.Metaspace):
            return decoders.Metaspace(**vars(step))
    return None


def _without_word_ends(spec: Spec) -> Spec:
    """CLIP's file leaves `</w>` in the text, for its class to take out."""
    mark = getattr(spec.model, "end_of_word_suffix", None)
    steps = steps_of(spec.decoder)
    if not mark or any(_takes_out(step, mark) for step in steps):
        return spec
    if is_byte_level(spec):
        steps = (steps or [_decoder_of_marks(spec)]) + spaced_word_ends(mark)
    else:
        steps.append(decoders.BPEDecoder(mark))
    return spec.replace(decoder=decoders.Sequence(tuple(steps)))


def spaced_word_ends(mark: str) -> list[Decoder]:
    """For a decoder that has joined the tokens. The class is what Python's `strip` takes off."""
    outer_spaces = Pattern(r"\A[\s\x1c-\x1f]+|[\s\x1c-\x1f]+\z", True)
    return [decoders.Replace(Pattern(mark, False), " "), decoders.Replace(outer_spaces, "")]


def _takes_out(step: Decoder, mark: str) -> bool:
    if isinstance(step, decoders.Replace):
        return mark in step.pattern.text.replace("\\", "")
    return isinstance(step, decoders.BPEDecoder)
