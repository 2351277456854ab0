"""Compare how well tokenizers suit your text.

Prints the tokens, the bytes per token, and the share of the text that is unknown or dropped.
"""

import json
from argparse import ArgumentParser, Namespace
from functools import reduce
from typing import Any

from isotok.check.coverage import Coverage, Usage
from isotok.cli.arguments import add_model, add_special_tokens_option, load_options
from isotok.cli.files import TextFiles, add_paths
from isotok.cli.printing import visible
from isotok.loading.loader import load

_HEADINGS = ("file", "model", "tokens", "bytes/token", "unknown", "dropped")


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] MODEL... -f PATH..."
    add_model(parser, several=True)
    add_paths(parser)
    add_special_tokens_option(parser)


def run(arguments: Namespace) -> None:
    if not arguments.paths:
        raise ValueError("name the text to compare on, with -f PATH...")
    files = TextFiles(arguments)
    meters = {
        name: Coverage(load(name, **load_options(arguments)), arguments.add_special_tokens)
        for name in arguments.model
    }
    paths: list[str] = []
    usages: dict[str, list[Usage]] = {name: [] for name in meters}
    for batch in files.batches():
        paths += [path for path, _ in batch]
        for name, meter in meters.items():
            usages[name] += meter.measure([text for _, text in batch])
    rows = [
        {"path": path, "model": name, **_figures(usages[name][index])}
        for index, path in enumerate(paths)
        for name in meters
    ]
    totals = [
        {"model": name, **_figures(reduce(Usage.plus, usages[name], Usage()))} for name in meters
    ]
    if arguments.json:
        print(json.dumps({"files": rows, "totals": totals, "passed_over": files.passed_over()}))
        return
    print("\n".join(_table(rows if files.is_one_file else rows + totals)))
    files.report_passed_over()


def _figures(usage: Usage) -> dict[str, Any]:
    return {
        "tokens": usage.tokens,
        "bytes": usage.bytes,
        "bytes_per_token": usage.bytes / usage.tokens if usage.tokens else None,
        "unknown": usage.unknown / max(usage.characters, 1),
        "dropped": usage.dropped / max(usage.characters, 1),
    }


def _table(rows: list[dict[str, Any]]) -> list[str]:
    lines = [_HEADINGS, *map(_cells, rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map("{:{}{}}".format, line, "<<>>>>", widths)) for line in lines]


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    ratio = row["bytes_per_token"]
    return (
        visible(row.get("path", "total")),
        visible(row["model"]),
        str(row["tokens"]),
        "-" if ratio is None else f"{ratio:.2f}",
        _percent(row["unknown"]),
        _percent(row["dropped"]),
    )


def _percent(share: float) -> str:
    """A small loss must not look like none."""
    return "<0.01%" if 0 < share < 0.0001 else f"{share:.2%}"
