"""That the patch checks what it relies on, and leaves nothing behind."""

import copy
import functools

import pytest
import tokenizers
from processes import run_python
from transformers import AutoTokenizer, TokenizersBackend, tokenization_utils_base

import isotok
from isotok.integrations import expectations, hooks
from isotok.integrations.calls import fast_methods

UNPATCHED_AGAIN = """
import sys, isotok, tokenizers, transformers
from tokenizers import decoders, normalizers, pre_tokenizers, processors
from transformers import AutoTokenizer, TokenizersBackend, tokenization_utils_base as base

def snapshot():
    modules = base, decoders, normalizers, pre_tokenizers, processors
    classes = [v for m in modules for v in vars(m).values() if isinstance(v, type)]
    return [dict(vars(each)) for each in (*modules, *classes, TokenizersBackend)]

AutoTokenizer.from_pretrained(sys.argv[1])
before = snapshot()
isotok.patch_transformers()
tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
tokenizer.backend_tokenizer.pre_tokenizer.add_prefix_space = True
assert snapshot() != before
isotok.unpatch_transformers()
tokenizer.backend_tokenizer.decoder
print(snapshot() == before)
"""


@pytest.fixture(autouse=True)
def _nothing_logged_yet():
    hooks.log_once.cache_clear()


def test_this_release_of_transformers_is_known():
    assert expectations.unknown_methods(TokenizersBackend) == {}
    assert fast_methods(TokenizersBackend).keys() <= expectations.RESTATED.keys()


@pytest.mark.parametrize(
    ("changed", "affected"),
    [
        ("_convert_encoding", "__call__, encode, tokenize"),
        ("_switch_to_input_mode", "__call__, encode, tokenize"),
    ],
)
def test_a_changed_method_is_not_skipped(monkeypatch, folder, logged, changed, affected):
    calls, stock = [], getattr(TokenizersBackend, changed, lambda self: None)

    @functools.wraps(stock)
    def of_a_new_release(*args, **kwargs):
        calls.append(changed)
        return stock(*args, **kwargs)

    monkeypatch.setattr(TokenizersBackend, changed, of_a_new_release, raising=False)
    for _ in range(2):
        isotok.patch_transformers()
    tokenizer = AutoTokenizer.from_pretrained(folder("gpt2"))
    assert isinstance(tokenizer.backend_tokenizer, isotok.Tokenizer)
    assert tokenizer("Hello world").input_ids == [15496, 995]
    assert calls == [changed]
    [line] = logged()
    assert f"{changed}. So {affected} run transformers' own code" in line


@pytest.mark.parametrize("cause", ["method", "bytecode"])
def test_an_unknown_way_of_loading_is_left_to_transformers(monkeypatch, folder, logged, cause):
    if cause == "method":
        monkeypatch.setitem(expectations.TESTED, "convert_to_native_format", "")
    else:
        monkeypatch.setattr(expectations, "bytecode_names_attributes", lambda: False)
    isotok.patch_transformers()
    for name, ids in ("smollm2", [81, 198, 198, 33]), ("modernbert", None):
        tokenizer = AutoTokenizer.from_pretrained(folder(name))
        assert isinstance(tokenizer.backend_tokenizer, isotok.Tokenizer)
        assert ids in (None, tokenizer.encode("a\n\n1"))
    [line] = logged()
    assert 'as with stages="class"' in line


def test_without_a_name_that_it_needs_the_patch_changes_nothing(monkeypatch, logged):
    monkeypatch.delattr(tokenization_utils_base, "EncodingFast")
    before = dict(vars(TokenizersBackend))
    isotok.patch_transformers()
    assert vars(TokenizersBackend) == before
    assert "has no EncodingFast" in logged()[0]


def test_unpatching_puts_everything_back(folder):
    assert run_python("-c", UNPATCHED_AGAIN, folder("gpt2")).strip() == "True"


def test_edits_in_place_still_count_after_unpatching(load, folder):
    class Lowering:
        def normalize(self, text):
            text.lowercase()

    tokenizer = load(folder("gpt2"))[1]
    backend = tokenizer.backend_tokenizer
    backend.normalizer = normalizer = tokenizers.normalizers.Sequence(
        [tokenizers.normalizers.NFC()]
    )
    stage = backend.pre_tokenizer
    isotok.unpatch_transformers()
    stage.add_prefix_space = True
    assert copy.deepcopy(tokenizer).tokenize("Hello") == tokenizer.tokenize("Hello") == ["ĠHello"]
    stage.add_prefix_space = False
    isotok.patch_transformers()
    assert tokenizer.encode("Hello") == [15496]
    isotok.unpatch_transformers()
    normalizer[0] = tokenizers.normalizers.Normalizer.custom(Lowering())
    assert backend.encode("Hello").tokens == ["hello"]
