"""Each broker's state and findings."""

import time
from collections.abc import Iterable, Sequence

from amq_exporter.findings.catalogue import grouped
from amq_exporter.findings.live.availability import active_peers, judge_availability
from amq_exporter.findings.live.incidents import judge_incidents, not_serving
from amq_exporter.findings.live.verdicts import verdict_findings
from amq_exporter.findings.patterns import unmatched_patterns
from amq_exporter.findings.wording import duration, listed, usages
from amq_exporter.snapshot import Finding, Sample, Snapshot
from amq_exporter.status.backlogs import finding_kind
from amq_exporter.status.model import BrokerStatus
from amq_exporter.symptoms.case import DEFAULTS, SHORTEST_LOOK

# By then, a wait that began before the exporter started has passed the default limit.
_LONGEST_DOUBT = DEFAULTS["max_age_seconds"] + SHORTEST_LOOK


def is_serving(snapshot: Snapshot) -> bool:
    return snapshot.up and bool(snapshot.broker and snapshot.broker.active)


def broker_status(
    snapshot: Snapshot,
    all_snapshots: Sequence[Snapshot],
    others: Iterable[Finding],
    samples: dict[str, Sample] | None = None,
) -> BrokerStatus:
    """`others` are the caller's own findings, about the configuration and missing signals."""
    broker, peers = snapshot.broker, active_peers(snapshot, all_snapshots)
    status = BrokerStatus(
        snapshot.label,
        "up",
        flavor=broker.flavor if broker else None,
        version=broker.version if broker else None,
        ha_group=snapshot.ha.group if snapshot.ha else None,
        scraped_seconds_ago=round(max(time.time() - snapshot.taken_at, 0), 1),
        scrape_seconds=snapshot.duration_seconds,
        usage=usages(snapshot),
        omitted={reason: number for reason, number in snapshot.omitted.items() if number},
    )
    availability = judge_availability(snapshot, peers)
    if availability and availability.id == "standby":
        status.state = "standby"
        status.doubt = None if peers else "No other member of a failover group is active."
    elif snapshot.failure:
        status.state, status.doubt = "down", f"It cannot be read: {snapshot.failure.detail}."
    findings = [
        *([availability] if availability else []),
        # An alert keeps firing while its broker cannot be read, and so its finding stays.
        *(
            judge_incidents(snapshot, samples)
            if is_serving(snapshot)
            else verdict_findings(snapshot, {})
        ),
        *([] if is_serving(snapshot) else not_serving(snapshot)),
        *others,
        *unmatched_patterns(snapshot, all_snapshots),
    ]
    status.set_findings(found for group in grouped(findings) for found in group)
    in_rows = {verdict.destination for verdict in snapshot.verdicts if verdict.unresolved}
    unshown = (f for f in status.findings if f.severity != "info" and f.subject not in in_rows)
    status.problems = list(dict.fromkeys(found.title for found in unshown))
    return status


def note_doubts(status: BrokerStatus, snapshot: Snapshot, is_stale: bool) -> None:
    """Says why the status may lack an alert. Only for a server, as `check` never watches long."""
    if is_stale:
        age = duration(status.scraped_seconds_ago or 0)
        status.state, status.doubt = "stale", f"Nothing has scraped it for {age}."
    elif is_serving(snapshot):
        status.doubt = _why_undecided(snapshot)
    status.set_findings(status.findings)


def _why_undecided(snapshot: Snapshot) -> str | None:
    """Why a fault may not show yet, although its alert may be firing from before a restart."""
    if snapshot.collectors and "queues" not in snapshot.collectors:
        return None
    why = f"it has been watched for only {duration(snapshot.watched_seconds)}"
    if any(snapshot.collectors.values()):
        why = "part of it cannot be read"
    if not snapshot.judged:
        return f"Not every fault would show yet: {why}."
    # A queue with a longer limit than the default could otherwise stay in doubt for hours.
    if snapshot.watched_seconds > _LONGEST_DOUBT:
        return None
    grave = [v for v in snapshot.verdicts if v.unresolved and finding_kind(v).severity != "info"]
    names = {v.destination for v in grave} - {v.destination for v in grave if v.broken}
    return f"There is no verdict yet on {listed(sorted(names))}: {why}." if names else None
