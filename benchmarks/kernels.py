"""Times the vector kernels that this processor runs against each other, as `cliffs.py` does.

    python benchmarks/kernels.py [NAME...]

The kernels take turns in new processes, and a figure is the best round, in MB/s.
"""

import os
import sys

from cliffs import TEXT_BYTES, rates
from harness import TEXTS, documents, in_new_process, table_head, table_row

from isotok.native.kernel import available_kernels

ROUNDS = 2


def main(names):
    texts = [documents(name, TEXT_BYTES) for name in TEXTS]
    print(table_head(["tokenizer", "kernel"], TEXTS))
    for name in names:
        rounds = {kernel: [] for kernel in available_kernels()}
        for kernel in [*rounds] * ROUNDS:
            os.environ["ISOTOK_KERNEL"] = kernel
            rounds[kernel].append(in_new_process(rates, name, texts))
        for kernel, found in rounds.items():
            best = (f"{max(column):.0f}" for column in zip(*found, strict=True))
            print(table_row(name, kernel, *best))


if __name__ == "__main__":
    main(sys.argv[1:] or ["llama3", "bert-uncased"])
