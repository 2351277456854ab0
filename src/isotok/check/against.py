"""Where a converted model, such as a GGUF file, tokenizes differently from its base model."""

from collections.abc import Iterator, Sequence
from typing import Any

from isotok.check.describe import describe_pipeline
from isotok.check.findings import Finding
from isotok.check.probes import built_in_probes, differences
from isotok.check.report import IDS_DIFFER
from isotok.loading.model_tokenizer import ModelTokenizer

_SHOWN_IDS = 3


def with_comparison(
    report: dict[str, Any], model: ModelTokenizer, base: ModelTokenizer, texts: Sequence[str]
) -> dict[str, Any]:
    """The report of `model`, with what differs in `base`. Typed special tokens count in both."""
    model.encode_special_tokens = base.encode_special_tokens = False
    probes = [*built_in_probes(_telling_tokens(model, base)), *texts]
    count, found = differences(
        lambda text: model.encode(text, add_special_tokens=False).ids,
        lambda text: base.encode(text, add_special_tokens=False).ids,
        probes,
    )
    findings = []
    summary = f"{base.name_or_path} gives the same ids on all {len(probes):,} texts"
    if count:
        summary = f"{base.name_or_path} gives other ids on {count:,} of {len(probes):,} texts"
        stages = describe_pipeline(base.to_spec())
        remarks = [f"its {name} is {stages[name]}" for name in ("normalizer", "pre_tokenizer")]
        examples = [_example(*difference) for difference in found]
        findings.append(Finding(IDS_DIFFER, "; ".join([summary, *remarks]), examples))
    findings += _other_differences(model, base)
    return report | {
        "findings": report["findings"] + [finding._asdict() for finding in findings],
        "compared": report["compared"] | {"base": summary},
        "ids_differ": report["ids_differ"] or any(each.kind == IDS_DIFFER for each in findings),
    }


def _example(text: str, ours: list[int], theirs: list[int]) -> dict[str, Any]:
    return {"text": text, "ids": ours, "their_ids": theirs}


def _telling_tokens(model: ModelTokenizer, base: ModelTokenizer) -> list[str]:
    """The added tokens of both. Only the first are tried, so those that differ come first."""
    ours, theirs = (
        {(t.content, i, t.lstrip, t.rstrip) for i, t in each.get_added_tokens_decoder().items()}
        for each in (model, base)
    )
    ours = {row for row in ours if row[1] < base.get_vocab_size()}  # the rest only pad the model
    ordered = sorted(ours | theirs, key=lambda row: (row in ours and row in theirs, row[1], row))
    return list(dict.fromkeys(row[0] for row in ordered))


def _other_differences(model: ModelTokenizer, base: ModelTokenizer) -> Iterator[Finding]:
    name = base.name_or_path
    ours, theirs = model.encode("").ids, base.encode("").ids
    if ours != theirs:
        message = f"{name} adds other tokens around a text"
        yield Finding(IDS_DIFFER, message, [_example("", ours, theirs)])

    # A conversion pads the vocabulary, and may respell tokens, so their bytes are compared.
    pairs = enumerate(zip(model.vocab_bytes(), base.vocab_bytes(), strict=False))
    changed = [i for i, (a, b) in pairs if a and b and a.strip(b" ") != b.strip(b" ")]
    changed += range(model.get_vocab_size(), base.get_vocab_size())
    if changed:
        shown = ", ".join(
            f"{i} is {model.id_to_token(i)!r}, but there {base.id_to_token(i)!r}"
            for i in changed[:_SHOWN_IDS]
        )
        yield Finding("tokens-differ", f"{len(changed):,} ids differ from {name}: {shown}", [])

    for role, text in base.special_tokens_map.items():
        if (own := model.special_tokens_map.get(role, text)) != text:
            yield Finding("names-differ", f"{role} is {own!r}, but {text!r} in {name}", [])
    for key, source in base.chat_templates.items():
        if model.chat_templates.get(key, "").strip() != source.strip():
            how = "has another text" if key in model.chat_templates else "is missing"
            yield Finding("template-differs", f"the {key} chat template of {name} {how} here", [])
