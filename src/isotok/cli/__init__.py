"""The `isotok` command.

Each module of `isotok.cli.commands` is a subcommand, imported only when it is run. The first line
of its docstring is its summary. It defines `add_arguments(parser)`, and `run(arguments)`, which
returns the exit status or None. An OSError, ValueError or MissingExtraError that it raises is
printed as one message, with status 2.
"""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from isotok import __version__
from isotok.extras import MissingExtraError

_COMMANDS = {path.stem: path for path in sorted(Path(__file__).parent.glob("commands/[a-z]*.py"))}
_MARK = "\0"  # No real argument can hold one.


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    if not words or words[0] not in _COMMANDS:
        overview = _overview()
        overview.parse_args(words)
        overview.print_help(sys.stderr)
        return 2
    try:
        status = _run(words[0], words[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (OSError, ValueError, MissingExtraError) as error:
        print(f"isotok: {_describe(error)}", file=sys.stderr)
        return 2
    return status


class _StoreOnce(argparse.Action):
    """argparse's own action keeps an option's last value, and silently forgets the others."""

    is_given = False

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        if option_string and self.is_given and getattr(namespace, self.dest) != values:
            raise argparse.ArgumentError(self, "takes one value, and was given two")
        self.is_given = True
        setattr(namespace, self.dest, values)


def _run(name: str, words: list[str]) -> int:
    command = importlib.import_module(f"isotok.cli.commands.{name}")
    parser = argparse.ArgumentParser(prog=f"isotok {name}", description=command.__doc__)
    parser.register("action", None, _StoreOnce)
    command.add_arguments(parser)
    return command.run(_parse(parser, words)) or 0


def _parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Only intermixed parsing lets an option stand between MODEL and TEXT, and it ignores `--`.

    So each word after that gets a mark, with which it cannot look like an option.
    """
    end = words.index("--") if "--" in words else len(words)
    marked = [*words[:end], *(_MARK + word for word in words[end + 1 :])]
    parsed = vars(parser.parse_intermixed_args(marked))
    return argparse.Namespace(**{name: _unmarked(value) for name, value in parsed.items()})


def _unmarked(value: object) -> object:
    if isinstance(value, list):
        return list(map(_unmarked, value))
    return value.removeprefix(_MARK) if isinstance(value, str) else value


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def _overview() -> argparse.ArgumentParser:
    import ast

    parser = argparse.ArgumentParser(
        prog="isotok", description="Tokenize text exactly as a model's tokenizer does."
    )
    parser.add_argument("--version", action="version", version=f"isotok {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, path in _COMMANDS.items():
        docstring = ast.get_docstring(ast.parse(path.read_bytes())) or ""
        commands.add_parser(name, help=docstring.partition("\n")[0])
    return parser
