"""A GGUF file's tokens, with the kinds that llama.cpp gives them after its own corrections."""

from array import array

from isotok.decoding.llama_cpp import byte_level_spelling
from isotok.errors import SpecError
from isotok.loading.formats.gguf.arrays import read_tokens
from isotok.loading.formats.gguf.header import Header
from isotok.loading.formats.piece_list import (
    BYTE,
    CONTROL,
    NORMAL,
    UNKNOWN,
    UNUSED,
    USER_DEFINED,
    PieceList,
)
from isotok.loading.formats.sentencepiece import added_pieces
from isotok.native.alphabet import STAND_INS
from isotok.spec import AddedToken

KEYS = "tokenizer.ggml."
_ADDED = (UNKNOWN, CONTROL, USER_DEFINED)
# These are control tokens, whatever the file says.
_ENDINGS = """
    <|eot_id|> <|eot|> <|im_end|> <|end|> <|return|> <|call|> <|flush|> <|calls|> <end_of_turn>
    <|endoftext|> </s> <|eom_id|> <EOT> _<EOT> [EOT] [EOS] <|end_of_text|> <end_of_utterance> <eos>
    <turn|> <|tool_response> <｜end▁of▁sentence｜> [e~[ <|ifm|im_end|>
"""
_ENDINGS_BY_PRE = {"flint": "<|user|> <|observation|>"}
# So is one token of each row, unless the file has one of the row's keys.
_FILL_IN = {
    "fim_pre prefix": """<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE>
        <|code_prefix|> <|prefix|> <|plamo:fim_prefix|>""",
    "fim_suf suffix": """<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF>
        <|code_suffix|> <|suffix|> <|plamo:fim_suffix|>""",
    "fim_mid middle": """<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID>
        <|code_middle|> <|middle|> <|plamo:fim_middle|>""",
    "fim_pad": "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]",
    "fim_rep": "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>",
    "fim_sep": "<|file_sep|> <|plamo:file_separator|>",
}
_ALWAYS_SHOWN = "<|channel|> <|message|> <|start|> <|constrain|>"
# A file does not say which tokens strip spaces, so llama.cpp goes by the model's names.
_MASK_STRIPS = {
    f"{KEYS}pre": ("jina-v2-de", "jina-v2-es", "jina-v2-code", "mmbert"),
    "general.architecture": ("nomic-bert-moe", "jina-bert-v3"),
}
_PHI3_NEVER_STRIP = ("<unk>", "<s>", "<|endoftext|>")


def read_pieces(header: Header) -> PieceList:
    packed = header.strings(f"{KEYS}tokens")
    if not packed:
        raise SpecError(f"{KEYS}tokens", "the file lists no tokens")
    pieces = read_tokens(packed, f"{KEYS}tokens")
    if (scores := header.numbers(f"{KEYS}scores", "fi")) is not None:
        try:
            pieces.set_scores(scores if scores.format == "f" else array("f", scores))
        except ValueError as error:
            raise SpecError(f"{KEYS}scores", str(error)) from None
    if (kinds := header.numbers(f"{KEYS}token_type", "i")) is not None:
        if len(kinds) < len(pieces):
            raise SpecError(f"{KEYS}token_type", "there are fewer types than tokens")
        pieces.set_kinds(kinds)
    return pieces


def token_id(header: Header, pieces: PieceList, role: str) -> int | None:
    """llama.cpp passes over an id that no token has."""
    number = header.number(f"{KEYS}{role}_token_id")
    return number if number is not None and number < len(pieces) else None


def correct_kinds(pieces: PieceList, header: Header) -> None:
    def found(texts: str) -> list[int]:
        return [i for i in map(pieces.find, texts.split()) if i is not None]

    def set_kind(ids: list[int], kind: int) -> None:
        for i in ids:
            pieces.kinds[i] = kind

    for roles, texts in _FILL_IN.items():
        if all(token_id(header, pieces, role) is None for role in roles.split()):
            # Of several, llama.cpp takes whichever its hash table gives first.
            set_kind(sorted(found(texts), key=lambda i: pieces.kinds[i] != CONTROL)[:1], CONTROL)
    set_kind(found(f"{_ENDINGS} {_ENDINGS_BY_PRE.get(header.text(f'{KEYS}pre'), '')}"), CONTROL)
    set_kind(found(_ALWAYS_SHOWN), USER_DEFINED)
    if found("<|call|> <|calls|>") and found("<|return|> <|flush|>"):
        set_kind(found("<|end|>"), USER_DEFINED)
    if found("<|tool_response>") or pieces.find('<rfl:parameter name="') is not None:
        set_kind(found("</s>"), NORMAL)


def added_tokens(pieces: PieceList, header: Header) -> tuple[AddedToken, ...]:
    tokens, name = added_pieces(pieces, _ADDED), header.text("general.name").lower()
    if any(word in header.text(key) for key, words in _MASK_STRIPS.items() for word in words):
        mask = "<mask>"
    elif "phi-3" in name or "phi3" in name:
        return tuple(t.replace(rstrip=t.content not in _PHI3_NEVER_STRIP) for t in tokens)
    else:
        mask = "[MASK]" if "modern-bert" in name else ""
    return tuple(t.replace(lstrip=True) if t.content == mask else t for t in tokens)


def spellings(pieces: PieceList, byte_level: bool) -> tuple[tuple[str, str], ...]:
    """The bytes of the tokens that do not decode as a normal one would."""
    texts = {i: pieces.text(i) for i in pieces.ids_of_kind(*_ADDED)}
    raw = {i: text.encode() for i, text in texts.items() if not text.isascii()}
    raw |= dict.fromkeys(pieces.ids_of_kind(0, UNUSED), b"")
    for i in pieces.ids_of_kind(BYTE):
        try:
            raw[i] = bytes.fromhex(pieces.text(i)[3:5])
        except ValueError:
            raise SpecError(f"{KEYS}tokens[{i}]", "a byte token that is not <0xNN>") from None
    for i in pieces.ids_outside_alphabet() if byte_level else ():
        if pieces.kinds[i] == NORMAL:
            raw[i] = _with_notices(pieces.text(i))
    return tuple((pieces.text(i), byte_level_spelling(data)) for i, data in raw.items())


def _with_notices(token: str) -> bytes:
    """What llama.cpp writes for a token that has characters outside ByteLevel's alphabet."""
    bytes_by_char = {char: bytes([byte]) for byte, char in enumerate(STAND_INS)}
    return b"".join(
        bytes_by_char.get(char) or f"[UNK_BYTE_0x{char.encode().hex()}{token}]".encode()
        for char in token
    )
