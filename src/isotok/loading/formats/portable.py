"""The nearest pipeline that the reference can run, for one that uses isotok's own stages."""

from isotok.spec import (
    AddedToken,
    Decoder,
    Model,
    Normalizer,
    Pattern,
    PreTokenizer,
    Spec,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
)

PIECE_DECODERS: tuple[Decoder, ...] = (
    decoders.Replace(Pattern("▁", False), " "),
    decoders.ByteFallback(),
    decoders.Fuse(),
)


def portable_spec(spec: Spec) -> tuple[Spec, list[str]]:
    """The Spec, and each way in which it can behave differently."""
    twin = _Twin()
    splitter = twin.splitter(spec.pre_tokenizer)
    if isinstance(spec.model, models.SentencePieceWords):
        splitter = pre_tokenizers.Split(Pattern("▁", False), "MergedWithNext", invert=False)
    portable = spec.replace(
        model=twin.model(spec.model),
        normalizer=twin.normalizer(spec.normalizer),
        pre_tokenizer=splitter,
        added_tokens=(*spec.added_tokens, *twin.new_tokens),
        decoder=twin.decoder(spec.decoder),
    )
    return (portable if twin.notes else spec), twin.notes


class _Twin:
    """Each method gives a stage's nearest, and notes how that differs."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.new_tokens: list[AddedToken] = []

    def model(self, model: Model) -> Model:
        fields, note = vars(model), self.notes.append
        if isinstance(model, models.SentencePieceBareBPE):
            known = set(model.vocab) - set(model.bare_chars)
            fields = fields | {"merges": [pair for pair in model.merges if known.issuperset(pair)]}
            note("a character that is only in longer pieces no longer merges")
        if isinstance(model, models.SentencePieceBPE):
            note("merges of equal score get a fixed order; SentencePiece takes the leftmost")
            return models.BPE(**{name: fields[name] for name in models.BPE.__match_args__})
        if isinstance(model, models.SentencePieceWords):
            note("each unknown word is one unknown token, and never bytes")
            return models.WordLevel(fields["vocab"], model.unk_token)
        if isinstance(model, models.SentencePieceUnigram):
            note("scores are summed in 64 bits, not 32, which settles near-ties differently")
        if isinstance(model, models.SentencePieceUnigram | models.LlamaCppUnigram):
            note("the model finds the names of control, unknown and byte pieces in text")
            return models.Unigram(fields["vocab"], model.unk_id, model.byte_fallback)
        return model

    def normalizer(self, stage: Normalizer | None) -> Normalizer | None:
        match stage:
            case normalizers.Sequence():
                inner = tuple(filter(None, map(self.normalizer, stage.normalizers)))
                return normalizers.Sequence(inner) if inner or not stage.normalizers else None
            case normalizers.SentencePiece() | normalizers.SentencePieceRules():
                self.notes.append(
                    "the normalizer goes by grapheme clusters, not by the longest rule"
                )
                return normalizers.Sequence(tuple(_sentencepiece_steps(stage)))
            case normalizers.CharacterMap():
                self.notes.append("BERT's own normalizer stands in, and keeps all of each Hangul")
                images = {entry[0]: entry[2:] for entry in stage.ranges}
                return normalizers.BertNormalizer(True, False, "é" in images, "A" in images)
            case normalizers.LongestTokensFirst():
                self.notes.append(
                    "of added tokens that overlap, the leftmost counts, not the longest"
                )
                return None
        return stage

    def splitter(self, stage: PreTokenizer | None) -> PreTokenizer | None:
        if isinstance(stage, pre_tokenizers.Sequence):
            return pre_tokenizers.Sequence(
                (*filter(None, map(self.splitter, stage.pretokenizers)),)
            )
        if isinstance(stage, pre_tokenizers.UserPieces):
            self.new_tokens += [AddedToken(text, normalized=False) for text, _ in stage.pieces]
            self.notes.append(
                "user-defined pieces are added tokens, so a new text starts after each"
            )
            return None
        return stage

    def decoder(self, stage: Decoder | None) -> Decoder | None:
        steps: tuple[Decoder, ...]
        match stage:
            case decoders.Sequence():
                return decoders.Sequence(tuple(filter(None, map(self.decoder, stage.decoders))))
            case decoders.Denormalize():
                self.notes.append("decoding does not apply the denormalization rules")
                return None
            case decoders.SentencePiece():
                self.notes.append(
                    "decoding can differ in leading spaces and on bytes that are not UTF-8"
                )
                unknown = decoders.Replace(Pattern(stage.unk_piece, False), stage.unk_surface)
                steps = (unknown, *PIECE_DECODERS)
                trims = stage.add_dummy_prefix or stage.remove_extra_whitespaces
            case decoders.LlamaCpp():
                self.notes.append(
                    "decoding shows unused tokens, and keeps spaces before punctuation"
                )
                steps = (decoders.ByteLevel(False, False),) if stage.byte_level else PIECE_DECODERS
                trims = stage.strip_first_space
            case _:
                return stage
        return decoders.Sequence((*steps, *[decoders.Strip(" ", 1, 0)] * trims))


def _sentencepiece_steps(
    rules: normalizers.SentencePiece | normalizers.SentencePieceRules,
) -> list[Normalizer]:
    steps: list[Normalizer] = []
    if rules.precompiled_charsmap:
        steps.append(normalizers.Precompiled(rules.precompiled_charsmap))
    if isinstance(rules, normalizers.SentencePieceRules):
        if not rules.marks_words:
            return steps
        rules = normalizers.SentencePiece("", (), "first", remove_extra_whitespaces=True)
    if rules.remove_extra_whitespaces:
        steps.append(normalizers.Replace(Pattern(" {2,}", True), " "))
        steps.append(normalizers.Replace(Pattern(r"\A | \z", True), ""))
    if rules.dummy_space == "first":
        steps.append(normalizers.Prepend("▁"))
    if rules.dummy_space == "last":
        steps.append(normalizers.Replace(Pattern(r"(?!\A)\z", True), "▁"))
    return [*steps, normalizers.Replace(Pattern(" ", False), "▁")]
