"""Times what regexes add to loading a tokenizer, each in fresh processes, beside the reference."""

import os
import statistics
import subprocess
import sys
import tempfile

RUNS = 15
GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
LEAD = r"[^\r\n\p{L}\p{N}]?"
UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
SUFFIX = "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
O200K = (
    f"{LEAD}{UPPER}*{LOWER}+{SUFFIX}|{LEAD}{UPPER}+{LOWER}*{SUFFIX}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
OURS = "from isotok.regex import *; from isotok.unicode import *"
CASES = {
    "import isotok.unicode": ("import isotok", "import isotok.unicode"),
    "import isotok.regex": ("import isotok.unicode", "import isotok.regex"),
    "literal": (OURS, "literal_dfa('▁')"),
    "one set": (OURS, "set_dfa(char_set('punctuation'))"),
    "GPT-2": (OURS, f"compile_regex({GPT2!r})"),
    "GPT-2, reference": ("from tokenizers import Regex", f"Regex({GPT2!r})"),
    "o200k": (OURS, f"compile_regex({O200K!r})"),
    "o200k, reference": ("from tokenizers import Regex", f"Regex({O200K!r})"),
}


def milliseconds(setup: str, statement: str) -> float:
    program = (
        f"import json, typing, time; {setup}; start = time.perf_counter(); {statement}; "
        "print(time.perf_counter() - start)"
    )
    return 1000 * float(subprocess.check_output([sys.executable, "-c", program]))


if __name__ == "__main__":
    # An installed package has its bytecode; the first run of each case writes it here.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as os.environ["PYTHONPYCACHEPREFIX"]:
        for name, case in CASES.items():
            median = statistics.median(milliseconds(*case) for _ in range(RUNS))
            print(f"{name:24}{median:6.2f} ms")
