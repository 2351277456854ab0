"""The trainers that merge, and WordLevel's, on random corpora against the reference."""

import random
from collections import Counter
from itertools import pairwise, permutations

import pytest
import tokenizers
import zoo
from generate import seeds
from trained import assert_same_file, random_corpus, saved, trained

import isotok
from isotok.training.bpe import learning


def some_of(rng, **options):
    return {name: rng.choice(values) for name, values in options.items() if rng.random() < 0.4}


def common_options(rng):
    return some_of(
        rng,
        vocab_size=[0, 3, 8, 12, 20, 50],
        min_frequency=[1, 2, 5, 60],
        special_tokens=[["<s>"], ["ab", "a", "ab"], ["aa", "中", "bab"]],
    )


def limit_without_tie(rng, texts, initial):
    counts = Counter("".join(texts).replace(" ", ""))
    others = sorted((n for char, n in counts.items() if char not in initial), reverse=True)
    cuts = [i + 1 for i, (above, below) in enumerate(pairwise(others)) if above > below]
    return len(initial) + rng.choice([0, len(others), *cuts])


@pytest.mark.parametrize("floor_divisor", [learning.FLOOR_DIVISOR, 1])
def test_bpe_is_the_same(monkeypatch, floor_divisor):
    monkeypatch.setattr(learning, "FLOOR_DIVISOR", floor_divisor)  # 1 makes it count again often
    for rng in map(random.Random, seeds(200)):
        texts = random_corpus(rng, "abcé中😀\0")
        options = common_options(rng) | some_of(
            rng, max_token_length=[0, 1, 2, 3, 4, 7], initial_alphabet=[["z"], ["b", "中"]]
        )
        if rng.random() < 0.3:
            initial = options.get("initial_alphabet", [])
            options["limit_alphabet"] = limit_without_tie(rng, texts, initial)
        assert_same_file("Bpe", texts, **options)


def pinned(kind, texts, options):
    """The reference's model, when its affixed characters have the ids that they have here."""
    start = trained(isotok, kind, texts, **options | {"vocab_size": 0}).get_vocab()
    options = options | {"special_tokens": sorted(start, key=start.get)}
    return saved(trained(tokenizers, kind, texts, **options))["model"]


@pytest.mark.parametrize("kind", ["Bpe", "WordPiece"])
def test_affixes_give_the_same_once_pinned(kind):
    for rng in map(random.Random, seeds(200)):
        texts = random_corpus(rng, "ab#$中")  # so that tokens are made in two ways
        options = common_options(rng) | some_of(
            rng, continuing_subword_prefix=["##", "#", ""], end_of_word_suffix=["$", "</w>", "a#"]
        )
        ours = saved(trained(isotok, kind, texts, **options))["model"]
        assert ours == pinned(kind, texts, options), (texts, options)


def test_affixed_characters_are_numbered_as_some_order_of_the_words_would():
    words = ["xcba", "xbd", "ye", "zedc"]
    vocab = trained(isotok, "WordPiece", words, vocab_size=0).get_vocab()
    ours = [token[2:] for token in sorted(vocab, key=vocab.get) if token.startswith("##")]
    orders = ("".join(word[1:] for word in order) for order in permutations(words))
    assert ours in [list(dict.fromkeys(order)) for order in orders]


def test_every_merge_has_its_pair_with_affixes_and_a_length_limit():
    for rng in map(random.Random, seeds(200)):
        texts = random_corpus(rng, "a#")
        options = {"continuing_subword_prefix": "##", "max_token_length": rng.randint(3, 7)}
        merges = saved(trained(isotok, "Bpe", texts, **options))["model"]["merges"]
        for left, right in merges:
            text = left + right.removeprefix("##")
            assert any(text.removeprefix("##") in line for line in texts), (texts, options)


def test_word_level_is_the_same():
    for rng in map(random.Random, seeds(100)):
        texts, options = random_corpus(rng, "ab\uffffé😀"), common_options(rng)
        ours, theirs = (trained(lib, "WordLevel", texts, **options) for lib in (isotok, tokenizers))
        assert ours.get_vocab() == theirs.get_vocab(), (texts, options)


@pytest.mark.parametrize("name", ["english", "chinese"])
def test_real_text_in_bytes_and_unsplit(name):
    texts = zoo.documents(name, 100_000)
    in_bytes = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True}
    assert_same_file("Bpe", texts, {"pre_tokenizer": in_bytes}, vocab_size=3000)
    assert_same_file("Bpe", texts, {}, vocab_size=4000, max_token_length=12)
