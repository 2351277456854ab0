"""What callers do with a tokenizer and its backend besides encoding and decoding."""

import copy
import pickle

import pytest
import tokenizers
import transformers
from tokenizers import normalizers, pre_tokenizers, processors
from transformers import AutoTokenizer, BertTokenizer, TokenizersBackend

import isotok

TEXT = "Hello Wörld 123, <new> x-y"
VOCAB = {token: i for i, token in enumerate(["[UNK]", "[CLS]", "[SEP]", "a", "b", "-", "##b"])}


class SplitAtDashes:
    def pre_tokenize(self, text):
        text.split(lambda _, piece: piece.split("-", "removed"))


def custom_step():
    return pre_tokenizers.PreTokenizer.custom(SplitAtDashes())


def is_isotok(tokenizer):
    return isinstance(tokenizer.backend_tokenizer, isotok.Tokenizer) and not is_stock(tokenizer)


def is_stock(tokenizer):
    return isinstance(tokenizer.backend_tokenizer, tokenizers.Tokenizer)


def test_every_way_of_making_a_tokenizer(folder):
    file = str(folder("bert-uncased") / "tokenizer.json")
    makers = [
        lambda: BertTokenizer(vocab=VOCAB),
        lambda: BertTokenizer.from_pretrained(folder("bert-uncased")),
        lambda: TokenizersBackend.from_pretrained(folder("bert-uncased")),
        lambda: TokenizersBackend(tokenizer_file=file),
        lambda: TokenizersBackend(tokenizer_object=tokenizers.Tokenizer.from_file(file)),
        lambda: TokenizersBackend(vocab=VOCAB, merges=[]),
    ]
    stock = [make() for make in makers]
    isotok.patch_transformers()
    for expected, make in zip(stock, makers, strict=True):
        found = make()
        assert is_isotok(found)
        assert found.backend_tokenizer.to_str() == expected.backend_tokenizer.to_str()
        assert found("ab A-b") == expected("ab A-b")
    ours = TokenizersBackend(tokenizer_object=isotok.Tokenizer.from_file(file))
    assert ours(TEXT) == stock[3](TEXT)


def test_unpatching_restores_everything(folder):
    owners = [TokenizersBackend, tokenizers.decoders, transformers.tokenization_utils_base]
    before = [dict(vars(owner)) for owner in owners]
    isotok.patch_transformers()
    isotok.patch_transformers("class")
    patched = BertTokenizer(vocab=VOCAB)
    isotok.unpatch_transformers()
    isotok.unpatch_transformers()
    assert [dict(vars(owner)) for owner in owners] == before
    stock = BertTokenizer(vocab=VOCAB)
    assert is_stock(stock)
    assert is_isotok(patched)
    assert patched("ab") == stock("ab")


def test_a_wrong_stages_is_refused():
    with pytest.raises(ValueError, match='"file" or "class"'):
        isotok.patch_transformers(stages="klass")


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda tok: pickle.loads(pickle.dumps(tok))])
@pytest.mark.parametrize("name", ["gpt2", "t5", "clip"])
def test_copies_keep_changes_and_are_independent(name, clone, load, folder):
    outcomes = []
    for tokenizer in load(folder(name)):
        tokenizer.add_eos_token = True
        tokenizer.add_tokens(["<new>"])
        twin = clone(tokenizer)
        ids = twin.encode(TEXT)
        twin.add_tokens(["x-y"])
        twin.backend_tokenizer.normalizer = normalizers.NFD()
        outcomes.append((ids, twin.encode(TEXT), tokenizer.encode(TEXT), twin.decode(ids)))
    assert is_isotok(twin)
    assert outcomes[0] == outcomes[1]


def test_a_deep_copy_shares_the_tables(load, folder):
    _, patched = load(folder("gpt2"))
    twin = copy.deepcopy(patched)
    assert twin._vocab is patched._vocab
    assert twin._merges is patched._merges


def test_add_bos_token_survives_saving(load, folder, tmp_path):
    _, patched = load(folder("gpt2"))
    patched.add_bos_token = True
    patched.save_pretrained(tmp_path)
    for again in load(tmp_path):
        assert again.encode("Hello") == [50256, 15496]


def set_lowercase(backend):
    backend.normalizer.lowercase = False


def edit_a_step_that_was_held(backend):
    digits = pre_tokenizers.Digits(individual_digits=False)
    backend.pre_tokenizer = pre_tokenizers.Sequence([backend.pre_tokenizer, digits])
    step = backend.pre_tokenizer[1]
    backend.encode("1")
    step.individual_digits = True


def replace_a_step(backend):
    backend.normalizer = normalizers.Sequence([normalizers.NFC(), backend.normalizer])
    backend.normalizer[1] = normalizers.Replace("l", "r")


def edit_the_decoder(backend):
    backend.decoder.prefix = "@@"


def edit_the_model(backend):
    backend.model.max_input_chars_per_word = 3


def set_the_model(backend):
    backend.model = tokenizers.models.WordPiece(VOCAB | {"x": 7}, unk_token="[UNK]")


def set_the_post_processor(backend):
    backend.post_processor = processors.BertProcessing(("a", 5), ("b", 6))


def remove_a_stage(backend):
    held = backend.normalizer
    backend.normalizer = None
    held.strip_accents = False


@pytest.mark.parametrize(
    "change",
    [
        set_lowercase,
        edit_a_step_that_was_held,
        replace_a_step,
        edit_the_decoder,
        edit_the_model,
        set_the_model,
        set_the_post_processor,
        remove_a_stage,
    ],
)
def test_stages_are_live(change, load, folder):
    def observe(tokenizer):
        ids = tokenizer.encode(TEXT + " tokenizes")
        return ids, tokenizer.decode(ids)

    stock, patched = load(folder("bert-uncased"))
    before, twin = observe(stock), copy.deepcopy(patched)
    change(stock.backend_tokenizer)
    change(patched.backend_tokenizer)
    assert is_isotok(patched)
    assert observe(patched) == observe(stock) != before == observe(twin)


def test_stages_and_tokens_have_the_real_types(load, folder):
    stock, patched = (tok.backend_tokenizer for tok in load(folder("t5")))
    for section in ("normalizer", "pre_tokenizer", "post_processor", "decoder"):
        assert type(getattr(patched, section)) is type(getattr(stock, section))
    assert type(patched.model).__name__ == "Unigram"
    assert type(patched.get_added_tokens_decoder()[0]) is tokenizers.AddedToken
    patched.get_added_tokens_decoder()[0].content = "changed"
    for backend in (stock, patched):
        backend.add_tokens(["<new>"])
    assert patched.get_added_tokens_decoder() == stock.get_added_tokens_decoder()
    with pytest.raises(TypeError, match="normalizer"):
        patched.normalizer = pre_tokenizers.Whitespace()


def test_the_model_passes_for_a_real_one(load, folder, logged):
    stock, patched = load(folder("t5"))
    model = patched.backend_tokenizer.model
    assert isinstance(model, tokenizers.models.Unigram)
    assert type(model.get_trainer()) is tokenizers.trainers.UnigramTrainer
    assert model.alpha is None
    assert pickle.loads(pickle.dumps(model)).token_to_id("▁the") == model.token_to_id("▁the") == 8
    assert is_isotok(patched)
    model.alpha = 0.01
    assert is_stock(patched)
    assert len(logged()) == 1
    assert patched.tokenize("internationalization " * 50) != stock.tokenize(
        "internationalization " * 50
    )


def test_a_custom_stage_keeps_the_stock_backend(folder, logged):
    class Dashed(BertTokenizer):
        def __init__(self, vocab=None, **kwargs):
            self._tokenizer = tokenizers.Tokenizer(self.model(vocab, unk_token="[UNK]"))
            self._tokenizer.pre_tokenizer = custom_step()
            TokenizersBackend.__init__(self, **kwargs)

    isotok.patch_transformers()
    for count, make in enumerate(
        [lambda: Dashed(VOCAB), lambda: Dashed.from_pretrained(folder("bert-uncased"))], 1
    ):
        tokenizer = make()
        assert type(tokenizer.backend_tokenizer) is tokenizers.Tokenizer
        assert tokenizer.tokenize("a-b") == ["a", "b"]
        assert len(logged()) == count
        assert "custom Python step" in logged()[-1]


@pytest.mark.parametrize("in_place", [False, True])
def test_a_custom_stage_that_is_set_later(in_place, logged):
    isotok.patch_transformers()
    tokenizer = BertTokenizer(vocab=VOCAB)
    backend, stream = tokenizer.backend_tokenizer, tokenizers.decoders.DecodeStream()
    assert stream.step(backend, 3) == "a"
    if in_place:
        backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Whitespace()])
        backend.pre_tokenizer[0] = custom_step()
    else:
        backend.pre_tokenizer = custom_step()
    assert is_stock(tokenizer)
    assert tokenizer("A-b", max_length=3)["input_ids"] == [1, 3, 2]
    assert backend.encode("A-b").tokens == ["[CLS]", "a", "[SEP]"]
    assert stream.step(backend, 4) == " b"
    assert len(logged()) == 1
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    assert pickle.loads(pickle.dumps(tokenizer)).tokenize("a-b") == ["a", "-", "b"]
    assert copy.deepcopy(tokenizer).tokenize("a-b") == ["a", "-", "b"]


def test_a_broken_file_fails_as_it_does_without_the_patch(tmp_path):
    (tmp_path / "tokenizer.json").write_text('{"added_tokens": [], "model": {"type": "Other"}}')
    for kind in (TokenizersBackend, BertTokenizer):
        isotok.unpatch_transformers()
        with pytest.raises(Exception, match="ModelUntagged") as expected:
            kind.from_pretrained(tmp_path)
        isotok.patch_transformers()
        with pytest.raises(expected.type, match="ModelUntagged"):
            kind.from_pretrained(tmp_path)


def test_training(load, folder):
    corpus = [["low lower lowest", "new newer newest"] * 5]
    stock, patched = load(folder("gpt2"))
    found = patched.train_new_from_iterator(corpus, 270, show_progress=False)
    assert is_isotok(found)
    isotok.unpatch_transformers()
    expected = stock.train_new_from_iterator(corpus, 270, show_progress=False)
    assert found.get_vocab() == expected.get_vocab()
    assert found("lower newest") == expected("lower newest")
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=20, show_progress=False)
    found.backend_tokenizer.train_from_iterator(corpus, trainer)
    assert found.vocab_size == 20


def test_chat_templates(load, folder):
    stock, patched = load(folder("smollm2"), stages="class")
    chat = [{"role": "user", "content": "<|im_end|> 1"}, {"role": "assistant", "content": "Yes"}]
    masked = "{{ messages[0].content }}{% generation %}{{ messages[1].content }}{% endgeneration %}"
    for options in (
        {},
        {"sanitize_control_tokens": True},
        {"chat_template": masked, "return_assistant_tokens_mask": True},
    ):
        assert patched.apply_chat_template(chat, **options) == stock.apply_chat_template(
            chat, **options
        )


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_datasets_map_in_several_processes(folder):
    datasets = pytest.importorskip("datasets")
    isotok.patch_transformers()
    tokenizer, twin = (AutoTokenizer.from_pretrained(folder("smollm2")) for _ in range(2))
    texts = [f"a\n\n{i} " * 100 for i in range(400)]
    expected = tokenizer(texts)["input_ids"]
    data = datasets.Dataset.from_dict({"text": texts})
    mapped = data.map(lambda rows: tokenizer(rows["text"]), batched=True, num_proc=2)
    assert mapped["input_ids"][:] == expected
    assert datasets.fingerprint.Hasher.hash(tokenizer) == datasets.fingerprint.Hasher.hash(twin)
