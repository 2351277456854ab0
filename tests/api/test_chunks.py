import json
import pickle
import random
from itertools import pairwise

import pytest
import tokenizers
import zoo
from folders import small_tokenizer
from generate import SEED, seeds
from generate.cases import Case, attempt, with_settled_tokens
from generate.samples import KINDS, PROSE, sample, sample_spec
from processes import isolated

import isotok

# A token for each byte, so that a test can tell its limit at a glance.
BYTES = isotok.Tokenizer.from_str(json.dumps(small_tokenizer()))


def assert_sound(chunks, text, reference, max_tokens, overlap=0):
    encodings = reference.encode_batch_fast([chunk.text for chunk in chunks])
    assert [chunk.count for chunk in chunks] == list(map(len, encodings))
    covered = 0
    for chunk in chunks:
        assert chunk.count <= max_tokens
        assert chunk.text == text[chunk.start : chunk.end] != ""
        assert not text[covered : chunk.start].strip()
        assert chunk.end > covered
        shared = text[chunk.start : covered]
        assert not shared or 0 < overlap >= len(reference.encode(shared, add_special_tokens=False))
        covered = chunk.end
    assert not text[covered:].strip()
    assert all(first.start < second.start for first, second in pairwise(chunks))


def texts_of(text, max_tokens, overlap=0):
    return [chunk.text for chunk in BYTES.chunk(text, max_tokens, overlap)]


@pytest.mark.parametrize(
    ("max_tokens", "expected"),
    [
        (24, ["One two. Three", "Four.\nFive six"]),
        (24, ["Aa. Bb cc dd ee", "Ff. Gg hh ii"]),
        (22, ['It said "no way."', "Then it left us"]),
        (30, ["It was so, we said.", "See e.g. this one"]),
        (12, ["aaa bbb ccc", "ddd"]),
        (12, ["a", "bbbbbbbbbbbb", "c"]),
        (12, ["aaa", "b\xa0ccccccc"]),
    ],
)
def test_a_chunk_ends_at_the_best_break(max_tokens, expected):
    joint = {"One": "\r\n \r\n", "Aa.": "\r\n"}.get(expected[0][:3], " ")
    assert texts_of(f"\n{joint.join(expected)} ", max_tokens) == expected


@pytest.mark.parametrize(
    ("max_tokens", "expected"),
    [
        (36, ["他说：「你好。」", "我们走吧，现在就走"]),
        (27, ["一二三四五，", "六七八九十"]),
        (45, ["यह घर है। ", "वह भी एक घर है"]),
        (12, ["a/b/c/d/ee/", "ffff"]),
        (11, ["e\u0301" * 3, "e\u0301" * 2]),
        (22, ["🇩🇪🇫🇷", "🇮🇹"]),
        (20, ["👍🏽", "👨\u200d👩\u200d👧"]),
        (8, ["👨\u200d", "👩\u200d", "👧"]),
    ],
)
def test_breaks_in_other_scripts(max_tokens, expected):
    assert texts_of("".join(expected), max_tokens) == [text.strip() for text in expected]


def test_what_fits_exactly_stays_whole():
    tokenizer = sample()
    for size in range(40, 2000, 70):
        paragraph = " ".join(PROSE[:size].split())
        chunks = tokenizer.chunk("\n\n".join([paragraph] * 4), tokenizer.count(paragraph))
        assert [chunk.text for chunk in chunks] == [paragraph] * 4


def test_short_texts_among_long_ones_keep_their_places():
    texts = ["  a b \n", "a " * 40, "", "ab cd ef", " \n ", "b"]
    batch = BYTES.chunk_batch(texts, 5)
    assert batch == [BYTES.chunk(text, 5) for text in texts]
    assert [len(chunks) for chunks in batch] == [1, 14, 0, 2, 0, 1]
    assert batch[0] == [("a b", 2, 5, 3)]


def test_an_overlap_repeats_whole_words_and_gives_way_to_new_text():
    assert texts_of("aa bb cc dd ee ff", 11, 6) == ["aa bb cc dd", "cc dd ee ff"]
    assert texts_of("a b 😀", 4, 3) == ["a b", "😀"]
    assert texts_of("abcdefgh", 5, 2) == ["abcde", "defgh"]


def test_chunks_are_plain_values_and_a_batch_gives_the_same():
    texts = ["", " \n", " ab ", PROSE]
    batch = BYTES.chunk_batch(iter(texts), 50, overlap=9)
    assert batch == [BYTES.chunk(text, 50, 9) for text in texts]
    assert batch[:3] == [[], [], [isotok.Chunk("ab", 1, 3, 2)]]
    assert pickle.loads(pickle.dumps(batch)) == batch


def test_truncation_and_padding_do_not_hide_a_count():
    tokenizer = sample()
    expected = tokenizer.chunk(PROSE, 40)
    tokenizer.enable_truncation(5)
    tokenizer.enable_padding(length=100)
    assert tokenizer.chunk(PROSE, 40) == expected


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("ab 😀", 3), ValueError, "'😀' at 3 takes 4 tokens"),
        (("a", 0), ValueError, "no room"),
        (("a", 4, 4), ValueError, "overlap of 4"),
        (("a", 4, -1), ValueError, "overlap"),
        (("a", 4.0), TypeError, "max_tokens"),
        ((b"a", 4), TypeError, "must be str"),
        (("a " * 100 + "\ud800", 4), ValueError, "position 200"),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        BYTES.chunk(*arguments)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model(kind):
    reference = tokenizers.Tokenizer.from_str(json.dumps(sample_spec(kind)))
    draw = random.Random(SEED)
    parts = [*PROSE.split()[:50], " ", " ", "\n", "\n\n", ". ", "中文。", "=" * 90, " " * 70, "é"]
    for _ in range(20):
        text = "".join(draw.choices(parts, k=300))
        max_tokens = draw.choice([8, 13, 60, 300])
        overlap = draw.choice([0, 0, max_tokens // 3, max_tokens - 4])
        chunks = sample(kind).chunk(text, max_tokens, overlap)
        assert_sound(chunks, text, reference, max_tokens, overlap)


def test_random_pipelines():
    checked = 0
    for case in map(Case, seeds(150)):
        spec, text = json.dumps(with_settled_tokens(case.spec)), case.text(500)
        reference = attempt(tokenizers.Tokenizer.from_str, spec)
        max_tokens, overlap = case.rng.choice([(25, 0), (25, 7), (150, 0)])
        try:
            chunks = isotok.Tokenizer.from_str(spec).chunk(text, max_tokens, overlap)
        except ValueError:  # The tokenizer, the text or one character is refused.
            continue
        assert_sound(chunks, text, reference, max_tokens, overlap)
        checked += 1
    assert checked > len(seeds(150)) / 3


@pytest.mark.parametrize("name", ["gpt2", "llama2", "bert-uncased", "t5"])
def test_real_text_fills_its_chunks(name):
    source = zoo.tokenizer_json(name)
    tokenizer, reference = isotok.Tokenizer.from_str(source), tokenizers.Tokenizer.from_str(source)
    for kind in ("english", "chinese", "code", "multilingual"):
        text = "\n\n".join(zoo.documents(kind, 40_000))[:25_000]
        for max_tokens in (32, 256):
            chunks = tokenizer.chunk(text, max_tokens)
            assert_sound(chunks, text, reference, max_tokens)
            assert sum(chunk.count for chunk in chunks) > 0.7 * max_tokens * (len(chunks) - 1)


@isolated
def test_hard_texts_take_linear_time():
    for kind in ("byte BPE", "WordPiece"):
        for text in ("a", " ", "\u0301", "🇩", ")", "a" + " " * 5000):
            whole = f"a{text * (150_000 // len(text))}b"
            assert sample(kind).chunk(whole, 64, 8)[-1].end == len(whole)
