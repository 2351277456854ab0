"""Show how a text is cut: coloured tokens on a terminal, a table in a pipe."""

import os
import sys
from argparse import ArgumentParser, Namespace
from itertools import cycle

from isotok.cli.arguments import add_text, encode_text, load_model
from isotok.cli.printing import counted, quote, visible

# Black on pale colours of the 256-colour palette, legible on light and dark terminals.
_BACKGROUNDS = (153, 223, 194, 218, 189)


def add_arguments(parser: ArgumentParser) -> None:
    add_text(parser)
    parser.add_argument(
        "--color",
        choices=("auto", "always", "never"),
        default="auto",
        help="`never` prints the table (default: colours on a terminal, unless NO_COLOR is set)",
    )


def run(arguments: Namespace) -> None:
    tokenizer = load_model(arguments)
    encoding = encode_text(tokenizer, arguments)
    ids = encoding.ids
    labels = {token_id: tokenizer.token_label(token_id) for token_id in set(ids)}
    on_terminal = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    if arguments.color == "always" or (arguments.color == "auto" and on_terminal):
        print("".join(map(_painted, map(labels.__getitem__, ids), cycle(_BACKGROUNDS))))
        print(counted(len(ids), "token"))
        return
    heads = {i: f"{i}\t{quote(label)}" for i, label in labels.items()}
    tokens = zip(ids, encoding.offsets, strict=True)
    rows = [f"{heads[token_id]}\t{start}\t{end}\n" for token_id, (start, end) in tokens]
    print("id\tlabel\tstart\tend\n", "".join(rows), sep="", end="")


def _painted(label: str, background: int) -> str:
    return f"\x1b[38;5;16;48;5;{background}m{visible(label)}\x1b[0m" + "\n" * label.count("\n")
