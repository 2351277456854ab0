"""Writes the race's tables into docs/performance.md, and its chart to docs/race.svg.

python ../shared/race/race.py --json race.json
python benchmarks/race_report.py race.json
"""

import argparse
import json
import sys
from pathlib import Path
from typing import NamedTuple

from harness import SHARED, rounded, table_head, table_row, tokenizer_json
from race_chart import chart

sys.path.append(str(SHARED / "race"))
import race

DOCS = Path(__file__).resolve().parents[1] / "docs"
START, END = "<!-- race_report.py writes from here -->", "<!-- to here -->"
KINDS = ("byte-level BPE", "other models")
PEER_NAMES = {"tokenizers": "tokenizers 0.23", "tokenizers_v1": "tokenizers 1.0"}


class Cell(NamedTuple):
    tokenizer: str
    kind: str
    name: str
    ours: float  # as in the race, 0 if isotok failed or got a document wrong
    peer: str
    theirs: float
    reference: float | None

    @property
    def job(self):
        return self.name.partition(":")[0]

    @property
    def lead(self):
        return self.ours / self.theirs


def read_cells(results):
    """Leaves out the cells that no peer gets right, as the race does."""
    for tokenizer, rows in results.items():
        kind = KINDS[b'"ByteLevel"' not in tokenizer_json(tokenizer)]
        for name, row in rows.items():
            for peer in race.ranked_peers(row)[:1]:
                ours = row["isotok"]["rate"] if row.get("isotok", {}).get("wrong") == 0 else 0.0
                reference = row.get("tokenizers", {}).get("rate")
                yield Cell(tokenizer, kind, name, ours, peer, row[peer]["rate"], reference)


def group(cells):
    """The cells of each job and kind."""
    groups = {
        (job, kind): [cell for cell in cells if (cell.job, cell.kind) == (job, kind)]
        for job in race.GOALS
        for kind in KINDS
    }
    return {key: found for key, found in groups.items() if found}


def mean_lead(cells):
    return race.mean([cell.lead for cell in cells])


def means_table(groups):
    figures = ["goal", "mean lead", "lowest", "mean lead over tokenizers 0.23"]
    yield table_head(["job", "models"], figures)
    for (job, kind), cells in groups.items():
        lead, goal = mean_lead(cells), race.GOALS[job][KINDS.index(kind)]
        over_reference = race.mean([c.ours / c.reference for c in cells if c.reference])
        yield table_row(
            f"`{job}`",
            kind,
            f"{goal}x" + ", not met" * (lead < goal),
            f"**{lead:.2f}x**",
            f"{min(cell.lead for cell in cells):.2f}x",
            f"{rounded(over_reference)}x",
        )


def describe(cell):
    if cell is None:
        return "no right peer"
    if not cell.ours:
        return "**failed**"
    rates = cell.ours, cell.theirs
    ours, theirs = (rounded(1000 / rate if cell.job == "load" else rate) for rate in rates)
    return f"**{cell.lead:.2f}x**<br>{ours} / {theirs}<br>{PEER_NAMES.get(cell.peer, cell.peer)}"


def cells_table(kind, cells):
    found = {(cell.name, cell.tokenizer): cell for cell in cells if cell.kind == kind}
    tokenizers = list(dict.fromkeys(tokenizer for _, tokenizer in found))
    if tokenizers:
        yield table_head([kind], tokenizers)
    for name in dict.fromkeys(name for name, _ in found):
        label = f"`{name}`, {'ms' if name == 'load' else 'MB/s'}"
        yield table_row(label, *(describe(found.get((name, column))) for column in tokenizers))


def tables(cells):
    parts = [
        "\n".join(means_table(group(cells))),
        "Each cell below has the lead, isotok's figure / the peer's figure, and the peer's name.",
        *("\n".join(cells_table(kind, cells)) for kind in KINDS),
    ]
    return "\n\n".join(filter(None, parts))


def headlines(groups):
    """The chart's panels: mean rates of `ids` by kind, and mean leads by job."""
    rates, leads = {}, {}
    for (job, kind), cells in groups.items():
        leads.setdefault(job, {})[kind] = mean_lead(cells)
        if job == "ids":
            rates[kind] = {
                "isotok": race.mean([cell.ours for cell in cells]),
                "fastest peer": race.mean([cell.theirs for cell in cells]),
                "tokenizers 0.23": race.mean([cell.reference for cell in cells if cell.reference]),
            }
    return rates, leads


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path, help="the file of race.py --json")
    parser.add_argument("--docs", type=Path, default=DOCS, help="the folder of performance.md")
    args = parser.parse_args()
    cells = list(read_cells(json.loads(args.results.read_bytes())))
    groups = group(cells)
    if not any(job == "ids" for job, _ in groups):
        parser.error(f"{args.results} has no `ids` cell, which the chart needs")
    page = args.docs / "performance.md"
    before, _, rest = page.read_text("utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        parser.error(f"{page} lacks the lines {START} and {END}")
    page.write_text(f"{before}{START}\n\n{tables(cells)}\n\n{END}{after}", "utf-8")
    (args.docs / "race.svg").write_text(chart(*headlines(groups), KINDS), "utf-8")


if __name__ == "__main__":
    main()
