"""Replicas, and links to other brokers."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import counted
from amq_exporter.snapshot import Finding, Snapshot


def judge_redundancy(now: Snapshot) -> Iterator[Finding]:
    if now.broker and now.broker.replica_in_sync is False:
        yield finding("replica_not_in_sync", None, "the replica is away, or still copying")
    for link in now.links:
        kind = link.kind.replace("_", " ")
        if link.up is False:
            yield finding(
                "link_down", link.name, f"the {kind} has {counted(link.peers or 0, 'peer')}"
            )
        elif now.rises and (errors := now.rises.link_errors.get(link.name)):
            yield finding("link_errors", link.name, f"{counted(errors, 'error')} just now")
