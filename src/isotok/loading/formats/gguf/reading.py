"""From a GGUF file to its tokenizer, named tokens and chat templates."""

from collections.abc import Callable

from isotok.errors import SpecError
from isotok.loading.formats.contents import Contents
from isotok.loading.formats.gguf.header import Header
from isotok.loading.formats.gguf.pipelines import KINDS
from isotok.loading.formats.gguf.tokens import (
    KEYS,
    added_tokens,
    correct_kinds,
    read_pieces,
    spellings,
    token_id,
)
from isotok.spec import Processor, Spec, decoders, normalizers, pre_tokenizers, processors

# A role as GGUF spells it, and as transformers does.
_ROLES = {"unknown": "unk", "seperator": "sep", "padding": "pad"} | {
    role: role for role in ("bos", "eos", "cls", "mask", "eot", "eom")
}
_TEMPLATE = "tokenizer.chat_template"
_FALLBACK_END = 11
"""What llama.cpp adds for the kind `gpt2` if the file names no BOS or EOS."""


def read_gguf(read: Callable[[int], bytes]) -> Contents:
    """`read(size)` gives the file's next bytes. It is asked for little more than the header."""
    header = Header(read)
    kind_name = header.text(f"{KEYS}model")
    if kind_name not in KINDS:
        raise _no_tokenizer(header, kind_name)
    kind = KINDS[kind_name]
    pieces = read_pieces(header)
    ids = {role: i for role, i in kind.default_ids.items() if i < len(pieces)}
    ids |= {role: i for role in _ROLES if (i := token_id(header, pieces, role)) is not None}
    if kind_name == "bert" and "bos" in ids:
        ids.setdefault("cls", ids["bos"])
    pipeline = kind.pipeline(header, pieces, ids.get("unknown"))
    options = pipeline.options
    correct_kinds(pieces, header)  # llama.cpp too has built its model by now

    def end(role: str) -> processors.SpecialToken:
        has_fallback = kind_name == "gpt2" and role != "seperator" and len(pieces) > _FALLBACK_END
        if role not in ids and not has_fallback:
            raise SpecError(f"{KEYS}{role}_token_id", "the token is to be added, but has no id")
        text = pieces.text(ids.get(role, _FALLBACK_END))
        return processors.SpecialToken(text, (ids.get(role, _FALLBACK_END),), (text,))

    byte_level = "m" not in options
    strips = header.flag(f"{KEYS}add_space_prefix", "s" in options)
    strips |= "f" in options
    cleans = header.flag(f"{KEYS}clean_spaces", "c" in options)
    spec = Spec(
        pipeline.model,
        added_tokens=added_tokens(pieces, header),
        normalizer=normalizers.Sequence((normalizers.LongestTokensFirst(), *pipeline.normalizers)),
        pre_tokenizer=pre_tokenizers.Sequence(tuple(pipeline.splitters)),
        post_processor=_processor(header, options, end),
        decoder=decoders.LlamaCpp(byte_level, spellings(pieces, byte_level), strips, cleans),
    )
    return Contents(
        "GGUF",
        spec,
        {f"{_ROLES[role]}_token": pieces.text(i) for role, i in ids.items()},
        chat_templates={
            key.removeprefix(_TEMPLATE)[1:] or "default": header.text(key)
            for key in header.keys()  # noqa: SIM118
            if key == _TEMPLATE or key.startswith(f"{_TEMPLATE}.")
        },
        max_length=header.number(f"{header.text('general.architecture')}.context_length") or None,
    )


def _no_tokenizer(header: Header, kind_name: str) -> SpecError:
    if kind_name:
        cause = f"isotok does not run the kind {kind_name!r:.60}, only {', '.join(KINDS)}"
        return SpecError(f"{KEYS}model", cause)
    if part := header.number("split.no"):
        cause = f"this is part {part + 1} of a split model: its tokenizer is in the part -00001-of-"
        return SpecError("", cause)
    return SpecError("", "this GGUF file holds no tokenizer, as an adapter or a projector does not")


def _processor(
    header: Header, options: str, token_of: Callable[[str], processors.SpecialToken]
) -> Processor | None:
    """A pair is laid out as llama.cpp's server lays out a query and a document."""
    first = ["bos"] * ("B" in options or header.flag(f"{KEYS}add_bos_token", "b" in options))
    last = ["eos"] * header.flag(f"{KEYS}add_eos_token", "E" in options)
    middle = last
    if "S" in options:
        first, middle, last = ["bos"], ["seperator"], ["seperator"]
    elif header.flag(f"{KEYS}add_sep_token", "p" in options):
        middle = last + ["seperator"] * (header.number(f"{KEYS}seperator_token_id") is not None)
    tokens = {role: token_of(role) for role in (*first, *middle, *last)}
    if not tokens:
        return None

    def pieces(names: list[str], type_id: int = 0) -> tuple[processors.Piece, ...]:
        return tuple(
            processors.SpecialTokenPiece(tokens[name].id, type_id)
            if name in tokens
            else processors.SequencePiece("A" if name == "A" else "B", type_id)
            for name in names
        )

    return processors.TemplateProcessing(
        pieces([*first, "A", *last]),
        pieces([*first, "A", *middle]) + pieces(["B", *last], type_id=1),
        {token.id: token for token in tokens.values()},
    )
