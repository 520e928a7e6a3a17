"""On a port without a login, the status names no client that /metrics does not."""

from msgspec.structs import replace

from amq_exporter.metrics.scopes import STUCK_CONSUMER
from amq_exporter.snapshot import Snapshot, Verdict


def public(snapshot: Snapshot) -> Snapshot:
    """/metrics has the consumers that have long been stuck, and the facts of broken verdicts."""
    verdicts = [
        _without_clients(verdict, snapshot) if verdict.facts and not verdict.broken else verdict
        for verdict in snapshot.verdicts
    ]
    named = list(STUCK_CONSUMER.rows(snapshot))
    others = [
        each
        for each in snapshot.other_backlogs
        if not each.subscriber or each.subscriber.is_named or each.is_behind
    ]
    return replace(
        snapshot,
        verdicts=verdicts,
        stuck_consumers=named,
        known_consumers=None,
        other_backlogs=others,
    )


def _without_clients(verdict: Verdict, snapshot: Snapshot) -> Verdict:
    # The facts may then name a client that an earlier scrape saw.
    if snapshot.known_consumers is None:
        return replace(verdict, facts=[])
    consumers = snapshot.known_consumers.get(verdict.backlog or verdict.destination, ())
    names = {name for each in consumers for name in (each.client_id, each.address) if name}
    facts = [fact for fact in verdict.facts if not any(name in str(fact) for name in names)]
    return replace(verdict, facts=facts)
