"""The model families whose pipelines `pipelines.py` knows, and their names in configs."""

from typing import NamedTuple


class Family(NamedTuple):
    file: str
    """vocab.json, vocab.txt or .model."""
    classes: tuple[str, ...]
    """transformers' class names, without `Tokenizer` and `Fast`."""
    model_types: tuple[str, ...]
    tokens: dict[str, str]


def _names(**tokens: str) -> dict[str, str]:
    return {f"{role}_token": text for role, text in tokens.items()}


_END = "<|endoftext|>"
_FAIRSEQ = _names(
    bos="<s>", eos="</s>", unk="<unk>", sep="</s>", pad="<pad>", cls="<s>", mask="<mask>"
)

FAMILIES = {
    "gpt2": Family("vocab.json", ("GPT2",), ("gpt2",), _names(bos=_END, eos=_END, unk=_END)),
    "roberta": Family("vocab.json", ("Roberta",), ("roberta",), _FAIRSEQ),
    "clip": Family(
        "vocab.json",
        ("CLIP",),
        ("clip",),
        _names(bos="<|startoftext|>", eos=_END, unk=_END, pad=_END),
    ),
    "bert": Family(
        "vocab.txt",
        ("Bert", "DistilBert"),
        ("bert", "distilbert"),
        _names(unk="[UNK]", sep="[SEP]", pad="[PAD]", cls="[CLS]", mask="[MASK]"),
    ),
    "llama": Family(".model", ("Llama",), ("llama",), _names(bos="<s>", eos="</s>", unk="<unk>")),
    "gemma": Family(
        ".model",
        ("Gemma",),
        ("gemma", "gemma2", "gemma3", "gemma3_text"),
        _names(bos="<bos>", eos="<eos>", unk="<unk>", pad="<pad>", mask="<mask>"),
    ),
    "t5": Family(".model", ("T5",), ("t5",), _names(eos="</s>", unk="<unk>", pad="<pad>")),
    "xlm-roberta": Family(".model", ("XLMRoberta",), ("xlm-roberta",), _FAIRSEQ),
}


def family_of(class_name: str | None, model_type: str | None) -> str | None:
    """The class decides. The model's type counts only where no class is named."""
    stem = class_name and class_name.removesuffix("Fast").removesuffix("Tokenizer")
    for name, family in FAMILIES.items():
        if stem in family.classes if stem else model_type in family.model_types:
            return name
    return None
