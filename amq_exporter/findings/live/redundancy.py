"""Replicas, and links to other brokers."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.baseline import Baseline
from amq_exporter.findings.wording import counted
from amq_exporter.snapshot import Finding, Snapshot


def judge_redundancy(now: Snapshot, before: Baseline | None) -> Iterator[Finding]:
    if now.broker and now.broker.replica_in_sync is False:
        yield finding("replica_not_in_sync", None, "the replica is away, or still copying")
    for link in now.links:
        kind = link.kind.replace("_", " ")
        earlier = before.link_errors.get((link.kind, link.name)) if before else None
        if link.up is False:
            yield finding(
                "link_down", link.name, f"the {kind} has {counted(link.peers or 0, 'peer')}"
            )
        elif earlier is not None and (errors := (link.errors or 0) - earlier) > 0:
            yield finding("link_errors", link.name, f"{counted(errors, 'error')} just now")
