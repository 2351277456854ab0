"""The nearest pipeline that the reference can run, for one that uses isotok's own stages."""

from isotok.spec import AddedToken, Pattern, Spec, decoders, models, normalizers, pre_tokenizers

PIECE_DECODERS: tuple[decoders.Decoder, ...] = (
    decoders.Replace(Pattern("▁", False), " "),
    decoders.ByteFallback(),
    decoders.Fuse(),
)


def portable_spec(spec: Spec) -> tuple[Spec, list[str]]:
    """The Spec, and each way in which it can behave differently."""
    notes = []
    model = spec.model
    if isinstance(model, models.SentencePieceBPE):
        fields = {name: getattr(model, name) for name in models.BPE.__match_args__}
        spec = spec.replace(model=models.BPE(**fields))
        notes.append("merges of equal score get a fixed order; SentencePiece takes the leftmost")
    if isinstance(model, models.SentencePieceUnigram):
        spec = spec.replace(model=models.Unigram(model.vocab, model.unk_id, model.byte_fallback))
        notes.append("scores are summed in 64 bits, not 32, which settles near-ties differently")
        notes.append("the model finds the names of control, unknown and byte pieces in text")
    if isinstance(spec.normalizer, normalizers.SentencePiece):
        spec = spec.replace(normalizer=_portable_normalizer(spec.normalizer))
        notes.append("the normalizer goes by grapheme clusters, not by the longest rule")
    if isinstance(spec.pre_tokenizer, pre_tokenizers.UserPieces):
        pieces = [AddedToken(text, normalized=False) for text, _ in spec.pre_tokenizer.pieces]
        spec = spec.replace(pre_tokenizer=None, added_tokens=(*spec.added_tokens, *pieces))
        notes.append("user-defined pieces are added tokens, so a new text starts after each")
    if isinstance(decoder := spec.decoder, decoders.SentencePiece):
        trims = decoder.add_dummy_prefix or decoder.remove_extra_whitespaces
        unknown = decoders.Replace(Pattern(decoder.unk_piece, False), decoder.unk_surface)
        steps: tuple[decoders.Decoder, ...]
        steps = (unknown, *PIECE_DECODERS, *[decoders.Strip(" ", 1, 0)] * trims)
        spec = spec.replace(decoder=decoders.Sequence(steps))
        notes.append("decoding can differ in leading spaces and on bytes that are not UTF-8")
    return spec, notes


def _portable_normalizer(rules: normalizers.SentencePiece) -> normalizers.Normalizer:
    steps: list[normalizers.Normalizer] = []
    if rules.precompiled_charsmap:
        steps.append(normalizers.Precompiled(rules.precompiled_charsmap))
    if rules.remove_extra_whitespaces:
        steps.append(normalizers.Replace(Pattern(" {2,}", True), " "))
        steps.append(normalizers.Replace(Pattern(r"\A | \z", True), ""))
    if rules.dummy_space == "first":
        steps.append(normalizers.Prepend("▁"))
    if rules.dummy_space == "last":
        steps.append(normalizers.Replace(Pattern(r"(?!\A)\z", True), "▁"))
    return normalizers.Sequence((*steps, normalizers.Replace(Pattern(" ", False), "▁")))
