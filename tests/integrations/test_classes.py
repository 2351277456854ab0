"""Every tokenizer class of transformers, loaded from a folder that it saved itself."""

import copy
import importlib
import inspect
import pickle
from pathlib import Path

import pytest
import transformers
from tokenizers.pre_tokenizers import ByteLevel

import isotok

TEXT = "Hello  wörld, 12\n"
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "[UNK]", "[CLS]", "[SEP]", "<|endoftext|>"]
LETTERS = sorted({*ByteLevel.alphabet(), "▁", "ll", "He"})
TABLES = {
    "BPE": {
        "vocab": {token: i for i, token in enumerate(SPECIAL + LETTERS)},
        "merges": [("l", "l"), ("H", "e")],
    },
    "WordPiece": {
        "vocab": {t: i for i, t in enumerate(SPECIAL + LETTERS + [f"##{t}" for t in LETTERS])}
    },
    "Unigram": {"vocab": [(t, 0.0) for t in SPECIAL] + [(t, -2.0) for t in LETTERS]},
}
NEEDED = {"MarkupLMTokenizer": {"tags_dict": {"a": 0}}}


def module_names():
    files = Path(transformers.__file__).parent.glob("models/*/tokenization_*.py")
    return sorted(
        f"{file.parent.name}.{file.stem}"
        for file in files
        if "(TokenizersBackend):" in (text := file.read_text("utf-8")) and "    model = " in text
    )


def observe(tokenizer):
    backend = tokenizer.backend_tokenizer
    ids = backend.encode(TEXT, TEXT).ids
    takes_plain_text = not {"boxes", "xpaths"} & set(inspect.signature(tokenizer).parameters)
    return {
        "ids": ids,
        "text": tokenizer.decode(ids),
        "call": takes_plain_text and dict(tokenizer(TEXT, return_token_type_ids=True)),
        "target": hasattr(tokenizer, "tgt_lang") and dict(tokenizer(TEXT, text_target=TEXT)),
        "vocab": tokenizer.get_vocab(),
        "added": tokenizer.added_tokens_decoder,
        "attributes": sorted(vars(tokenizer)),
        "json": backend.to_str(),
    }


@pytest.mark.parametrize("name", module_names())
def test_a_saved_tokenizer_loads_as_it_does_without_the_patch(name, logged, tmp_path):
    module = importlib.import_module(f"transformers.models.{name}")
    kind = getattr(module, module.__all__[0])
    arguments = copy.deepcopy(TABLES[kind.model.__name__]) | NEEDED.get(kind.__name__, {})
    if "tgt_lang" in inspect.signature(kind).parameters:
        arguments |= {"src_lang": "en_XX", "tgt_lang": "ro_RO"}
    try:
        kind(**arguments).save_pretrained(tmp_path)
    except ImportError as error:
        pytest.skip(str(error))
    kind.from_pretrained(tmp_path).save_pretrained(tmp_path)  # RemBERT's settles only now
    stock = kind.from_pretrained(tmp_path)
    expected = observe(stock), observe(pickle.loads(pickle.dumps(stock)))
    isotok.patch_transformers()
    patched = kind.from_pretrained(tmp_path)
    assert isinstance(patched.backend_tokenizer, isotok.Tokenizer)
    assert observe(patched) == expected[0]
    assert observe(pickle.loads(pickle.dumps(patched))) == expected[1]
    assert logged() == []
