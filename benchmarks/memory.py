"""Measures resident memory after loading, beside the reference, and after the race's text.

    python benchmarks/memory.py [NAME...]     # Linux only

Each figure is from a new process. It fails if isotok takes more than the reference after loading,
or grows by more than its memo and 24 MB for each running thread.
"""

import importlib
import os
import pickle
import sys
import tempfile
from pathlib import Path

from harness import documents, in_new_process, pieces, table_head, table_row, tokenizer_json

NAMES = "gpt2 llama3 qwen3 deepseek-v3 o200k llama2 gemma3 t5 xlm-roberta bert-uncased"
TEXTS = ["english", "code", "chinese", "multilingual", "chat"]
BATCH_DOCUMENTS = 250
MEMO_MB, MOST_MB_A_THREAD = 50, 24


def resident_mb():
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    return resident_pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def load(library, folder):
    """The tokenizer, and what its import, its loading and the first ids have taken."""
    before = resident_mb()
    tokenizer = importlib.import_module(library).Tokenizer.from_file(f"{folder}/tokenizer.json")
    _ = tokenizer.encode("Loading ends with the first ids.").ids
    return tokenizer, resident_mb() - before


def measure_reference(folder):
    return load("tokenizers", folder)[1]


def measure_isotok(folder):
    """After loading; then the growth from the text on one thread, and again on all."""
    tokenizer, loaded = load("isotok", folder)
    with Path(folder, "texts").open("rb") as file:
        texts = pickle.load(file)
    before = resident_mb()
    for text in texts:
        _ = tokenizer.encode(text).ids
    one_thread = resident_mb() - before
    for batch in pieces(texts, BATCH_DOCUMENTS):
        tokenizer.encode_batch(batch)
    return loaded, one_thread, resident_mb() - before


def main(names, folder):
    (folder / "texts").write_bytes(pickle.dumps([d for name in TEXTS for d in documents(name)]))
    cores = len(os.sched_getaffinity(0))
    columns = [
        "reference, loaded",
        "isotok, loaded",
        "growth, 1 thread",
        f"growth, {cores} threads",
    ]
    print(table_head(["MB"], columns))
    failed = False
    for name in names:
        (folder / "tokenizer.json").write_bytes(tokenizer_json(name))
        reference = in_new_process(measure_reference, folder)
        loaded, _, all_threads = figures = in_new_process(measure_isotok, folder)
        print(table_row(name, *(f"{mb:.0f}" for mb in (reference, *figures))), flush=True)
        failed |= loaded > reference or all_threads > MEMO_MB + cores * MOST_MB_A_THREAD
    return failed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1:] or NAMES.split(), Path(scratch)))
