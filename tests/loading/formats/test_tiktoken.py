import base64
import json

import pytest
import tiktoken
import tokenizers
import zoo
from folders import native_file, sample_texts, write
from hypothesis import given
from hypothesis import strategies as st
from tiktoken_ext import openai_public

import isotok
from isotok.errors import SpecError
from isotok.loading.formats.encodings import ENCODINGS
from isotok.loading.formats.tiktoken import read_tiktoken
from isotok.native.alphabet import STAND_INS


def ranks_in(content):
    return {base64.b64decode(a): int(b) for a, b in map(bytes.split, content.splitlines())}


def rank_file(*words):
    tokens = [bytes([byte]) for byte in range(256)] + [word.encode() for word in words]
    return b"".join(b"%s %d\n" % (base64.b64encode(token), i) for i, token in enumerate(tokens))


def encoding_of(content, pattern):
    return tiktoken.Encoding(
        "t", pat_str=pattern, mergeable_ranks=ranks_in(content), special_tokens={}
    )


def assert_same(ours, theirs):
    texts = sample_texts(sorted(theirs.special_tokens_set))
    expected = [theirs.encode(text, allowed_special="all") for text in texts]
    assert [encoding.ids for encoding in ours.encode_batch(texts)] == expected
    expected += [ids[1:-1] for ids in expected]
    assert ours.decode_batch(expected, False) == list(map(theirs.decode, expected))


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_base"])
def test_openais_encodings_are_known_by_their_hash(tmp_path, monkeypatch, name):
    path = native_file(tmp_path, f"tiktoken/{name}.tiktoken").rename(tmp_path / "unnamed")
    ranks = ranks_in(path.read_bytes())
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *args, **named: ranks)
    theirs = tiktoken.Encoding(**getattr(openai_public, name)())
    ours = isotok.load(path)
    assert_same(ours, theirs)
    assert ENCODINGS[name].pattern == theirs._pat_str
    assert ours.eos_token_id == theirs.eot_token


@pytest.mark.parametrize("name", ["r50k_base", "p50k_base", "p50k_edit", "o200k_harmony"])
def test_the_facts_of_openais_other_encodings(monkeypatch, name):
    monkeypatch.setattr(
        openai_public, "load_tiktoken_bpe", lambda url, expected_hash: expected_hash
    )
    theirs, ours = getattr(openai_public, name)(), ENCODINGS[name]
    assert (ours.sha256, ours.pattern) == (theirs["mergeable_ranks"], theirs["pat_str"])
    assert ours.special_tokens == theirs["special_tokens"]


def rebuilt_from(name):
    """The rank file that a tokenizer.json of the zoo was made from."""
    vocab = json.loads(zoo.tokenizer_json(name))["model"]["vocab"]
    lines = {
        rank: b"%s %d\n" % (base64.b64encode(bytes(map(STAND_INS.index, token))) or b"=", rank)
        for token, rank in vocab.items()
        if token != "<|endoftext|>"
    }
    return b"".join(map(lines.get, sorted(lines)))


@pytest.mark.parametrize(
    ("name", "specials"),
    [
        ("qwen3", ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]),
        ("whisper", ["<|startoftranscript|>", "<|su|>", "<|notimestamps|>", "<|30.00|>"]),
    ],
)
def test_qwen_and_whisper_have_their_special_tokens(tmp_path, name, specials):
    ours = isotok.load(write(tmp_path, {"ranks": rebuilt_from(name)}) / "ranks")
    theirs = tokenizers.Tokenizer.from_str(zoo.tokenizer_json(name))
    for text in [*sample_texts(specials), "e\u0301"]:
        assert ours.encode(text).ids == theirs.encode(text, add_special_tokens=False).ids
    assert ours.eos_token_id == theirs.token_to_id("<|endoftext|>")


def test_the_last_special_tokens_of_the_long_lists():
    assert ENCODINGS["qwen"].special_tokens["<|extra_204|>"] == 151850
    assert ENCODINGS["whisper-v3"].special_tokens["<|notimestamps|>"] == 50364
    assert ENCODINGS["whisper-en"].special_tokens["<|notimestamps|>"] == 50362
    llama4 = ENCODINGS["llama4"].special_tokens
    assert (llama4["<|eot|>"], llama4["<|patch|>"], len(llama4)) == (200008, 200092, 2048)


def test_the_first_words_merge_as_the_later_ones_do():
    """The tables are built only after some text, or for a long word, or by several threads."""
    content = zoo.read("native/tiktoken/cl100k_base.tiktoken")
    theirs = encoding_of(content, ENCODINGS["cl100k_base"].pattern)
    texts = [text[:1500] for text in zoo.documents("multilingual", 1_500_000)]
    one_by_one, at_once, long_word = (
        isotok.Tokenizer(read_tiktoken(content, None, {}).spec) for _ in range(3)
    )
    expected = list(map(theirs.encode, texts))
    first_offsets = one_by_one.encode(texts[0]).offsets
    assert [one_by_one.encode(text).ids for text in texts] == expected
    assert [encoding.ids for encoding in at_once.encode_batch(texts)] == expected
    assert long_word.encode("ab" * 500).ids == theirs.encode("ab" * 500)
    assert long_word.encode(texts[0]).offsets == first_offsets


def test_a_named_pattern_is_tiktokens_own_with_any_file(tmp_path):
    path = write(tmp_path, {"a.tiktoken": rank_file("\n ")}) / "a.tiktoken"
    assert isotok.load(path, pattern="cl100k_base").encode("a\n ").ids == [97, 256]


def test_lines_end_where_tiktoken_ends_them():
    lines = rank_file("ab").splitlines()
    content = b"\r".join(lines[:100]) + b"\r\n\n" + b"\n".join(lines[100:]).replace(b" ", b"\x0c")
    assert isotok.Tokenizer(read_tiktoken(content, ".+", {}).spec).encode("abc").ids == [256, 99]
    for end in ("\x0b", "\x1c", "\x85", "\u2028"):
        with pytest.raises(SpecError, match="line 1: expected"):
            read_tiktoken(rank_file().replace(b"\n", end.encode(), 1), ".", {})


def test_no_cl100k_token_spans_the_cut_that_tiktoken_leaves_out():
    for token in ranks_in(zoo.read("native/tiktoken/cl100k_base.tiktoken")):
        before, _, after = token.replace(b"\r", b"\n").rpartition(b"\n")
        assert not (after and after != token), (before, after)


@pytest.mark.parametrize(("file", "name"), [("llama3", "llama3"), ("kimi-k2", "kimi")])
def test_other_published_files_have_their_models_pattern(tmp_path, file, name):
    content = zoo.read(f"native/tiktoken/{file}.tiktoken")
    split = json.loads(zoo.tokenizer_json(name))["pre_tokenizer"]["pretokenizers"][0]
    write(tmp_path, {"tokenizer.model": content})
    if name == "kimi":
        write(
            tmp_path, {"tokenizer_config.json": zoo.read("tokenizers/kimi/tokenizer_config.json")}
        )
    ours = isotok.load(tmp_path)
    assert_same(ours, encoding_of(content, split["pattern"]["Regex"]))
    expected = {"llama3": ("<|eot_id|>", 128009), "kimi": ("[PAD]", 163839)}[name]
    assert ours.encode(expected[0]).ids == [expected[1]]


PATTERNS = [
    r"[\s\S]+",
    r"[ab]{1,2}+b|(?:a|1){2}+|\pL|\s++$|\s",
    r"^a+|b+$|[$^\]][a]?|\xe9+|a{2}?b",
    r"'(?i:[sdmt]|ll)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
]


@given(
    st.lists(st.text("ab1 \n", min_size=2, max_size=4), unique=True, min_size=10),
    st.sampled_from(PATTERNS),
    st.lists(st.text("aab1 \n$é", min_size=4), min_size=5),
)
def test_any_ranks_and_tiktokens_regex_dialect(words, pattern, texts):
    content = rank_file(*words, "éé")
    ours, theirs = (
        isotok.Tokenizer(read_tiktoken(content, pattern, {}).spec),
        encoding_of(content, pattern),
    )
    saved = isotok.Tokenizer.from_str(ours.to_str())  # runs on the derived merges from the start
    for twin in (ours, saved):
        assert [twin.encode(text).ids for text in texts] == list(map(theirs.encode, texts))


def test_the_pattern_is_never_guessed(tmp_path):
    path = write(tmp_path, {"cl100k_base.tiktoken": rank_file("ab", "a ")}) / "cl100k_base.tiktoken"
    with pytest.raises(SpecError, match="pass pattern="):
        isotok.load(path)
    assert isotok.load(path, pattern="cl100k_base").encode("aba b").ids == [256, *b"a b"]
    with pytest.raises(ValueError, match="no regex and none of"):
        isotok.load(path, pattern="cl100k")
    with pytest.raises(ValueError, match="a flag other than"):
        isotok.load(path, pattern="(?x).")


def test_a_published_file_is_known_after_an_editor_saved_it(tmp_path):
    content = zoo.read("native/tiktoken/cl100k_base.tiktoken").replace(b"\n", b"\r\n")
    write(tmp_path, {"a.tiktoken": b"\xef\xbb\xbf" + content + b"\r\n"})
    assert isotok.load(tmp_path).encode("hello world").ids == [15339, 1917]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rank_file("ab")[:-2], "line 257: the file is cut off"),
        (rank_file("ab")[:-6], "cut off"),
        (rank_file()[:70], "0x0A has no token"),
        (rank_file() + b"YWI= 255\n", "two tokens have the rank 255"),
        (rank_file() + b"!!!! 256\n", "line 257: .*base64"),
        (rank_file("a"), "'a' is there twice"),
        (rank_file("a" * 9000), "limit"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named(tmp_path, content, message):
    with pytest.raises(SpecError, match=message):
        isotok.load(write(tmp_path, {"a.tiktoken": content}), pattern=".")
