"""No Split of the reference divides a word that is held to be plain."""

import random
from itertools import compress

from generate import seeds
from generate.patterns import REAL, regex
from tokenizers import Regex
from tokenizers.pre_tokenizers import Split

from isotok.engine.boundaries import boundaries_of
from isotok.engine.plain_words import Sieve, dropped_ascii, plain_word_chars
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
