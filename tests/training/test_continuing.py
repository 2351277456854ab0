"""More merges for a BPE that exists."""

import json
import random

import pytest
import tokenizers
import zoo
from generate import seeds
from generate.samples import PROSE, sample
from trained import random_corpus, saved, trained

import isotok
from isotok.trainers import ContinuedBpeTrainer


def test_stopping_and_going_on_gives_the_merges_of_one_run():
    for rng in map(random.Random, seeds(100)):
        texts, size, more = random_corpus(rng, "abcé中"), rng.randint(0, 40), rng.randint(0, 30)
        limits = {"min_frequency": rng.choice([0, 3]), "max_token_length": rng.choice([None, 5])}
        affixes = rng.choice([{}, {"continuing_subword_prefix": "##"}, {"end_of_word_suffix": "$"}])
        tokenizer = trained(isotok, "Bpe", texts, vocab_size=size, **limits, **affixes)
        total = tokenizer.get_vocab_size() + more
        tokenizer.train_from_iterator(texts, ContinuedBpeTrainer(new_merges=more, **limits))
        at_once = trained(isotok, "Bpe", texts, vocab_size=total, **limits, **affixes)
        assert saved(tokenizer) == saved(at_once), (texts, size, more, limits, affixes)


@pytest.mark.parametrize("name", ["gpt2", "llama2", "clip", "qwen3"])
def test_a_real_model_keeps_its_ids_and_ranks(name):
    texts = zoo.documents("japanese", 200_000)
    base = isotok.Tokenizer.from_str(zoo.tokenizer_json(name))
    tokenizer = isotok.Tokenizer(base)
    trainer = ContinuedBpeTrainer(new_merges=500, special_tokens=["<new>"])
    tokenizer.train_from_iterator(texts[::2], trainer)
    reference = tokenizers.Tokenizer.from_str(tokenizer.to_str())
    assert base.get_vocab().items() < tokenizer.get_vocab().items()
    assert reference.get_vocab() == tokenizer.get_vocab()
    assert sorted(tokenizer.get_vocab().values()) == list(range(tokenizer.get_vocab_size()))
    assert list(tokenizer.to_spec().model.merges)[:-500] == list(base.to_spec().model.merges)
    text = "<new>".join(texts[1::2])
    before, after = base.encode(text).ids, tokenizer.encode(text).ids
    assert after == reference.encode(text).ids
    assert len(after) < len(before)
    plain = texts[1]
    assert tokenizer.decode(tokenizer.encode(plain).ids) == base.decode(base.encode(plain).ids)


def test_new_characters_are_added_and_fallback_bytes_never_merge():
    tokenizer = sample("character BPE")
    old = tokenizer.get_vocab().keys()
    trainer = ContinuedBpeTrainer(new_merges=50, limit_alphabet=2)
    tokenizer.train_from_iterator(["中文" * 2 + "語", "中文<|end|>"], trainer)
    new = tokenizer.get_vocab().keys() - old
    assert new == {"中", "文", "中文", "▁中文", "▁中文中文"}


def test_it_stops_at_a_size():
    tokenizer = sample()
    size = tokenizer.get_vocab_size() + 7
    tokenizer.train_from_iterator([PROSE[::-1]], ContinuedBpeTrainer(max_vocab_size=size))
    assert tokenizer.get_vocab_size() == size
    assert json.loads(tokenizer.to_str())["model"]["vocab"]["<|end|>"] == size - 8


def test_it_needs_a_limit():
    with pytest.raises(ValueError, match="needs `new_merges` or `max_vocab_size`"):
        sample().train_from_iterator([], ContinuedBpeTrainer())
