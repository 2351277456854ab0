"""No Split of the reference divides a word that is held to be plain."""

import random
from itertools import compress

from differential import Pair, assert_same
from generate import seeds
from generate.patterns import REAL, regex
from tokenizers import Regex
from tokenizers.pre_tokenizers import Split

from isotok.engine.cuts.plain_words import Sieve, dropped_ascii, plain_word_chars
from isotok.engine.steps.boundaries import boundaries_of
from isotok.regex import compile_regex

CHARS = "absA1 '.\né中"


def test_plain_words_stay_whole():
    checked = 0
    for rng in map(random.Random, seeds(800)):
        pattern = rng.choice(REAL) if rng.random() < 0.2 else regex(rng, list(CHARS))
        keeps_matches, keeps_gaps = rng.choice([(True, True), (True, False), (False, True)])
        behavior = "isolated" if keeps_matches and keeps_gaps else "removed"
        try:
            split = Split(Regex(pattern), behavior, invert=not keeps_gaps)
        except Exception:  # not every random pattern is valid
            continue
        if (boundaries := boundaries_of(compile_regex(pattern))) is None:
            continue
        sieve = Sieve(boundaries, keeps_matches, keeps_gaps)
        heads, body = (list(compress(CHARS, is_in)) for is_in in plain_word_chars([sieve], CHARS))
        dropped = ["", *map(chr, compress(range(128), dropped_ascii(sieve)))]
        for head in heads if body else ():
            word = head + "".join(rng.choices(body, k=rng.randint(1, 5)))
            text = rng.choice(dropped) + word
            assert [piece for piece, _ in split.pre_tokenize_str(text)] == [word], (pattern, text)
            checked += 1
    assert checked > len(seeds(800))


def test_words_of_any_script_and_length_behind_several_splits():
    """Each word is one token, so a wrong division shows in the offsets."""
    kinds = ["abs", "A", "1", " ", ".", "\n", "é", "中文", "か", "，"]
    model = {"type": "WordLevel", "vocab": {"a": 0}, "unk_token": "a"}
    for rng in map(random.Random, seeds(150)):
        patterns = [*rng.sample(REAL, rng.randint(1, 2)), regex(rng, list(CHARS)), REAL[5]]
        splits = [
            {"type": "Split", "pattern": {"Regex": p}, "behavior": "Isolated", "invert": False}
            for p in rng.sample(patterns, rng.randint(2, 3))
        ]
        runs = [rng.choices(rng.choice(kinds), k=rng.choice([1, 1, 2, 3, 70])) for _ in range(300)]
        spec = {"pre_tokenizer": {"type": "Sequence", "pretokenizers": splits}, "model": model}
        assert_same(spec, Pair.fields, ["".join(map("".join, runs))])
