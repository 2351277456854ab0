"""Times `--chat` from JSON Lines to Parquet, beside `datasets.map` with `apply_chat_template`.

The conversations are made of the texts in a JSON Lines file. Both have a process for each core
and start with the model loaded; `datasets` has its table loaded too. It gets a share of the
conversations, and its time past the start is scaled. Their ids and masks must be the same.
"""

import argparse
import json
import os
import random
import tempfile
import time
from itertools import islice
from pathlib import Path

import datasets
import pyarrow.parquet
from transformers import AutoTokenizer

import isotok
from isotok.corpus import tokenize_corpus

SLOW_SHARE = 8


def conversations(source: Path):
    """One to three exchanges, of about 2.3 KB in all."""
    choose = random.Random(0)
    with source.open("rb") as lines:
        for line in lines:
            text = json.loads(line)["text"]
            while len(text) > 3000:
                messages = []
                for role, longest in [("user", 500), ("assistant", 1700)] * choose.randint(1, 3):
                    size = choose.randrange(20, longest)
                    messages.append({"role": role, "content": text[:size].strip() or "?"})
                    text = text[size:]
                yield json.dumps({"messages": messages}) + "\n"


def compare(options: argparse.Namespace, folder: Path) -> None:
    lines = list(islice(conversations(options.input), options.count))
    (folder / "all.jsonl").write_text("".join(lines))
    share = datasets.Dataset.from_list(list(map(json.loads, lines[: len(lines) // SLOW_SHARE])))
    ours, theirs = isotok.load(options.model), AutoTokenizer.from_pretrained(options.model)
    if options.template:
        ours.chat_template = theirs.chat_template = options.template.read_text("utf-8")
    # transformers can make a mask only where the template marks the replies.
    has_mask = "endgeneration" in ours.chat_template

    start = time.perf_counter()
    tokenize_corpus(ours, folder / "all.jsonl", folder / "out", format="parquet", chat=True)
    seconds = time.perf_counter() - start

    def apply(row):
        return theirs.apply_chat_template(row["messages"], return_assistant_tokens_mask=has_mask)

    def timed_map(rows):
        cores, start = len(os.sched_getaffinity(0)), time.perf_counter()
        mapped = rows.map(apply, num_proc=cores, remove_columns="messages", new_fingerprint="new")
        return mapped, time.perf_counter() - start

    (_, start_up), (mapped, whole) = timed_map(share.select(range(64))), timed_map(share)
    slow_seconds = start_up + (whole - start_up) * (len(lines) - 64) / (len(share) - 64)

    written = pyarrow.parquet.read_table(folder / "out.parquet")
    for name in ("input_ids", "assistant_masks")[: 1 + has_mask]:
        pairs = zip(written[name][:500].to_pylist(), mapped[:500][name], strict=True)
        assert all(own == other for own, other in pairs), name
    print(
        f"{len(lines):,} conversations, {sum(map(len, lines)) / 1e6:.0f} MB:"
        f" isotok {len(lines) / seconds:,.0f}/s, datasets {len(lines) / slow_seconds:,.0f}/s"
        f"{'' if has_mask else ' (without masks)'}, {slow_seconds / seconds:.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("input", type=Path, help="JSON Lines with the field `text`")
    parser.add_argument("--template", type=Path, help="a Jinja file, in place of the model's")
    parser.add_argument("--count", type=int, default=64_000, help="of conversations")
    options = parser.parse_args()
    datasets.disable_progress_bars()
    with tempfile.TemporaryDirectory() as folder:
        compare(options, Path(folder))


if __name__ == "__main__":
    main()
