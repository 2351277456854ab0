"""Races isotok against the peers that are installed, on your own model and text.

    python benchmarks/peers.py openai-community/gpt2 book.txt data.jsonl [--python OTHER/bin/python]

A document is a line's "text" in JSON Lines, and otherwise a paragraph. Each library runs in a new
process. It warms up on the first quarter of the documents and is timed on the rest, so the text is
new to it. Results are kept until 1 MB of text is done, and freeing them counts. A figure is the
best round, and an asterisk marks a peer whose results differ from isotok's.
"""

import argparse
import json
import marshal
import pickle
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import contenders
from harness import rounded, table_head, table_row, utf8_size

BLOCK_BYTES = 1 << 20
# The job of each column. Each has a process of its own, since all would warm one cache.
COLUMNS = {"ids": "ids", "flat": "batch", "offsets": "offsets", "decode_batch": "decode"}
RUN_JOB = "import sys, peers; peers.run_job(*sys.argv[1:])"


def read_documents(path):
    text = path.read_text("utf-8")
    if path.suffix == ".jsonl":
        return [json.loads(line)["text"] for line in text.split("\n") if line.strip()]
    return [paragraph for paragraph in text.split("\n\n") if paragraph]


def blocks_of(texts):
    block, size = [], 0
    for text in texts:
        block.append(text)
        size += len(text.encode())
        if size >= BLOCK_BYTES:
            yield block
            block, size = [], 0
    if block:
        yield block


def run_job(library, job, folder):
    """Prints the milliseconds to the first ids, the job's MB/s and a digest of its results."""
    texts = pickle.loads(Path(folder, "texts").read_bytes())
    start = time.perf_counter()
    jobs = getattr(contenders, library)(f"{folder}/tokenizer.json")
    jobs["ids"]("Loading ends with the first ids.")
    load, call = time.perf_counter() - start, jobs[job]
    warm_up, timed = texts[: len(texts) // 4], texts[len(texts) // 4 :]
    for part in (warm_up, timed):
        spent = digest = 0
        for block in blocks_of(part):
            inputs = jobs["lists"](block) if job == "decode_batch" else block
            start = time.perf_counter()
            results = [call(text) for text in inputs] if job in ("ids", "offsets") else call(inputs)
            spent += time.perf_counter() - start
            plain = jobs["flat_ids"](results) if job == "flat" else results
            digest = zlib.crc32(marshal.dumps(plain, 2), digest)
            start = time.perf_counter()
            del results
            if job != "flat":
                del plain
            spent += time.perf_counter() - start
    print(json.dumps([1e3 * load, utf8_size(timed) / spent / 1e6, digest]))


def best_round(python, library, job, folder, rounds):
    """None for a peer that lacks the job, or cannot load the tokenizer."""
    command = [Path(python).absolute(), "-c", RUN_JOB, library, job, folder]
    found = []
    for _ in range(rounds):
        done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
        if done.returncode:
            return sys.exit(done.stderr) if library == "isotok" else None
        found.append(json.loads(done.stdout))
    loads, rates, digests = zip(*found, strict=True)
    return min(loads), max(rates), digests[0]


def main():
    import isotok

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a hub name, a folder or a tokenizer.json")
    parser.add_argument("files", nargs="+", type=Path, help="text or JSON Lines, some MB in all")
    parser.add_argument("--python", nargs="+", default=[], help="other Pythons that have peers")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    texts = [text for path in args.files for text in read_documents(path)]
    if len(texts) < 4:
        parser.error("the files must hold at least four documents")
    tokenizer = isotok.load(args.model)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    libraries = {"isotok": (sys.executable, "isotok")}
    libraries |= contenders.find_peers([sys.executable, *args.python])
    print(table_head(["library"], ["load, ms", *(f"{name}, MB/s" for name in COLUMNS.values())]))
    with tempfile.TemporaryDirectory() as folder:
        tokenizer.save(f"{folder}/tokenizer.json")
        Path(folder, "texts").write_bytes(pickle.dumps(texts))
        digests = {}
        for library, (python, label) in libraries.items():
            found = {job: best_round(python, library, job, folder, args.rounds) for job in COLUMNS}
            cells = [rounded(found["ids"][0]) if found["ids"] else "cannot load"]
            for job, figures in found.items():
                differs = figures and digests.setdefault(job, figures[2]) != figures[2]
                cells.append(rounded(figures[1]) + r"\*" * differs if figures else "")
            print(table_row(label, *cells), flush=True)


if __name__ == "__main__":
    main()
