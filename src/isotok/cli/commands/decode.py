"""Print the text of a list of ids."""

import re
from argparse import ArgumentParser, Namespace

from isotok.cli.arguments import add_input, add_model, load_model, read_input


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_input(parser, "IDS", "a JSON list, or numbers between spaces or commas", nargs="*")
    parser.add_argument(
        "--keep-special-tokens", action="store_true", help="print special tokens too"
    )
    parser.add_argument("-n", "--no-newline", action="store_true", help="add no final newline")


def run(arguments: Namespace) -> None:
    tokenizer = load_model(arguments)
    given = " ".join(arguments.given) if arguments.given else None
    ids = parse_ids(read_input(given, arguments.file))
    for token_id in dict.fromkeys(ids):
        # `decode` would pass over it, and a wrong model or a typing slip would go unnoticed.
        if token_id >= 2**32 or tokenizer.id_to_token(token_id) is None:
            raise ValueError(f"{arguments.model} has no token with the id {token_id}")
    text = tokenizer.decode(ids, skip_special_tokens=not arguments.keep_special_tokens)
    print(text, end="" if arguments.no_newline else "\n")


def parse_ids(text: str) -> list[int]:
    words = text.strip().removeprefix("[").removesuffix("]").replace(",", " ").split()
    for word in words:
        if not re.fullmatch("[0-9]{1,20}", word):
            raise ValueError(f"an id is a whole number from 0 up, not {word!r:.40}")
    return list(map(int, words))
