"""Print the number of tokens in a text."""

from argparse import ArgumentParser, Namespace

from isotok.cli.arguments import add_text, encode_text, load_model


def add_arguments(parser: ArgumentParser) -> None:
    add_text(parser)


def run(arguments: Namespace) -> None:
    print(len(encode_text(load_model(arguments), arguments)))
