"""Seeded generators of small tokenizers, and of texts that suit them."""

import os

SEED = int(os.environ.get("ISOTOK_TEST_SEED", "0"))
SCALE = float(os.environ.get("ISOTOK_TEST_SCALE", "1"))


def seeds(count):
    """The cases of one test. The environment can ask for others, or for more."""
    first = SEED * 10**7
    return range(first, first + max(1, round(count * SCALE)))
