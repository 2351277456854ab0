"""`PREFIX.manifest.json`: what a job was, and what it came to. It is written last."""

import json
import os
from pathlib import Path
from typing import Any

from isotok.corpus.ledger import InputCounts
from isotok.corpus.writing import Output

SUFFIX = ".manifest.json"
KIND = "isotok-corpus"
# Raised only when a field changes its meaning. Every release reads all earlier versions.
VERSION = 2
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


def with_results(
    job: Manifest, tallies: list[InputCounts], outputs: list[Output], sizes: dict[str, int]
) -> Manifest:
    """`sizes` has the size of each file, by name."""
    pairs = list(zip(job["inputs"], tallies, strict=True))
    inputs = [source | {name: getattr(tally, name) for name in _COUNTS} for source, tally in pairs]
    skipped = [
        {"path": source["path"], "line": line, "cause": cause}
        for source, tally in pairs
        for line, cause in tally.faults
    ]
    counts = {name: sum(source[name] for source in inputs) for name in _COUNTS}
    splits = {
        name: {"documents": output.documents, "tokens": output.tokens, "rows": output.rows}
        for name, output in zip(("train", "validation"), outputs, strict=False)
    }
    return job | {
        "inputs": inputs,
        "outputs": [{"name": name, "size": size} for name, size in sizes.items()],
        "counts": counts | {"skipped": len(skipped)},
        **({"splits": splits} if job["format_version"] > 1 else {}),
        "skipped": skipped,
    }


def read_only_once(job: Manifest) -> str | None:
    """The first input that is a pipe or an iterator."""
    return next((source["path"] for source in job["inputs"] if source["version"] is None), None)


def difference(old: Manifest, new: Manifest) -> str | None:
    """Why the work of one job is of no use to another."""
    if old["tokenizer"]["fingerprint"] != new["tokenizer"]["fingerprint"]:
        return "the tokenizer has changed"
    settings, wanted = (job["options"] | job["framing"] for job in (old, new))
    for name in wanted | settings:
        was, value = settings.get(name), wanted.get(name)
        # What was done without --skip-bad had no bad record, so it is the same with it.
        if was != value and not (name == "skip_bad" and value):
            return f"the setting {name} has changed from {was!r} to {value!r}"
    if old["tokenizer"].get("chat") != new["tokenizer"].get("chat"):
        return "the chat template has changed"
    before, now = ([source["path"] for source in job["inputs"]] for job in (old, new))
    if before != now:
        changed = sorted(set(before) ^ set(now))
        how = f"{changed[0]} is {'new' if changed[0] in now else 'gone'}" if changed else ""
        return f"the inputs have changed: {how or 'their order or number differs'}"
    for was, source in zip(old["inputs"], new["inputs"], strict=True):
        if not source.items() <= was.items():
            return f"the input {source['path']} has changed"
    if path := read_only_once(new):
        return f"{path} may give other data than it did"
    return None
