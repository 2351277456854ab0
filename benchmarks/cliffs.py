"""Times `encode(text).ids` for every tokenizer of the zoo on every text, to find cliffs.

    python benchmarks/cliffs.py [NAME...]

A cliff is a cell under a third of the rate of the tokenizer's relative in the race. Figures are
MB/s of one thread's CPU time, on unseen documents after a warm-up on others of the same text.
It fails if there is a cliff, unless the tokenizer has a pattern that needs Oniguruma.
"""

import sys
import time

from harness import TEXTS, documents, seconds, table_head, table_row, tokenizer_json, utf8_size

import isotok

# Each tokenizer of the race, and those that are most like it.
RELATIVES = {
    "gpt2": "roberta whisper smollm2 starcoder modernbert command-r falcon clip nougat",
    "llama3": "cl100k glm",
    "qwen3": "",
    "deepseek-v3": "",
    "o200k": "mistral-nemo kimi minimax",
    "llama2": "phi3 mistral-v1 yi",
    "gemma3": "gemma2",
    "t5": "albert xlnet llm-jp",
    "xlm-roberta": "",
    "bert-uncased": "bert-multilingual minilm",
}
NEED_ONIGURUMA = {"nougat"}
TEXT_BYTES = 1_200_000
WARM_UP_SHARE = 0.6
CLIFF = 1 / 3


def rates(name, texts):
    isotok.set_threads(1)
    tokenizer = isotok.Tokenizer.from_buffer(tokenizer_json(name))
    tokenizer.no_truncation()
    tokenizer.no_padding()

    def encode(batch):
        for text in batch:
            _ = tokenizer.encode(text).ids

    def rate(batch):
        cut = int(len(batch) * WARM_UP_SHARE)
        encode(batch[:cut])
        return utf8_size(batch[cut:]) / seconds(encode, batch[cut:], clock=time.thread_time) / 1e6

    return list(map(rate, texts))


def main(chosen):
    texts = [documents(name, TEXT_BYTES) for name in TEXTS]
    print(table_head(["tokenizer", "relative"], TEXTS))
    cliffs = []
    for relative, names in RELATIVES.items():
        others = [name for name in names.split() if not chosen or name in chosen]
        if chosen and not others and relative not in chosen:
            continue
        standard = rates(relative, texts)
        print(table_row(relative, "", *(f"{rate:.0f}" for rate in standard)))
        for name in others:
            cells = []
            for text, rate, expected in zip(TEXTS, rates(name, texts), standard, strict=True):
                is_cliff = rate < CLIFF * expected
                cells.append(f"**{rate:.0f}**" if is_cliff else f"{rate:.0f}")
                if is_cliff:
                    cliffs.append((name, f"{name} on {text}: {rate / expected:.2f} of {relative}"))
            print(table_row(name, relative, *cells), flush=True)
    print("", *(line for _, line in cliffs), f"{len(cliffs)} cliffs", sep="\n")
    return any(name not in NEED_ONIGURUMA for name, _ in cliffs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
