"""`PREFIX.manifest.json`: what a job was, and what it came to. It is written last."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from isotok.corpus.parts import Tally

SUFFIX = ".manifest.json"
KIND = "isotok-corpus"
# Raised only when a field changes its meaning. Every release reads all earlier versions.
VERSION = 1
_COUNTS = ("documents", "tokens", "text_bytes")

Manifest = dict[str, Any]


def read_manifest(prefix: str | os.PathLike[str]) -> Manifest:
    """Takes a job's output prefix, or the path of the manifest itself."""
    return load_manifest(Path(os.fspath(prefix).removesuffix(SUFFIX) + SUFFIX))


def load_manifest(path: Path) -> Manifest:
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: not JSON: {error}") from None
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if type(version) is not int or manifest.get("format") != KIND:
        raise ValueError(f"{path}: not a manifest of `isotok corpus`")
    if version > VERSION:
        raise ValueError(f"{path}: format version {version} needs a later release of isotok")
    return dict(manifest)


def with_results(job: Manifest, tallies: Iterable[Tally], outputs: dict[str, int]) -> Manifest:
    """`outputs` has the size of each file, by name."""
    inputs = [source | dict.fromkeys(_COUNTS, 0) for source in job["inputs"]]
    lines = [0] * len(inputs)
    skipped = []
    for tally in tallies:
        number = tally["input"]
        path = inputs[number]["path"]
        skipped += [
            {"path": path, "line": lines[number] + line, "cause": cause}
            for line, cause in tally["faults"]
        ]
        lines[number] += tally["lines"]
        for name, value in tally.items():
            if name in _COUNTS:
                inputs[number][name] += value
    counts = {name: sum(source[name] for source in inputs) for name in _COUNTS}
    return job | {
        "inputs": inputs,
        "outputs": [{"name": name, "size": size} for name, size in outputs.items()],
        "counts": counts | {"skipped": len(skipped)},
        "skipped": skipped,
    }


def difference(old: Manifest, new: Manifest) -> str | None:
    """Why the work of one job is of no use to another."""
    if old["tokenizer"]["fingerprint"] != new["tokenizer"]["fingerprint"]:
        return "the tokenizer has changed"
    settings = old["options"] | old["framing"]
    for name, value in (new["options"] | new["framing"]).items():
        was = settings.get(name)
        # What was done without --skip-bad had no bad record, so it is the same with it.
        if was != value and not (name == "skip_bad" and value):
            return f"the setting {name} has changed from {was!r} to {value!r}"
    before, now = ([source["path"] for source in job["inputs"]] for job in (old, new))
    if before != now:
        changed = sorted(set(before) ^ set(now))
        how = f"{changed[0]} is {'new' if changed[0] in now else 'gone'}" if changed else ""
        return f"the inputs have changed: {how or 'their order or number differs'}"
    for was, source in zip(old["inputs"], new["inputs"], strict=True):
        if not source.items() <= was.items():
            return f"the input {source['path']} has changed"
    return None
