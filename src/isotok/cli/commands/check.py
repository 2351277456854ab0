"""Check whether your libraries tokenize a model as its own files say.

Prints the pipeline and what is amiss in it. Exits with 1 if a library, or the model
that --against names, gives other ids.
"""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from isotok.check.against import with_comparison
from isotok.check.probes import passages
from isotok.check.report import check
from isotok.cli.arguments import add_model, load_options, read_text
from isotok.cli.printing import quote, visible
from isotok.loading.loader import load, read_checkpoint


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "-f", "--file", action="append", default=[], help="also compare on this UTF-8 text"
    )
    parser.add_argument(
        "--against",
        metavar="BASE",
        help="also compare with the model that MODEL was converted from",
    )
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run(arguments: Namespace) -> int:
    texts = [passage for file in arguments.file for passage in passages(read_text(file))]
    checkpoint = read_checkpoint(arguments.model, **load_options(arguments))
    report = check(checkpoint, texts, arguments.revision)
    if arguments.against is not None:
        report = with_comparison(report, checkpoint.tokenizer, load(arguments.against), texts)
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        print("\n".join(map(visible, _lines(report))))
    return int(report["ids_differ"])


def _lines(report: dict[str, Any]) -> list[str]:
    lines = [f"{report['model']} ({report['format']})"]
    lines += [f"  {name:15} {text}" for name, text in report["pipeline"].items()]
    lines += ["", "Findings" if report["findings"] else "No findings"]
    for finding in report["findings"]:
        lines.append(f"  {finding['kind']}: {finding['message']}")
        for example in finding["examples"]:
            theirs = f", but there {example['their_ids']}" if "their_ids" in example else ""
            lines.append(f"      {quote(example['text'])}: {example['ids']}{theirs}")
    lines += ["", "Compared with" if report["compared"] else "No other library was compared"]
    return lines + [f"  {name:15} {result}" for name, result in report["compared"].items()]
