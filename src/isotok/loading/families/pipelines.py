"""The pipeline of each family, for vocabulary files that do not spell it out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from isotok.errors import SpecError
from isotok.loading.config import Config
from isotok.loading.families.table import FAMILIES
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.portable import PIECE_DECODERS
from isotok.loading.formats.ranks import special_token
from isotok.loading.formats.vocab_files import read_vocab_and_merges, read_word_list
from isotok.spec import Pattern, Processor, Spec, decoders, models, normalizers, processors
from isotok.spec import pre_tokenizers as splitters

IdOf = Callable[[str], int]
Pipeline = tuple[Spec, Callable[[IdOf], Processor | None]]

_CLIP_WORDS = (
    r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
)
_BYTE_DECODER = decoders.ByteLevel(add_prefix_space=True, trim_offsets=True)
_MAX_EXTRA_IDS = 1 << 20


def read_as_family(path: Path, family: str, config: Config) -> Contents:
    for name, text in FAMILIES[family].tokens.items():
        config.set_default(name, text)
    spec, make_processor = _PIPELINES[family](path, config)
    return Contents(f"{path.name} as {family}", spec, make_processor=make_processor)


def _token(config: Config, role: str) -> str:
    if f"{role}_token" not in config.token_names:
        raise SpecError(f"{role}_token", "the config has none, but the model's family needs one")
    return config.token_names[f"{role}_token"]


def _template(config: Config, single: str, pair: str, id_of: IdOf) -> Processor:
    """Words are A, B or a token's role. Those after a `|` have type id 1."""
    special = {}

    def piece(word: str, type_id: int) -> processors.Piece:
        if word == "A" or word == "B":
            return processors.SequencePiece("A" if word == "A" else "B", type_id)
        text = _token(config, word)
        special[text] = processors.SpecialToken(text, (id_of(text),), (text,))
        return processors.SpecialTokenPiece(text, type_id)

    def pieces(layout: str) -> tuple[processors.Piece, ...]:
        halves = enumerate(layout.split("|"))
        return tuple(piece(word, type_id) for type_id, half in halves for word in half.split())

    return processors.TemplateProcessing(pieces(single), pieces(pair), special)


def _optional_ends(config: Config, id_of: IdOf) -> Processor:
    bos, eos = (role if config.flag(f"add_{role}_token") else "" for role in ("bos", "eos"))
    return _template(config, f"{bos} A {eos}", f"{bos} A {eos} | {bos} B {eos}", id_of)


def _gpt2(path: Path, config: Config) -> Pipeline:
    spec = Spec(
        models.BPE(*read_vocab_and_merges(path)),
        pre_tokenizer=splitters.ByteLevel(bool(config.flag("add_prefix_space")), True),
        decoder=_BYTE_DECODER,
    )
    return spec, partial(_optional_ends, config)


def _roberta_ends(last: str, first: str, trim: bool, prefix: bool, id_of: IdOf) -> Processor:
    return processors.RobertaProcessing((last, id_of(last)), (first, id_of(first)), trim, prefix)


def _roberta(path: Path, config: Config) -> Pipeline:
    trim, prefix = config.flag("trim_offsets") is not False, bool(config.flag("add_prefix_space"))
    ends = partial(_roberta_ends, _token(config, "sep"), _token(config, "cls"), trim, prefix)
    return _gpt2(path, config)[0], ends


def _clip(path: Path, config: Config) -> Pipeline:
    vocab, merges = read_vocab_and_merges(path)
    one_space = normalizers.Replace(Pattern(r"\s+", True), " ")
    words = splitters.Split(Pattern(_CLIP_WORDS, True), "Removed", invert=True)
    word_ends = decoders.Replace(Pattern("</w>", False), " ")
    outer_spaces = decoders.Replace(Pattern(r"\A\s+|\s+\z", True), "")
    spec = Spec(
        models.BPE(vocab, merges, unk_token=_token(config, "unk"), end_of_word_suffix="</w>"),
        normalizer=normalizers.Sequence((normalizers.NFC(), one_space, normalizers.Lowercase())),
        pre_tokenizer=splitters.Sequence((words, splitters.ByteLevel(False, True))),
        decoder=decoders.Sequence((_BYTE_DECODER, word_ends, outer_spaces)),
    )
    return spec, partial(_roberta_ends, _token(config, "eos"), _token(config, "bos"), False, False)


def _bert(path: Path, config: Config) -> Pipeline:
    vocab = read_word_list(path, config.model_settings.get("vocab_size"))
    unknown = _token(config, "unk")
    if unknown not in vocab:
        raise SpecError("", f"has no line {unknown!r}, so it is no whole BERT vocabulary")
    lowercase = config.flag("do_lower_case")
    if lowercase is None:
        # A vocabulary that was learnt from lowercased text cannot hold words with capitals.
        lowercase = sum(t.isalpha() and t != t.lower() for t in vocab) * 100 <= len(vocab)
    chinese = config.flag("tokenize_chinese_chars") is not False
    spec = Spec(
        models.WordPiece(vocab, unknown),
        normalizer=normalizers.BertNormalizer(
            True, chinese, config.flag("strip_accents"), lowercase
        ),
        pre_tokenizer=splitters.BertPreTokenizer(),
        decoder=decoders.WordPiece("##", cleanup=True),
    )
    return spec, partial(_template, config, "cls A sep", "cls A sep | B sep")


def _llama(path: Path, config: Config) -> Pipeline:
    from isotok.loading.formats.sentencepiece import PieceFile

    file = PieceFile.read(path, "BPE")
    prefix = config.flag("add_prefix_space")
    prefix = file.adds_prefix if prefix is None else prefix
    spec = Spec(
        file.bpe(),
        added_tokens=file.added_tokens(user_pieces=True),
        pre_tokenizer=splitters.Metaspace(
            "▁", "never" if not prefix else "always" if config.flag("legacy") else "first", False
        ),
        decoder=decoders.Sequence(PIECE_DECODERS + (decoders.Strip(" ", 1, 0),) * prefix),
    )
    return spec, partial(_optional_ends, config)


def _gemma(path: Path, config: Config) -> Pipeline:
    spec, ends = _llama(path, config)
    spaces = normalizers.Replace(Pattern(" ", False), "▁")
    decoder = decoders.Sequence(PIECE_DECODERS)
    named = set(config.token_names.values())
    added = tuple(t.replace(special=True) if t.content in named else t for t in spec.added_tokens)
    return Spec(spec.model, added_tokens=added, normalizer=spaces, decoder=decoder), ends


def _unigram(
    path: Path, first: list[str], replaced: int, last: list[str], unknown: str, prefix: bool
) -> Spec:
    """`first` takes the place of the first `replaced` pieces, and `last` follows them all."""
    from isotok.loading.formats.sentencepiece import PieceFile

    file = PieceFile.read(path, "Unigram")
    vocab = [[text, 0.0] for text in first] + file.scored_pieces()[replaced:]
    vocab += [[text, 0.0] for text in last]
    unknown_id = first.index(unknown) if unknown in first else file.unknown_id
    metaspace = splitters.Metaspace("▁", "always" if prefix else "never")
    return Spec(
        models.Unigram(vocab, unknown_id),
        added_tokens=(*file.added_tokens(user_pieces=False), *map(special_token, last)),
        normalizer=normalizers.Precompiled(file.charsmap) if file.charsmap else None,
        pre_tokenizer=splitters.Sequence((splitters.WhitespaceSplit(), metaspace)),
        decoder=decoders.Metaspace("▁", metaspace.prepend_scheme),
    )


def _t5(path: Path, config: Config) -> Pipeline:
    count = config.settings.get("extra_ids", 100)
    if type(count) is not int or not 0 <= count <= _MAX_EXTRA_IDS:
        raise SpecError("extra_ids", f"the config must give a number from 0 to {_MAX_EXTRA_IDS}")
    sentinels = [f"<extra_id_{number}>" for number in reversed(range(count))]
    spec = _unigram(path, [], 0, sentinels, "", prefix=True)
    return spec, partial(_template, config, "A eos", "A eos B eos")


def _xlm_roberta(path: Path, config: Config) -> Pipeline:
    first = [_token(config, role) for role in ("bos", "pad", "eos", "unk")]
    prefix = config.flag("add_prefix_space") is not False
    spec = _unigram(path, first, 3, [_token(config, "mask")], first[3], prefix)
    return spec, partial(_template, config, "bos A eos", "bos A eos eos B eos")


_PIPELINES: dict[str, Callable[[Path, Config], Pipeline]] = {
    "gpt2": _gpt2,
    "roberta": _roberta,
    "clip": _clip,
    "bert": _bert,
    "llama": _llama,
    "gemma": _gemma,
    "t5": _t5,
    "xlm-roberta": _xlm_roberta,
}
