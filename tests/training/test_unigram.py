"""The Unigram trainer, which is held to the reference's size and compression, not to its pieces."""

import math
import random

import numpy as np
import pytest
import tokenizers
import zoo
from generate import seeds
from generate.samples import PROSE
from trained import random_corpus, saved, trained, untrained

import isotok
from isotok.training import feeding
from isotok.training.progress import Progress
from isotok.training.run import TrainingRun
from isotok.training.unigram.lattice import Lattice
from isotok.training.unigram.learning import KeptSeeds, Seeds, _find_seeds
from isotok.training.unigram.substrings import Substrings

MARKED = {"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"}}


def words_in(texts):
    run = TrainingRun(untrained(isotok, "Unigram"), None)
    feeding.feed_texts(run.counter, texts, None, run.progress)
    return run.counter.finish()


def plain_expectation(counts, probabilities):
    """The textbook's forward and backward sums, in logarithms."""
    expected = dict.fromkeys(probabilities, 0.0)
    for word, count in counts.items():
        spans = [(i, j) for i in range(len(word)) for j in range(i + 1, min(i + 7, len(word) + 1))]
        edges = [
            (i, j, math.log(probabilities[word[i:j]])) for i, j in spans if word[i:j] in expected
        ]
        forward, backward = np.full((2, len(word) + 1), -np.inf)
        forward[0] = backward[-1] = 0
        for i, j, score in edges:
            forward[j] = np.logaddexp(forward[j], forward[i] + score)
        for i, j, score in reversed(edges):
            backward[i] = np.logaddexp(backward[i], backward[j] + score)
        for i, j, score in edges:
            expected[word[i:j]] += count * math.exp(forward[i] + score + backward[j] - backward[0])
    return expected


def test_seeds_and_expected_counts_are_the_textbook_ones():
    for rng in map(random.Random, seeds(25)):
        words = words_in([*random_corpus(rng, "abcdé中😀"), "".join(rng.choices("abcdef", k=900))])
        counts, substrings = words.at_least(1), Substrings(words)
        found = Seeds(substrings, 6, 3, 0, lambda done: None)
        occurrences = {}
        for word, count in counts.items():
            for start in range(len(word)):
                for end in range(start + 1, min(start + 6, len(word)) + 1):
                    occurrences[word[start:end]] = occurrences.get(word[start:end], 0) + count
        assert {found.spell(i): n for i, n in enumerate(found.counts) if i} == {
            text: n for text, n in occurrences.items() if n >= 3 or len(text) == 1
        }
        pieces = KeptSeeds(found, Lattice(substrings))
        pieces.keep_best(np.array([rng.random() for _ in found.counts]), len(pieces) // 2)
        texts = list(map(found.spell, pieces.seeds[1:]))
        expected = plain_expectation(counts, dict(zip(texts, pieces.table["probability"][1:])))  # noqa: B905
        pieces.estimate()
        assert list(pieces.counts[1:]) == pytest.approx(list(expected.values()), abs=1e-6)


def test_random_corpora_and_options():
    for rng in map(random.Random, seeds(60)):
        texts, size = [*random_corpus(rng, "abcé中"), "ab"], rng.choice([12, 30, 200])
        options = {
            "vocab_size": size,
            "special_tokens": rng.choice([[], ["<s>", "<unk>"]]),
            "unk_token": rng.choice([None, "<unk>"]),
            "initial_alphabet": rng.choice([[], ["z", "a"]]),
            "max_piece_length": rng.choice([1, 3, 16, 200]),
            "n_sub_iterations": rng.choice([1, 2]),
            "shrinking_factor": rng.choice([0.3, 0.75]),
        }
        ours, theirs = (
            saved(trained(library, "Unigram", texts, **options)) for library in (isotok, tokenizers)
        )
        vocab, reference = ours["model"].pop("vocab"), theirs["model"].pop("vocab")
        assert ours == theirs
        assert len(dict(vocab)) == len(vocab)
        assert min(len(reference), size) <= len(vocab) <= size, (texts, options)
        reserved = [entry for entry in reference if entry[0].startswith("<")]
        assert vocab[: len(reserved)] == reserved
        pieces, scores = zip(*vocab[len(reserved) :], strict=True)
        assert {p for p in pieces if len(p) == 1} == {p for p, _ in reference if len(p) == 1}
        assert max(map(len, pieces)) <= options["max_piece_length"]
        assert list(scores) == sorted(scores, reverse=True)
        assert -50 < scores[-1] <= scores[0] <= 0


@pytest.mark.parametrize(("name", "size"), [("english", 1000), ("code", 300), ("chinese", 4000)])
def test_other_text_takes_no_more_tokens(name, size):
    texts = zoo.documents(name, 200_000)
    options = {"vocab_size": size, "unk_token": "<unk>"}
    ours, theirs = (
        trained(library, "Unigram", texts[::2], MARKED, **options)
        for library in (isotok, tokenizers)
    )
    assert ours.get_vocab_size() == theirs.get_vocab_size() == size
    counts = [sum(map(len, side.encode_batch_fast(texts[1::2]))) for side in (ours, theirs)]
    assert counts[0] <= counts[1]


def test_a_special_token_is_not_learned_again():
    options = {"vocab_size": 200, "special_tokens": ["▁the", "e"]}
    vocab = saved(trained(isotok, "Unigram", [PROSE], MARKED, **options))["model"]["vocab"]
    assert len(vocab) == len(dict(vocab)) == 200


def test_too_many_characters():
    with pytest.raises(ValueError, match="`vocab_size` is 2, and there are 3"):
        trained(isotok, "Unigram", ["abc"], vocab_size=2)


def test_text_without_repeats_yields_only_short_seeds():
    text = "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x5E00), k=20_000)))
    found = _find_seeds(Substrings(words_in([text])), 4500, 16, Progress())
    assert (max(found.lengths), np.count_nonzero(found.merits()) >= 4 * 4500) == (2, True)
