"""The plugin inside vLLM and SGLang, beside the engines' own tokenizing, with Qwen3's tokenizer.

    python benchmarks/serving_engines.py [front-end] [strings] [sglang] [stream]

It takes the engines as the tests do: see `tests/vllm_server.py`. Needs psutil.
"""

import importlib
import lzma
import os
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import ZOO, documents, pieces, rounded, seconds, table_head, table_row

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path += [str(TESTS), str(TESTS / "integrations/engines")]
STEPS, TOP, REQUESTS = 100, 20, 25
SERVER_OPTIONS = [
    *("--hf-overrides", '{"vocab_size": 151936}'),
    *("--max-model-len", "8192", "--max-num-batched-tokens", "16384"),
]


def unpack(name, folder):
    for file in (ZOO / "tokenizers" / name).iterdir():
        content = file.read_bytes()
        unpacked = lzma.decompress(content) if file.suffix == ".xz" else content
        (folder / file.name.removesuffix(".xz")).write_bytes(unpacked)
    return folder


def english(size):
    return "\n\n".join(documents("english", size))


def front_end(model):
    """The API server's processor time for a chat that streams 100 scripted tokens."""
    import psutil
    from vllm_server import MODEL, vllm_serving

    import isotok

    text = english(1_500_000)
    script = {"fake": 1, "force": ",".join(map(str, isotok.load(model).encode(text[:900]).ids))}
    body = {"model": MODEL, "stream": True, "max_tokens": STEPS, "vllm_xargs": script}
    body["stop"] = ["zzz1", "zzz2", "zzz3"]
    prompts = iter(pieces(text, 27_000))
    short = iter(pieces(text[-200_000:], 600))
    cases = {
        "140 tokens": [({}, next(short)) for _ in range(REQUESTS + 2)],
        "6,000 tokens": [({}, next(prompts)) for _ in range(REQUESTS + 2)],
        "140 tokens, with the top 20 logprobs": [
            ({"logprobs": True, "top_logprobs": TOP}, next(short)) for _ in range(REQUESTS + 2)
        ],
    }
    times = {name: [] for name in cases}
    for switch in "0", "1":
        with vllm_serving("--tokenizer", model, *SERVER_OPTIONS, ISOTOK=switch) as server:
            process = psutil.Process(server.process.pid)
            for name, requests in cases.items():
                for index, (fields, prompt) in enumerate(requests):
                    if index == 2:  # the first ones warm up
                        before = sum(process.cpu_times()[:2])
                    request = body | fields | {"messages": [{"role": "user", "content": prompt}]}
                    json_body = {"Content-Type": "application/json"}
                    assert server.post("/v1/chat/completions", request, **json_body).status == 200
                times[name].append(1e3 * (sum(process.cpu_times()[:2]) - before) / REQUESTS)
    print(table_head(["prompt"], ["stock, ms", "isotok, ms"]))
    for name, figures in times.items():
        print(table_row(name, *map(rounded, figures)))


def strings(model):
    from vllm_server import environment, install_isotok

    with TemporaryDirectory() as site:
        variables = {"PYTHONPATH": install_isotok(site), "VLLM_NO_USAGE_STATS": "1"}
        command = [environment() / "bin/python", __file__, "strings-in-vllm", model]
        subprocess.run(command, env=os.environ | variables, check=True)


def strings_in_vllm(model):
    """vLLM's step that makes the strings, for a request's 100 rows of 21 ids from unseen text."""
    del sys.path[0]  # transformers would take our kernels.py for the package of that name
    import numpy as np
    from vllm.tokenizers import hf
    from vllm.v1.engine.logprobs import LogprobsProcessor

    import isotok
    from isotok.integrations.engines import vllm

    ids = isotok.load(model).encode(english(600_000)).ids
    requests = [
        np.array(part).reshape(STEPS, 1, TOP + 1) for part in pieces(ids, STEPS * (TOP + 1))
    ]

    def measure(title):
        tokenizer = hf.maybe_make_thread_pool(hf.CachedHfTokenizer.from_pretrained(model))
        processor = LogprobsProcessor(tokenizer, [], None, 0.0, TOP, None)

        def request(rows):
            for row in rows:
                processor._decode_rows(row, [])

        print(f"{title}: {1e3 * statistics.median(seconds(request, r) for r in requests):.2f} ms")

    measure("stock")
    isotok.patch_transformers()
    measure("on isotok's backend")
    vllm.install(report=None)
    measure("with labels")


def sglang(model):
    """SGLang's own call for a chat's text. Its parallel encoder stands down under the patch."""
    import wheels
    from partial_import import import_only
    from transformers import AutoTokenizer

    import isotok

    sys.path.append(str(wheels.unpacked("sglang==1.0.1", python_only=True)))
    encoder = "srt.entrypoints.openai.parallel_prompt_encode"
    import_only("sglang", encoder, "srt.environ")
    parallel = importlib.import_module(f"sglang.{encoder}")
    turns = (f"<|im_start|>user\n{turn}<|im_end|>\n" for turn in pieces(english(4_000_000), 4000))
    groups = [["".join(next(turns) for _ in range(count)) for _ in range(5)] for count in (10, 100)]

    def column(encode):
        tokenizer = AutoTokenizer.from_pretrained(model)
        times = [[seconds(encode, tokenizer, text) for text in texts] for texts in groups]
        return [rounded(1e3 * statistics.median(each)) for each in times]

    columns = [column(lambda tok, text: tok.encode(text)), column(parallel.parallel_prompt_encode)]
    isotok.patch_transformers()
    columns.append(column(parallel.parallel_prompt_encode))
    print(table_head(["characters"], ["stock, ms", "SGLang's parallel, ms", "isotok, ms"]))
    for texts, *times in zip(groups, *columns, strict=True):
        print(table_row(f"{len(texts[0]):,}", *times))
    print("the parallel encoder was in use:", parallel._parallel_ok)
    isotok.unpatch_transformers()


def stream(model):
    import tokenizers
    from transformers import AutoTokenizer

    import isotok
    from isotok.decoders import DecodeStream

    kinds = {"stock": (tokenizers.decoders.DecodeStream, AutoTokenizer.from_pretrained(model))}
    isotok.patch_transformers()
    patched = AutoTokenizer.from_pretrained(model)
    kinds |= {
        "own": (DecodeStream, patched),
        "patched": (tokenizers.decoders.DecodeStream, patched),
    }
    ids = patched.encode(english(400_000))

    def steps(step, backend):
        for token_id in ids:
            step(backend, token_id)

    for name, (kind, tokenizer) in kinds.items():
        best = min(seconds(steps, kind().step, tokenizer.backend_tokenizer) for _ in range(5))
        print(f"{name} DecodeStream: {1e9 * best / len(ids):.0f} ns a step")
    isotok.unpatch_transformers()


if __name__ == "__main__":
    parts = {"front-end": front_end, "strings": strings, "sglang": sglang, "stream": stream}
    if sys.argv[1:2] == ["strings-in-vllm"]:
        strings_in_vllm(sys.argv[2])
    else:
        with TemporaryDirectory() as folder:
            unpack("qwen3", Path(folder))
            for name in sys.argv[1:] or parts:
                parts[name](folder)
