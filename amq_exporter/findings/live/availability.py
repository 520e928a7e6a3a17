"""Whether a broker could be read, and its part in a failover group."""

from collections.abc import Sequence

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import listed
from amq_exporter.snapshot import Finding, Snapshot


def active_peers(snapshot: Snapshot, all_snapshots: Sequence[Snapshot]) -> list[str]:
    if not snapshot.ha:
        return []
    return [
        other.label
        for other in all_snapshots
        if other.ha
        and other.ha.group == snapshot.ha.group
        # A standby is covered by an active broker in its own JVM too.
        and (other.ha.member != snapshot.ha.member or _stands_by(snapshot))
        and other.broker
        and other.broker.active
    ]


def _stands_by(snapshot: Snapshot) -> bool:
    return bool(snapshot.broker and not snapshot.broker.active)


def judge_availability(snapshot: Snapshot, peers: Sequence[str]) -> Finding | None:
    """`peers` are the other active members of its group."""
    failure, broker = snapshot.failure, snapshot.broker
    covered = f"{listed(peers)} is active"
    none_needed = "None while another member of the group is active."
    if failure and peers and failure.reason in ("connection_refused", "not_started"):
        evidence = f"{failure.detail}, as on a cold standby or a stopped broker; {covered}"
        return finding("standby", None, evidence, fix=none_needed)
    if failure:
        title = "The broker cannot be read"
        return Finding(failure.reason, "critical", title, failure.detail, failure.fix)
    if broker and not broker.active:
        evidence = "it serves no clients and shows no destinations"
        if peers:
            return finding("standby", None, f"{evidence}; {covered}", fix=none_needed)
        return finding("standby", None, evidence)
    if broker and peers:
        return finding("several_active", None, f"{covered} as well")
    return None
