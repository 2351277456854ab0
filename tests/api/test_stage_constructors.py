"""The classes of `isotok.normalizers` and its sister modules, beside the reference's."""

import copy
import inspect
import json
import pickle

import pytest
import tokenizers
from generate.cases import attempt

import isotok

MODULES = {
    "normalizers": "normalizer",
    "pre_tokenizers": "pre_tokenizer",
    "processors": "post_processor",
    "decoders": "decoder",
    "models": "model",
}
VOCAB = {"a": 0, "b": 1, "ab": 2, "?": 3}
CALLS = {
    "normalizers": """
        BertNormalizer(); BertNormalizer(False, False, True, False); BertNormalizer(lowercase=False)
        ByteLevel(); Lowercase(); NFC(); NFD(); NFKC(); NFKD(); Nmt(); StripAccents()
        Prepend(); Prepend("x"); Prepend(prepend=""); Strip(); Strip(False); Strip(right=False)
        Replace(".", "x"); Replace(pattern=Regex("a+"), content=""); Precompiled(CHARSMAP)
        Sequence([]); Sequence([NFC()]); Sequence([Sequence([NFC(), Strip()]), Lowercase()])
        Replace(1, "x"); Replace(Regex("("), ""); Replace("a"); Strip(1); NFC(1); Strip(up=True)
        Sequence([1]); Precompiled(b"x"); Prepend(5)
    """,
    "pre_tokenizers": """
        BertPreTokenizer(); UnicodeScripts(); Whitespace(); WhitespaceSplit()
        ByteLevel(); ByteLevel(False, False); ByteLevel(use_regex=False); CharDelimiterSplit("a")
        Digits(); Digits(True); FixedLength(); FixedLength(length=2); Metaspace()
        Metaspace("_", "first", False); Punctuation(); Punctuation("merged_with_previous")
        Split(" ", "removed"); Split(Regex("[ab]"), behavior="contiguous", invert=True)
        Sequence([Digits(), Sequence([Whitespace(), Metaspace()])]); Sequence([])
        CharDelimiterSplit(""); Metaspace("ab"); Metaspace(prepend_scheme="x")
        Split("a", "Removed"); FixedLength(-1); Split("a"); Metaspace(add_prefix_space=True)
    """,
    "processors": """
        BertProcessing(("s", 1), ("c", 0)); BertProcessing(sep=("s", 1), cls_token=("c", 0))
        RobertaProcessing(("s", 1), ("c", 0)); RobertaProcessing(("s", 1), ("c", 0), False, False)
        ByteLevel(); ByteLevel(trim_offsets=False); ByteLevel(None, None, False)
        TemplateProcessing(); TemplateProcessing("c $0 s", "c $A:2 $b $1", [("c", 1), (0, "s")])
        TemplateProcessing(["x y:1", "$"], special_tokens=[dict(id="x y", ids=[1], tokens=["t"])])
        Sequence([ByteLevel(), Sequence([TemplateProcessing(), ByteLevel()])]); Sequence([])
        TemplateProcessing("c $A"); TemplateProcessing(pair="$A"); TemplateProcessing("$C")
        TemplateProcessing(special_tokens=[dict(id="x", ids=[1], tokens=[])])
        BertProcessing("s", "c"); TemplateProcessing(special_tokens=[("a", "b")])
        TemplateProcessing(5)
    """,
    "decoders": """
        BPEDecoder(); BPEDecoder("b"); ByteFallback(); ByteLevel(); CTC(); CTC("a", "b", False)
        Fuse(); Metaspace(); Metaspace("a", "never"); Replace("a", "x"); Replace(Regex("a"), "x")
        Strip(); Strip("a", 1, 0); Strip(content="a", left=1); Strip(right=1); WordPiece()
        WordPiece("a", cleanup=False); Sequence([Fuse(), Sequence([Strip()])]); Strip("ab"); Fuse(1)
        ByteLevel(add_prefix_space=False, use_regex=False)
    """,
    "models": """
        BPE(); BPE(VOCAB, [("a", "b")]); BPE(unk_token="?", dropout=0.25, cache_capacity=5)
        BPE(VOCAB, [], fuse_unk=True, byte_fallback=True, ignore_merges=True, dropout=None)
        BPE(continuing_subword_prefix="#", end_of_word_suffix="$"); WordLevel()
        WordLevel(VOCAB, "?"); Unigram(byte_fallback=True)
        WordPiece(); WordPiece(VOCAB, unk_token="?", max_input_chars_per_word=3); Unigram()
        Unigram([("a", -0.5), ("?", 0)], 1, True); Unigram([("a", -1.0)])
        BPE(VOCAB); BPE(VOCAB, [("a", "x")]); BPE(dropout=2); BPE(VOCAB, "merges.txt")
        Unigram([("a", 0.0)], 1); Unigram(unk_id=0); WordLevel({"a": -1}); WordPiece(["a"])
    """,
}
# A trie of one empty block, and no replacements.
CHARSMAP = (1024).to_bytes(4, "little") + bytes(1024)


def build(library, module, call):
    names = vars(getattr(library, module)) | {"VOCAB": VOCAB, "CHARSMAP": CHARSMAP}
    return eval(call, names | {"Regex": library.Regex})


def state(stage):
    return json.loads(stage.__getstate__())


@pytest.mark.filterwarnings("ignore:Ignored unknown options")
@pytest.mark.parametrize("module", MODULES)
def test_constructors_build_and_refuse_the_same(module):
    for call in CALLS[module].strip().replace("\n", ";").split(";"):
        theirs = attempt(build, tokenizers, module, call)
        if theirs is None:
            with pytest.raises((TypeError, ValueError)):
                print(call, build(isotok, module, call))
            continue
        ours = build(isotok, module, call)
        assert state(ours) == state(theirs), call
        for same in pickle.loads(pickle.dumps(ours)), copy.deepcopy(ours):
            assert (type(same), state(same)) == (type(ours), state(ours))
        tokenizer = isotok.Tokenizer(isotok.models.BPE())
        setattr(tokenizer, MODULES[module], theirs)
        assert state(getattr(tokenizer, MODULES[module])) == state(ours)
        assert type(getattr(tokenizer, MODULES[module])) is type(ours)


@pytest.mark.parametrize("module", MODULES)
def test_every_class_is_there_with_its_methods(module):
    for name, theirs in vars(getattr(tokenizers, module)).items():
        if inspect.isclass(theirs):
            ours = getattr(getattr(isotok, module), name)
            methods = {n for n in dir(theirs) if n[0] != "_" and callable(getattr(theirs, n))}
            assert methods - set(dir(ours)) <= {"normalize", "pre_tokenize"}, name
            assert theirs.__base__.__name__ in [base.__name__ for base in ours.__mro__]


def test_signatures_are_shown():
    assert str(inspect.signature(isotok.decoders.Strip)) == "(content=' ', left=0, right=0)"


def test_the_byte_alphabet():
    ours, theirs = (lib.pre_tokenizers.ByteLevel.alphabet() for lib in (isotok, tokenizers))
    assert sorted(ours) == sorted(theirs)


@pytest.mark.parametrize("library", [isotok, tokenizers])
def test_an_edit_reaches_all_that_hold_the_stage(library):
    strip = library.normalizers.Strip()
    model = library.models.WordLevel(VOCAB, "?")
    alone, within, former = (library.Tokenizer(model) for _ in range(3))
    alone.normalizer = former.normalizer = strip
    within.normalizer = library.normalizers.Sequence([library.normalizers.Lowercase(), strip])
    former.normalizer = library.normalizers.Strip()
    strip.left = False
    model.unk_token = "b"
    assert [each.encode(" a").ids for each in (alone, within, former)] == [[1], [1], [0]]
    within.normalizer[1].left = True
    assert (strip.left, alone.encode(" a").ids) == (True, [0])


def test_an_edit_that_one_holder_refuses_reaches_none():
    model = isotok.models.BPE(VOCAB, [("a", "b")])
    tokenizer = isotok.Tokenizer(model)
    with pytest.raises(ValueError, match="merges"):
        model.continuing_subword_prefix = "##"
    assert (model.continuing_subword_prefix, tokenizer.encode("ab").ids) == (None, [2])


def test_the_references_regex_and_tokenizer_are_taken():
    theirs = tokenizers.Tokenizer(tokenizers.models.WordLevel(VOCAB, "?"))
    theirs.pre_tokenizer = tokenizers.pre_tokenizers.Split(tokenizers.Regex("[0-9]"), "removed")
    theirs.add_special_tokens(["<s>"])
    theirs.enable_padding(length=5)
    ours = isotok.Tokenizer(theirs)
    assert ours.to_str() == theirs.to_str()
    ours.pre_tokenizer = isotok.pre_tokenizers.Split(tokenizers.Regex("[0-9]"), "removed")
    assert ours.to_str() == theirs.to_str()


@pytest.mark.parametrize("kind", ["BPE", "WordPiece", "WordLevel"])
@pytest.mark.parametrize("resave", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_models_from_their_own_files(kind, resave, tmp_path):
    arguments = (VOCAB, [("a", "b")]) if kind == "BPE" else (VOCAB,)
    paths = getattr(tokenizers.models, kind)(*arguments).save(str(tmp_path))
    ours, theirs = getattr(isotok.models, kind), getattr(tokenizers.models, kind)
    expected = theirs.read_file(*paths), state(theirs.from_file(*paths, unk_token="?"))
    for path in tmp_path.iterdir():
        path.write_bytes(resave(path.read_text()).encode())
    assert (ours.read_file(*paths), state(ours.from_file(*paths, unk_token="?"))) == expected
    (tmp_path / paths[-1]).write_bytes(b"\xff")
    with pytest.raises(ValueError, match=r"(vocab|merges)\.\w+: .*can't decode"):
        ours(*paths)


def test_what_isotok_cannot_run_is_refused():
    with pytest.raises(NotImplementedError, match="custom Python step"):
        isotok.normalizers.Normalizer.custom(object())
    with pytest.raises(TypeError, match="`alpha` must be None"):
        isotok.models.Unigram([("a", 0.0)], alpha=0.1)
    with pytest.raises(TypeError, match="base class"):
        isotok.decoders.Decoder()
