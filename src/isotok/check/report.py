"""Runs all checks on a model."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from isotok.check.describe import describe_pipeline
from isotok.check.findings import Finding, own_findings
from isotok.check.peers import Peer, peer_loaders
from isotok.check.probes import built_in_probes, differences
from isotok.loading.loader import Checkpoint
from isotok.spec import models

IDS_DIFFER = "ids-differ"


def check(
    checkpoint: Checkpoint, texts: Sequence[str] = (), revision: str | None = None
) -> dict[str, Any]:
    """The report, as JSON's types. `texts` are compared besides the built-in probes."""
    tokenizer = checkpoint.tokenizer
    spec = tokenizer.to_spec()
    findings = list(own_findings(checkpoint))
    added = [*tokenizer.special_tokens_map.values(), *(t.content for t in spec.added_tokens)]
    probes = [*built_in_probes(dict.fromkeys(added)), *texts]

    compared = {}
    for module, load_peer in peer_loaders(checkpoint, revision).items():
        if isinstance(spec.model, models.BPE) and spec.model.dropout:
            compared[module] = "not compared: with dropout, ids are random"
        elif find_spec(module) is None:
            compared[module] = "not installed"
        else:
            try:
                compared[module] = _compare(load_peer(), probes, findings)
            except Exception as error:  # Another library's failure is a result, not ours.
                first_line = str(error).strip().partition("\n")[0]
                compared[module] = f"not compared: {type(error).__name__}: {first_line:.200}"
    return {
        "model": tokenizer.name_or_path,
        "format": checkpoint.contents.format,
        "pipeline": describe_pipeline(spec),
        "findings": [finding._asdict() for finding in findings],
        "compared": compared,
        "ids_differ": any(finding.kind == IDS_DIFFER for finding in findings),
    }


def _compare(peer: Peer, probes: list[str], findings: list[Finding]) -> str:
    count, found = differences(peer.ours, peer.theirs, probes)
    if not count:
        return f"{peer.name} gives the same ids on all {len(probes):,} texts"
    summary = f"{peer.name} gives other ids on {count:,} of {len(probes):,} texts"
    examples = [{"text": text, "ids": ours, "their_ids": theirs} for text, ours, theirs in found]
    findings.append(Finding(IDS_DIFFER, "; ".join(filter(None, (summary, peer.remark))), examples))
    return summary
