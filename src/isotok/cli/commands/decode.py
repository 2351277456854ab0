"""Print the text of a list of ids."""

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
    words = split_ids(read_input(given, arguments.file))
    id_of = {word: parse_id(word) for word in dict.fromkeys(words)}
    for token_id in id_of.values():
        # `decode` would pass over it, and a wrong model or a typing slip would go unnoticed.
        if token_id >= 2**32 or tokenizer.id_to_token(token_id) is None:
            raise ValueError(f"{arguments.model} has no token with the id {token_id}")
    ids = list(map(id_of.__getitem__, words))
    text = tokenizer.decode(ids, skip_special_tokens=not arguments.keep_special_tokens)
    print(text, end="" if arguments.no_newline else "\n")


def split_ids(text: str) -> list[str]:
    return text.strip().removeprefix("[").removesuffix("]").replace(",", " ").split()


def parse_id(word: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) <= 20):
        raise ValueError(f"an id is a whole number from 0 up, not {word!r:.40}")
    return int(word)
