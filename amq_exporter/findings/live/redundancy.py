"""Replicas, and links to other brokers."""

from collections.abc import Iterator

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import counted
from amq_exporter.snapshot import Finding, Snapshot


def judge_redundancy(snapshot: Snapshot) -> Iterator[Finding]:
    if snapshot.broker and snapshot.broker.replica_in_sync is False:
        yield finding("replica_not_in_sync", None, "the replica is away, or still copying")
    for link in snapshot.links:
        kind = link.kind.replace("_", " ")
        if link.up is False:
            yield finding(
                "link_down", link.name, f"the {kind} has {counted(link.peers or 0, 'peer')}"
            )
        elif snapshot.rises and (errors := snapshot.rises.link_errors.get(link.name)):
            yield finding("link_errors", link.name, f"{counted(errors, 'error')} just now")
