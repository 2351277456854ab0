"""Times the calls that the race lacks, each beside the fastest peer that has it.

    python benchmarks/calls.py qwen3 --python PEERS/bin/python V1/bin/python

Each library runs in a new process, under the first Python that has it: this one, then those given.
A peer whose results differ from isotok's counts all the same, and is marked with an asterisk.
"""

import argparse
import json
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from call_cases import make_cases
from contenders import PEERS, find_peers
from harness import rounded, table_head, table_row, tokenizer_json

import isotok

RUN_CASES = "import sys, call_cases; call_cases.main(*sys.argv[1:])"


def write_cases(name, folder):
    spec = json.loads(tokenizer_json(name)) | {"truncation": None, "padding": None}
    (folder / "tokenizer.json").write_text(json.dumps(spec, ensure_ascii=False), "utf-8")
    separator = next(token["content"] for token in spec["added_tokens"] if token["special"])
    cases = make_cases(isotok.Tokenizer.from_file(folder / "tokenizer.json"), separator)
    with (folder / "cases").open("wb") as file:
        for case in cases:
            pickle.dump(case, file)
    return {case.name: case.unit for case in cases if case.name}


def run(python, library, folder):
    """Each case's figure and digest. A peer that cannot load the tokenizer has none."""
    command = [Path(python).absolute(), "-c", RUN_CASES, library, folder]
    done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    if done.returncode and library == "isotok":
        sys.exit(done.stderr)
    if done.stderr:
        print(f"{library}: {done.stderr.splitlines()[-1][:150]}", file=sys.stderr)
    return dict(map(json.loads, done.stdout.splitlines()))


def compare(case, unit, ours, peers):
    """The cells of a row: isotok, the fastest peer and its figure, and how many times as fast."""
    own, digest = ours[case]
    leads = {
        label: own / found[case][0] if unit == "MB/s" else found[case][0] / own
        for label, found in peers.items()
        if case in found
    }
    if not leads:
        return "none", "", rounded(own), ""
    label = min(leads, key=leads.get)
    figure, their_digest = peers[label][case]
    mark = "" if their_digest == digest else r"\*"
    return label + mark, rounded(figure), rounded(own), f"{rounded(leads[label])}x"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tokenizer", help="a name in the zoo")
    parser.add_argument("--python", nargs="+", default=[], help="Pythons that have peers")
    parser.add_argument("--peers", nargs="*", choices=[*PEERS, "tokenizers_v1"], help="only these")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        units = write_cases(args.tokenizer, Path(scratch))
        ours = run(sys.executable, "isotok", scratch)
        peers = {
            label: run(python, library, scratch)
            for library, (python, label) in find_peers([sys.executable, *args.python]).items()
            if args.peers is None or library in args.peers
        }
    print(table_head([args.tokenizer, "unit", "fastest peer"], ["peer", "isotok", "lead"]))
    for case, unit in units.items():
        print(table_row(case, unit, *compare(case, unit, ours, peers)))


if __name__ == "__main__":
    main()
