"""Every field of every real tokenizer in the shared zoo, against the reference."""

import pytest
import zoo
from generate import SCALE, SEED
from processes import run_python

GROUPS = 6


@pytest.mark.parametrize("group", range(GROUPS))
def test_the_zoo_matches_the_reference(group):
    script = zoo.shared_path("exact/parity.py")
    names = zoo.NAMES[group::GROUPS]
    report = run_python(script, *names, "--count", round(300 * SCALE), "--seed", SEED, timeout=None)
    assert report.endswith(f"{len(names)} passed, 0 failed\n")
