"""Word counts for random pipelines, against the reference."""

import json
import pickle
import random
from collections import Counter

import pytest
import tokenizers
from generate import seeds
from generate.cases import Case, attempt
from generate.samples import PROSE
from trained import saved, trained, untrained

import isotok
from isotok import trainers
from isotok.training import feeding
from isotok.training.run import TrainingRun


@pytest.fixture(params=[1, 3])
def threads(request, monkeypatch):
    monkeypatch.setattr(feeding, "SHORTEST_ROUND", 40_000)
    isotok.set_threads(request.param)
    yield
    isotok.set_threads(None)


def assert_same_words(case, texts):
    """WordLevel lists every word, in the order of the counts."""
    stages = {name: case.spec.get(name) for name in ("normalizer", "pre_tokenizer", "added_tokens")}
    theirs = attempt(trained, tokenizers, "WordLevel", texts, stages, vocab_size=10**6)
    if theirs is not None:
        ours = trained(isotok, "WordLevel", texts, stages, vocab_size=10**6)
        assert ours.get_vocab(False) == theirs.get_vocab(False), json.dumps([stages, texts])[:3000]
    return theirs is not None


def test_random_pipelines():
    cases = list(map(Case, seeds(150)))
    lengths = 0, 1, 2, 5, 20, 80, 300, 4500
    compared = sum(assert_same_words(case, list(map(case.text, lengths))) for case in cases)
    assert compared > len(cases) / 2


@pytest.mark.usefixtures("threads")
def test_long_texts_in_several_rounds():
    cases = list(map(Case, seeds(6)))
    assert any([assert_same_words(c, [c.long_text(n) for n in (150_000, 30_000)]) for c in cases])  # noqa: C419


@pytest.mark.usefixtures("threads")
def test_each_line_of_a_file_is_a_text(tmp_path):
    rng = random.Random(0)
    lines = [*PROSE.splitlines(), "", "é中\r", "\ufeffx", PROSE.replace("\n", " ") * 9]
    paths = [str(tmp_path / name) for name in "abc"]
    for path, count in zip(paths, [2000, 0, 5], strict=True):
        with open(path, "wb") as file:  # noqa: PTH123
            file.write(
                "\n".join(rng.choices(lines, [40] * (len(lines) - 1) + [10], k=count)).encode()
            )
    stages = {"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"}}
    ours, theirs = (untrained(lib, "WordLevel", stages) for lib in (isotok, tokenizers))
    ours.train(paths)
    theirs.train(paths)
    assert saved(ours) == saved(theirs)


@pytest.mark.usefixtures("threads")
def test_counts_add_up_across_counters():
    def counter():
        return TrainingRun(untrained(isotok, "Bpe"), trainers.BpeTrainer())

    total = counter().counter
    for text in PROSE[:3000], "", PROSE:
        part = counter()
        feeding.feed_texts(part.counter, [text], None, part.progress)
        total.add(pickle.loads(pickle.dumps(part.counter.finish())))
    assert total.finish().at_least(1) == Counter(PROSE[:3000].split() + PROSE.split())
