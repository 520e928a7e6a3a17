"""On a port without a login, the status names no client that /metrics does not."""

from msgspec.structs import replace

from amq_exporter.metrics.lean import without_topics
from amq_exporter.metrics.scopes import STUCK_CONSUMER
from amq_exporter.snapshot import Snapshot, Verdict


def public(snapshot: Snapshot) -> Snapshot:
    """Keeps the clients that /metrics names: long-stuck consumers, and those in broken verdicts."""
    if snapshot.other_topics:
        # These topics' subscriptions have no series and are hidden. The topics name no client.
        names = set(snapshot.other_topics.names)
        snapshot = replace(without_topics(names, snapshot), topics=snapshot.topics)
    verdicts = [
        _without_clients(verdict) if verdict.facts and not verdict.broken else verdict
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


def _without_clients(verdict: Verdict) -> Verdict:
    return replace(verdict, facts=[fact for fact in verdict.facts if not fact.names_client])
