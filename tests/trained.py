"""Trains isotok and the reference from the same description."""

import json

import tokenizers

import isotok

EMPTY_MODELS = {
    "Bpe": {"type": "BPE", "vocab": {}, "merges": []},
    "Unigram": {"type": "Unigram", "vocab": [["<unk>", 0.0]], "unk_id": 0},
    "WordLevel": {"type": "WordLevel", "vocab": {}, "unk_token": "?"},
    "WordPiece": {
        "type": "WordPiece",
        "vocab": {},
        "unk_token": "?",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    },
}
AT_SPACES = {"pre_tokenizer": {"type": "WhitespaceSplit"}}


def untrained(library, kind, stages=AT_SPACES):
    return library.Tokenizer.from_str(json.dumps(stages | {"model": EMPTY_MODELS[kind]}))


def trained(library, kind, texts, stages=AT_SPACES, **options):
    tokenizer = untrained(library, kind, stages)
    quiet = {} if library is isotok else {"show_progress": False}
    trainer = getattr(library.trainers, f"{kind}Trainer")(**quiet, **options)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def saved(tokenizer):
    return json.loads(tokenizer.to_str())


def assert_same_file(kind, texts, stages=AT_SPACES, **options):
    ours, theirs = (trained(lib, kind, texts, stages, **options) for lib in (isotok, tokenizers))
    assert saved(ours) == saved(theirs), (texts, stages, options)


def random_corpus(rng, chars):
    """Few characters and skewed counts, for many ties, overlaps and repeats."""
    chars = rng.sample(chars, rng.randint(1, len(chars)))
    lengths = [1, 2, 3, 4, 6, 9, 14, rng.choice([20, 300])]
    words = ["".join(rng.choices(chars, k=rng.choice(lengths))) for _ in range(rng.randint(1, 40))]
    weights = [rng.random() ** 4 for _ in words]
    return [
        " ".join(rng.choices(words, weights, k=rng.choice([0, 3, 40, 400])))
        for _ in range(rng.randint(1, 5))
    ]
