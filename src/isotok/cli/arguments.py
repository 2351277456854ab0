"""Arguments that several commands share: the model, and the text to work on."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace, _ActionsContainer
from pathlib import Path
from typing import Any

from isotok.cli.printing import quote
from isotok.encoding.encoding import Encoding
from isotok.loading.loader import load
from isotok.loading.model_tokenizer import ModelTokenizer


def add_model(parser: ArgumentParser, several: bool = False, optional: bool = False) -> None:
    """Adds MODEL, as `arguments.model`, and the options of `isotok.load`."""
    parser.add_argument(
        "model",
        metavar="MODEL",
        nargs="+" if several else "?" if optional else None,
        help="a tokenizer file, a model's folder or a name on the Hugging Face Hub",
    )
    add_load_options(parser)


def add_load_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("loading")
    group.add_argument("--revision", help="the branch, tag or commit on the hub")
    group.add_argument("--subfolder", help="the folder inside the model that holds the tokenizer")
    group.add_argument("--gguf-file", help="a GGUF file in the folder or hub repository")
    group.add_argument("--family", help="the pipeline of a vocabulary without a tokenizer.json")
    group.add_argument("--pattern", help="the split regex of a tiktoken rank file")


def load_options(arguments: Namespace) -> dict[str, Any]:
    """The keywords for `isotok.load`."""
    names = ("revision", "subfolder", "gguf_file", "family", "pattern")
    return {name: getattr(arguments, name) for name in names}


def load_model(arguments: Namespace) -> ModelTokenizer:
    return load(arguments.model, **load_options(arguments))


def add_input(
    parser: ArgumentParser, name: str, meaning: str, nargs: str = "?", with_file: bool = True
) -> None:
    parser.add_argument(
        "given", metavar=name, nargs=nargs, help=f"{meaning} (default: standard input)"
    )
    if with_file:
        parser.add_argument("-f", "--file", help=f"read {name} from this UTF-8 file")


def read_input(given: str | None, file: str | None) -> str:
    if given is None:
        return read_text("-" if file is None else file)
    if file is not None:
        raise ValueError("give the input as an argument or with --file, not both")
    if os.path.lexists(given) and given.strip("./"):
        note = f"isotok: {quote(given)} is taken as the input itself; to read that path, use -f"
        print(note, file=sys.stderr)
    return given


def check_standard_input(files: list[str]) -> None:
    if files.count("-") > 1:
        raise ValueError("standard input (-) can be read only once")


def read_text(file: str) -> str:
    """A file's text with its line ends untouched. `-` is standard input."""
    if not file:
        raise ValueError("a file's name is empty")
    content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    try:
        return content.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        name = "standard input" if file == "-" else file
        raise ValueError(f"{name}: not UTF-8: {error.reason} at byte {error.start}") from None


def add_text(parser: ArgumentParser, with_file: bool = True) -> None:
    """Adds MODEL, TEXT and the options that `encode_text` reads."""
    # A command's own `-f PATH...` takes a MODEL that follows it for one more path.
    add_model(parser, optional=not with_file)
    add_input(parser, "TEXT", "the text", with_file=with_file)
    # A chat template writes its own special tokens.
    either = parser.add_mutually_exclusive_group()
    add_special_tokens_option(either)
    either.add_argument(
        "--chat",
        action="store_true",
        help="TEXT is a JSON list of messages, to be encoded as a prompt for the next reply",
    )


def add_special_tokens_option(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--no-special-tokens",
        dest="add_special_tokens",
        action="store_false",
        help="leave out the tokens that the model puts around a text",
    )


def encode_text(tokenizer: ModelTokenizer, arguments: Namespace) -> Encoding:
    text = read_input(arguments.given, arguments.file)
    if arguments.chat:
        return encode_chat(tokenizer, text, arguments.file or "TEXT")
    return tokenizer.encode(text, add_special_tokens=arguments.add_special_tokens)


def encode_chat(tokenizer: ModelTokenizer, text: str, name: str) -> Encoding:
    try:
        return tokenizer.encode_chat(json.loads(text), add_generation_prompt=True)
    except (json.JSONDecodeError, RecursionError, TypeError) as error:
        raise ValueError(f"{name}: --chat takes a JSON list of messages: {error}") from None
