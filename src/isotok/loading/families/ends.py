"""The post-processor of a family, from the `ends` of its row.

"cls A sep | cls A sep B:1 sep:1" is a template for one text and for a pair. "roberta cls sep" is
RoBERTa's own processor, which also trims offsets. With no `ends`, the config's `add_bos_token` and
`add_eos_token` decide.
"""

from collections.abc import Callable

from isotok.loading.families.choices import Choices
from isotok.spec import Processor, processors

IdOf = Callable[[str], int]


def make_ends(choices: Choices, id_of: IdOf) -> Processor:
    layout = choices.family.ends or _optional_ends(choices)
    if choices.flag("legacy_behaviour"):  # NLLB's first release put the language last
        layout = "A eos src_lang | A B eos src_lang"
    kind, _, words = layout.partition(" ")
    if kind.startswith("roberta"):
        first, last = choices.tokens(words)
        trims = kind == "roberta" and choices.flag("trim_offsets", True)
        prefix = choices.flag("add_prefix_space")
        return processors.RobertaProcessing(
            (last, id_of(last)), (first, id_of(first)), trims, prefix
        )
    return _template(choices, layout, id_of)


def _optional_ends(choices: Choices) -> str:
    def wanted(role: str) -> str:
        given = choices.config.flag(f"add_{role}_token")
        is_added = choices.flag(f"add_{role}_token") if given is None else given
        return role if is_added and choices.config.named[f"{role}_token"] else ""

    single = [word for word in (wanted("bos"), "A", wanted("eos")) if word]
    second = [f"{'B' if word == 'A' else word}:1" for word in single]
    return " ".join([*single, "|", *single, *second])


def _template(choices: Choices, layout: str, id_of: IdOf) -> Processor:
    special = {}

    def pieces(entry: str) -> list[processors.Piece]:
        found = list(choices.numbered(entry))
        if entry[0] in "AB":
            return [processors.SequencePiece("A" if entry[0] == "A" else "B", found[0][1])]
        for token, _ in found:
            special[token] = processors.SpecialToken(token, (id_of(token),), (token,))
        return [processors.SpecialTokenPiece(token, type_id) for token, type_id in found]

    single, pair = (
        tuple(piece for entry in half.split() for piece in pieces(entry))
        for half in layout.split("|")
    )
    return processors.TemplateProcessing(single, pair, special)
