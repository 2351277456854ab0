"""Train a tokenizer on a corpus, or extend one.

By default it is a byte-level BPE. The folder opens with `isotok.load` and with AutoTokenizer.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from isotok.api.tokenizer import Tokenizer
from isotok.cli.arguments import add_load_options, load_options
from isotok.cli.corpus_inputs import add_inputs, input_options
from isotok.cli.printing import visible
from isotok.loading.loader import load
from isotok.training.progress import progress_for
from isotok.training.recipes import Extension, Lookalike, Recipe, default_model


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    add = parser.add_argument
    add("--out", metavar="FOLDER", required=True, help="where the tokenizer is saved")
    add("--overwrite", action="store_true", help="replace a tokenizer that is there")
    add("--vocab-size", metavar="N", type=int, required=True, help="tokens in all, old ones too")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--like", metavar="MODEL", help="take this model's pipeline and special tokens")
    add("--extend", metavar="MODEL", help="add merges to this BPE, and keep all its ids")
    add_load_options(parser)

    add = parser.add_argument_group("training").add_argument
    add("--special-token", metavar="TEXT", action="append", default=[], help="one more; repeatable")
    add("--min-frequency", metavar="N", type=int, help="learn no token that occurs less often")
    add("--max-token-length", metavar="N", type=int, help="merge only to fewer characters")
    add(
        "--hold-out",
        metavar="FRACTION",
        type=float,
        default=0.01,
        help="of the text, to measure on and not to train on (default: 0.01)",
    )
    add("--scheduler", metavar="ADDRESS", help="count words on this Dask cluster")


def run(arguments: Namespace) -> None:
    # NumPy's BLAS threads would spin on every other core for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from isotok.cli.corpus_words import count_corpus
    from isotok.corpus.texts import plan_texts

    _check(arguments)
    recipe = _recipe(arguments)
    shards = plan_texts(arguments.inputs, **input_options(arguments))
    _check_folder(Path(arguments.out), arguments.overwrite)
    words, findings = count_corpus(
        recipe.tokenizer, shards, arguments.hold_out, arguments.scheduler, progress_for(True)
    )
    if not len(words):
        advice = " that is not held out: pass --hold-out 0" if findings.sample else ""
        raise ValueError(f"the input has no text to train on{advice}")
    tokenizer = recipe.finish(words)
    tokenizer.save_pretrained(arguments.out)

    rows = {
        "text": f"{findings.trained_size:,} bytes, {len(words):,} distinct words",
        "vocabulary": f"{tokenizer.get_vocab_size():,} tokens",
    }
    if held_size := sum(len(text.encode()) for text in findings.sample):
        rows["measured on"] = f"{held_size:,} bytes that were held out"
        rows["bytes per token"] = f"{held_size / _token_count(tokenizer, findings.sample):.2f}"
        if name := arguments.like or arguments.extend:
            before = held_size / _token_count(recipe.base, findings.sample)
            rows["bytes per token"] += f" ({visible(name)}: {before:.2f})"
    elif arguments.hold_out:
        rows["measured on"] = "nothing, as there is too little text to hold any out"
    rows["folder"] = visible(arguments.out)
    print("\n".join(f"{name:<17}{value}" for name, value in rows.items()))
    if tokenizer.get_vocab_size() < arguments.vocab_size:
        print(f"The text does not yield {arguments.vocab_size:,} tokens", file=sys.stderr)
    if findings.skipped:
        print(f"Bad records skipped: {findings.skipped:,}", file=sys.stderr)


def _check(arguments: Namespace) -> None:
    if not 0 <= arguments.hold_out <= 0.5:
        raise ValueError(f"--hold-out must be from 0 to 0.5, not {arguments.hold_out}")
    for name in ("vocab_size", "min_frequency", "max_token_length"):
        if not 0 <= (getattr(arguments, name) or 0) < 1 << 24:
            raise ValueError(f"--{name.replace('_', '-')} must be from 0 to {(1 << 24) - 1}")
    given = [name for name, value in load_options(arguments).items() if value is not None]
    if given and arguments.like is None and arguments.extend is None:
        raise ValueError(f"--{given[0]} is for the MODEL of --like or --extend")


def _check_folder(folder: Path, overwrite: bool) -> None:
    """Before the work, so that none is lost."""
    if not overwrite and any(folder.glob("tokenizer*.json")):
        raise FileExistsError(f"{folder} holds a tokenizer: pass --overwrite to replace it")
    nearest = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if path.exists()
    )
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise PermissionError(f"{nearest} is not a folder that can be written")


def _recipe(arguments: Namespace) -> Recipe:
    name = arguments.like if arguments.extend is None else arguments.extend
    base = default_model() if name is None else load(name, **load_options(arguments))
    kind = Lookalike if arguments.extend is None else Extension
    recipe = kind(base, arguments.vocab_size, arguments.special_token)
    recipe.set_options(
        min_frequency=arguments.min_frequency, max_token_length=arguments.max_token_length
    )
    return recipe


def _token_count(tokenizer: Tokenizer, texts: list[str]) -> int:
    encodings = tokenizer.encode_batch_fast(texts, add_special_tokens=False)
    return max(sum(map(len, encodings)), 1)
