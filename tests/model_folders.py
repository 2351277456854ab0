"""Model folders for transformers: those of the zoo, and small ones made to order."""

import json
from pathlib import Path

import zoo

# The zoo's folders have no config.json, from which AutoTokenizer would learn these.
CLASSES = {
    "albert": "AlbertTokenizer",
    "bert-multilingual": "BertTokenizer",
    "bert-uncased": "BertTokenizer",
    "gpt2": "GPT2Tokenizer",
    "mistral-v1": "LlamaTokenizer",
    "nougat": "NougatTokenizer",
    "roberta": "RobertaTokenizer",
    "xlm-roberta": "XLMRobertaTokenizer",
    "xlnet": "XLNetTokenizer",
}


def zoo_folder(name, target, config=None, **sections):
    """Unpacks a tokenizer into `target`, with changes to its config and its tokenizer.json."""
    target.mkdir(parents=True, exist_ok=True)
    for path in zoo.shared_path(f"zoo/tokenizers/{name}").glob("*.json*"):
        file_name = path.name.removesuffix(".xz")
        (target / file_name).write_bytes(zoo.read(f"tokenizers/{name}/{file_name}"))
    changes = {"tokenizer_class": CLASSES[name]} if name in CLASSES else {}
    edit(target / "tokenizer_config.json", changes | (config or {}))
    if sections:
        edit(target / "tokenizer.json", sections)
    return target


def edit(path: Path, changes):
    content = json.loads(path.read_bytes()) if path.exists() else {}
    content.pop("auto_map", None)  # the zoo has no remote code
    path.write_text(json.dumps(content | changes), "utf-8")
