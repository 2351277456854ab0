"""GGUF vocabularies beside llama.cpp: the time to the first ids, and the rate of encoding.

python benchmarks/gguf_files.py PREFIX    # holds bin/llama-tokenize and lib/libllama.so
"""

import lzma
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import ZOO, documents, seconds, table_head, table_row, utf8_size

import isotok

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from llama_cpp import LlamaCpp

NAMES = [
    "llama-bpe",
    "qwen2",
    "gemma-4",
    "gpt-2",
    "falcon",
    "llama-spm",
    "bert-bge",
    "nomic-bert-moe",
]
START = "import isotok, sys; isotok.load(sys.argv[1]).encode('Hello world').ids"


def start_ms(*command):
    def run():
        subprocess.run(command, check=True, capture_output=True)

    return 1e3 * min(seconds(run) for _ in range(3))


def rates(library, path, kind):
    """In MB/s of CPU time, on text that neither has seen, after as much again to warm up."""
    texts = documents(kind, 1_200_000)
    seen, unseen = texts[: len(texts) // 2], texts[len(texts) // 2 :]
    ours, theirs = isotok.load(path), LlamaCpp(library, path)
    ours.encode_batch(seen)
    theirs.encode(seen[0])
    calls = theirs.encode, lambda text: ours.encode(text).ids
    times = [seconds(list, map(call, unseen), clock=time.process_time) for call in calls]
    return [utf8_size(unseen) / 1e6 / each for each in times]


def main(prefix):
    isotok.set_threads(1)
    print(
        table_head(
            ["vocabulary"], ["start, ms", "lead", "English, MB/s", "lead", "other scripts", "lead"]
        )
    )
    for name in NAMES:
        with tempfile.NamedTemporaryFile() as file:
            file.write(
                lzma.decompress((ZOO / f"native/gguf/ggml-vocab-{name}.gguf.xz").read_bytes())
            )
            file.flush()
            tool = (
                prefix / "bin/llama-tokenize",
                "--log-disable",
                "--ids",
                "-p",
                "Hello world",
                "-m",
            )
            theirs, ours = (
                start_ms(*tool, file.name),
                start_ms(sys.executable, "-c", START, file.name),
            )
            cells = [f"{ours:.0f} against {theirs:.0f}", f"{theirs / ours:.1f}"]
            for kind in ("english", "multilingual"):
                theirs, ours = rates(prefix / "lib/libllama.so", Path(file.name), kind)
                cells += [f"{ours:.0f} against {theirs:.1f}", f"{ours / theirs:.0f}"]
        print(table_row(name, *cells), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
