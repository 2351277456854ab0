"""Times `chunk` beside other chunkers, each with its usual tokenizer, on text that none has seen.

    python benchmarks/chunking.py FOLDER GPT2

FOLDER has JSON Lines files with a "text" field. Needs semchunk, chonkie, semantic-text-splitter
and tiktoken. Each chunker first works through the other half of each file, as in a long job.
"""

import argparse
import json
import time
from pathlib import Path

import chonkie
import semchunk
import tiktoken
import tokie
from semantic_text_splitter import TextSplitter

import isotok


def chunkers(gpt2, size):
    """Each takes a list of documents, and returns the number of chunks."""

    def one_by_one(chunk):
        return lambda documents: sum(len(chunk(document)) for document in documents)

    single, batch = isotok.load(gpt2), isotok.load(gpt2)
    recursive = chonkie.RecursiveChunker(tokie.Tokenizer.from_json(gpt2), size)
    return {
        "isotok": one_by_one(lambda document: single.chunk(document, size)),
        "isotok, batch": lambda documents: sum(map(len, batch.chunk_batch(documents, size))),
        "chonkie": one_by_one(recursive.chunk),
        "semchunk": one_by_one(semchunk.chunkerify(tiktoken.get_encoding("cl100k_base"), size)),
        "text-splitter": one_by_one(TextSplitter.from_tiktoken_model("gpt-4", size).chunks),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("gpt2", help="GPT-2's tokenizer.json, which is chonkie's usual one")
    parser.add_argument("--max-tokens", type=int, default=512)
    parser.add_argument("--bytes", type=int, default=3_000_000, help="to read from each file")
    parser.add_argument("--join", type=int, default=1, help="documents to join into one")
    options = parser.parse_args()
    contenders = chunkers(options.gpt2, options.max_tokens)
    print("MB/s (chunks)", *contenders, "lead", "lead, batch", sep=" | ")
    for path in sorted(options.folder.glob("*.jsonl")):
        with path.open("rb") as file:
            texts = [json.loads(line)["text"] for line in file.readlines(options.bytes)]
        step = options.join
        documents = ["\n\n".join(texts[i : i + step]) for i in range(0, len(texts), step)]
        size = sum(len(document.encode()) for document in documents[1::2])
        rates, cells = [], []
        for chunk_all in contenders.values():
            chunk_all(documents[::2])
            start = time.perf_counter()
            count = chunk_all(documents[1::2])
            rates.append(size / (time.perf_counter() - start) / 1e6)
            cells.append(f"{rates[-1]:.1f} ({count})")
        leads = [f"{rate / max(rates[2:]):.1f}x" for rate in rates[:2]]
        print(path.stem, *cells, *leads, sep=" | ")


if __name__ == "__main__":
    main()
