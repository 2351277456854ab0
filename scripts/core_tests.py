"""Runs the tests that need only the "core-tests" group, on the isotok that is installed.

These are what every wheel and every other Python must pass. Arguments go to pytest.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORE = (
    *("native", "results", "engine", "vocab", "encoding", "api", "regex/test_linear_time.py"),
    *("decoding/test_detokenizer.py", "test_importing.py", "test_threads.py"),
)


def main(arguments: list[str]) -> int:
    os.environ.setdefault("ISOTOK_TEST_SCALE", "0.1")
    pytest = [sys.executable, "-m", "pytest", "-q", "--numprocesses=auto", "--dist=worksteal"]
    pytest += ["-k", "not emulated"]  # Those compile the C of a checkout's own build.
    return subprocess.call([*pytest, *(f"tests/{path}" for path in CORE), *arguments], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
