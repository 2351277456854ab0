"""Times JSON Lines on disk to finished Megatron files, beside gigatoken and `tokenizers`.

`memory` is `encode_batch_flat` on the same texts, already parsed: the most that the job could do.
Every run is a new process, so no engine has seen the text. The ids that they write are compared.
"""

import argparse
import json
import lzma
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

ZOO = Path(__file__).resolve().parents[2] / "shared/zoo"
EOS = {"gpt2": "<|endoftext|>", "llama3": "<|end_of_text|>", "qwen3": "<|endoftext|>"}
# The script on `tokenizers` gets one line in so many.
SLOW_SHARE = 100


def with_isotok(model: str, eos: str, source: str, out: str):
    from isotok import Tokenizer
    from isotok.corpus import tokenize_corpus

    tokenizer = Tokenizer.from_file(model)
    return lambda: tokenize_corpus(tokenizer, source, out, eos=eos, overwrite=True)


def with_gigatoken(model: str, eos: str, source: str, out: str):
    """Only dumps its result: no BOS or EOS, and no index to speak of."""
    import awkward
    import gigatoken
    import numpy as np

    tokenizer = gigatoken.Tokenizer(model)

    def job():
        rows = tokenizer.encode_files(gigatoken.JsonlFileSource([source]))
        dtype = np.uint16 if tokenizer.vocab_size < 65_500 else np.uint32
        awkward.to_numpy(awkward.flatten(rows)).astype(dtype, copy=False).tofile(f"{out}.bin")
        awkward.to_numpy(awkward.num(rows)).tofile(f"{out}.idx")
        os.sync()

    return job


def in_memory(model: str, eos: str, source: str, out: str):
    import pyarrow.json

    from isotok import Tokenizer

    tokenizer = Tokenizer.from_file(model)
    options = pyarrow.json.ReadOptions(block_size=1 << 24)
    texts = pyarrow.json.read_json(source, options)["text"].cast("large_string").combine_chunks()
    return lambda: tokenizer.encode_batch_flat(texts, encode_special_tokens=True)


def encode_line(line: bytes) -> list[int]:
    return [*reference.encode(json.loads(line)["text"]).ids, eos_id]


def with_tokenizers(model: str, eos: str, source: str, out: str):
    """As Megatron's preprocess_data.py: a process for each core, and 32 lines at a time."""
    import multiprocessing

    import numpy as np
    from tokenizers import Tokenizer

    global reference, eos_id
    reference = Tokenizer.from_file(model)
    reference.encode_special_tokens = True
    eos_id = reference.token_to_id(eos)
    dtype = np.uint16 if reference.get_vocab_size() < 65_500 else np.int32
    pool = multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0)))

    def job():
        lengths = []
        with pool, Path(source).open("rb") as lines, Path(f"{out}.bin").open("wb") as file:
            for ids in pool.imap(encode_line, lines, 32):
                file.write(np.array(ids, dtype).tobytes())
                lengths.append(len(ids))
        np.array(lengths, np.int64).tofile(f"{out}.idx")

    return job


ENGINES = {
    "isotok": with_isotok,
    "memory": in_memory,
    "gigatoken": with_gigatoken,
    "tokenizers": with_tokenizers,
}


def run_once(engine: str, *arguments: str) -> None:
    job = ENGINES[engine](*arguments)
    start = time.perf_counter()
    _result = job()  # which is freed once the clock has stopped
    seconds = time.perf_counter() - start
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    print(json.dumps({"job": seconds, "peak": int(peak) * 1024}))


def measure(python: str, engine: str, model: Path, eos: str, source: Path, out: Path) -> dict:
    for old in out.parent.glob(f"{out.name}.*"):
        old.unlink()
    os.sync()
    start = time.perf_counter()
    # -P keeps this folder off the path, where its scripts could hide a package.
    command = [python, "-P", __file__, "--once", engine, model, eos, source, out]
    # As `isotok corpus` does, and for all alike: idle BLAS threads spin when NumPy is imported.
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    figures = json.loads(subprocess.check_output(command, env=variables))
    return figures | {"process": time.perf_counter() - start, "size": source.stat().st_size}


def check_ids(folder: Path, has_gigatoken: bool) -> None:
    import numpy as np

    from isotok.corpus import read_manifest

    manifest = read_manifest(folder / "isotok")
    ids = np.memmap(folder / "isotok.bin", manifest["dtype"], "r")
    lengths = np.fromfile(folder / "isotok.idx", "<i4", manifest["counts"]["documents"], offset=34)
    if (folder / "tokenizers.bin").exists():
        is_shared = np.repeat(np.arange(len(lengths)) % SLOW_SHARE == 0, lengths)
        assert np.array_equal(ids[is_shared], np.fromfile(folder / "tokenizers.bin", ids.dtype))
    if has_gigatoken:
        ends, prefix = np.cumsum(lengths), len(manifest["framing"]["prefix_ids"])
        framing = np.concatenate([ends - 1, *(ends - lengths + i for i in range(prefix))])
        if not np.array_equal(
            np.delete(ids, framing), np.fromfile(folder / "gigatoken.bin", ids.dtype)
        ):
            print("    gigatoken's ids differ")


def compare(options: argparse.Namespace, folder: Path) -> None:
    whole, share, model = options.input, folder / "share.jsonl", folder / "tokenizer.json"
    if not options.no_tokenizers:
        with whole.open("rb") as lines:
            share.write_bytes(b"".join(islice(lines, 0, None, SLOW_SHARE)))
    lanes = {"isotok": (sys.executable, whole), "memory": (sys.executable, whole)}
    if options.gigatoken:
        lanes["gigatoken"] = (options.gigatoken, whole)
    if not options.no_tokenizers:
        lanes["tokenizers"] = (sys.executable, share)
    print(f"{whole.stat().st_size / 1e6:.0f} MB; best of {options.rounds}")
    for name in options.tokenizers:
        packed = ZOO / f"tokenizers/{name}/tokenizer.json.xz"
        model.write_bytes(lzma.decompress(packed.read_bytes()))
        runs = {engine: [] for engine in lanes}
        for _ in range(options.rounds):
            for engine, (python, source) in lanes.items():
                figures = measure(python, engine, model, EOS[name], source, folder / engine)
                runs[engine].append(figures)
        report(name, runs)
        if not options.no_check:
            check_ids(folder, "gigatoken" in lanes)


def report(name: str, runs: dict[str, list[dict]]) -> None:
    """The job starts with the tokenizer loaded. The process has imports and loading too."""
    size, seconds = runs["isotok"][0]["size"], {}
    for engine, figures in runs.items():
        job = min(each["job"] for each in figures) * size / figures[0]["size"]
        process = job + min(each["process"] - each["job"] for each in figures)
        seconds[engine] = job, process
        print(
            f"{name:<8}{engine:<11}"
            f"job {size / job / 1e6:5.1f} MB/s (isotok {job / seconds['isotok'][0]:4.2f}x)"
            f"  process {process:5.2f} s (isotok {process / seconds['isotok'][1]:4.1f}x)"
            f"  peak {max(each['peak'] for each in figures) / 1e6:.0f} MB",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigatoken", metavar="PYTHON", help="an interpreter that has gigatoken")
    parser.add_argument("--no-tokenizers", action="store_true", help="leave out the slow script")
    parser.add_argument("--tokenizers", nargs="+", choices=EOS, default=list(EOS))
    parser.add_argument("input", type=Path, help="JSON Lines with the field `text`, no text twice")
    parser.add_argument("--no-check", action="store_true", help="do not compare the ids")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", help="where to write (default: the temporary folder)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        compare(options, Path(folder))


if __name__ == "__main__":
    run_once(*sys.argv[2:]) if sys.argv[1:2] == ["--once"] else main()
