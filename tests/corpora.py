"""A small model, some documents, and readers of the finished files that share no code with ours."""

import functools
import io
import json
import random
import struct
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import tokenizers

WORDS = (
    *("the", "cat", "sat", "on", "a", "mat", "It's", "naïve", "日本語", "🙂", "2024", "x=1;"),
    *('"quoted"', "back\\slash", "\n", "\n\n", "\t", "  ", "\u2028", "\x00", "}\n{", "<eos>"),
)
TEMPLATE = (
    "{% if tools %}{{ tools | tojson }}{% endif %}"
    "{% for message in messages %}<bos>{{ message.role }}\n{{ message.content }}"
    "{% for call in message.tool_calls %}{{ call.function | tojson }}{% endfor %}<eos>{% endfor %}"
    "{% if add_generation_prompt %}<bos>assistant\n{% endif %}"
)
# Runs a module as `python -m` does, but fails before any socket leaves this machine.
ON_LOOPBACK = """
import runpy, sys
def watch(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        if arguments[1][0] not in ("127.0.0.1", "::1"):
            raise RuntimeError(f"{event} {arguments[1]}")
sys.addaudithook(watch)
sys.argv.pop(0)
runpy.run_module(sys.argv[0], run_name="__main__")
"""


def make_documents(count, seed=0, longest=60):
    choose = random.Random(seed)
    lengths = (choose.randrange(longest) for _ in range(count))
    return [" ".join(choose.choices(WORDS, k=length)) for length in lengths]


def make_conversations(count):
    texts = iter(make_documents(4 * count, longest=20))
    roles = [("user", "assistant") * (1 + number % 2) for number in range(count)]
    return [[{"role": role, "content": next(texts)} for role in each] for each in roles]


@functools.cache
def model_json():
    """A byte-level BPE that adds a BOS, with truncation and padding left in its file."""
    model = tokenizers.Tokenizer(tokenizers.models.BPE())
    model.pre_tokenizer = steps = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    model.decoder = tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=300,
        special_tokens=["<bos>", "<eos>"],
        initial_alphabet=steps.alphabet(),
        show_progress=False,
    )
    model.train_from_iterator([" ".join(WORDS[:-1])] * 3, trainer)
    model.post_processor = tokenizers.processors.TemplateProcessing(
        "<bos> $A", special_tokens=[("<bos>", 0)]
    )
    model.enable_truncation(8)
    model.enable_padding(length=16)
    return model.to_str()


def write_model(folder, text=None, eos_token="<eos>"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer.json").write_text(text or model_json(), "utf-8")
    (folder / "tokenizer_config.json").write_text(
        json.dumps({"eos_token": eos_token, "chat_template": TEMPLATE})
    )
    return folder


def expected_rows(documents, suffix=(1,), text=None):
    reference = tokenizers.Tokenizer.from_str(text or model_json())
    reference.no_truncation()
    reference.no_padding()
    reference.encode_special_tokens = True
    return [[*reference.encode(document).ids, *suffix] for document in documents]


def jsonl(documents, field="text", **options):
    return "".join(json.dumps({field: text}, **options) + "\n" for text in documents).encode()


def read_rows(prefix, kind="megatron"):
    if kind == "parquet":
        import pyarrow.parquet

        return pyarrow.parquet.read_table(f"{prefix}.parquet")["input_ids"].to_pylist()
    if kind == "npy":
        ids, starts = np.load(f"{prefix}.npy"), np.load(f"{prefix}.starts.npy")
        return [ids[start:end].tolist() for start, end in pairwise(starts)]
    index, data = Path(f"{prefix}.idx").read_bytes(), Path(f"{prefix}.bin").read_bytes()
    code, count = struct.unpack_from("<BQ", index, 17)
    lengths = np.frombuffer(index, "<i4", count, 34)
    offsets = np.frombuffer(index, "<i8", count, 34 + 4 * count)
    dtype = {8: "<u2", 4: "<i4"}[code]
    return [np.frombuffer(data, dtype, *row).tolist() for row in zip(lengths, offsets, strict=True)]


def contents(folder):
    """Everything in a folder, by name. A folder in it has no bytes."""
    return {path.name: path.is_file() and path.read_bytes() for path in Path(folder).iterdir()}


def start(module, *arguments, **options):
    command = [sys.executable, "-c", ON_LOOPBACK, module, *map(str, arguments)]
    return subprocess.Popen(command, text=True, **options)


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, "the process ended too soon"
        assert time.monotonic() < deadline
        time.sleep(0.002)


def has_checkpoint(prefix):
    return Path(f"{prefix}.isotok-partial/checkpoint").exists()


def parquet(column, **options):
    import pyarrow.parquet

    sink = io.BytesIO()
    table = pyarrow.table({"id": range(len(column)), "text": column})
    pyarrow.parquet.write_table(table, sink, row_group_size=7, **options)
    return sink.getvalue()
