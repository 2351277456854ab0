"""Print the ids of a text as a JSON list."""

from argparse import ArgumentParser, Namespace

from isotok.cli.arguments import add_text, encode_text, load_model


def add_arguments(parser: ArgumentParser) -> None:
    add_text(parser)


def run(arguments: Namespace) -> None:
    print(encode_text(load_model(arguments), arguments).ids)
