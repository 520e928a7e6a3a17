"""What is worth knowing about a destination, and raises no alert."""

from collections.abc import Iterator, Sequence

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.wording import counted
from amq_exporter.snapshot import Finding, Snapshot

_LOSSES = {
    "refused": "refused after an asynchronous send",
    "temp_full": "discarded by a full temp store",
    "address_full": "dropped by a full address",
    "failed": "failed in a consumer",
}
# Each note is left out where the destination has the graver finding.
_GRAVER = {
    "messages_discarded_earlier": "messages_discarded",
    "messages_vanished_earlier": "messages_vanishing",
    "no_consumers": "backlog_without_consumers",
}


def notes(snapshot: Snapshot, findings: Sequence[Finding]) -> Iterator[Finding]:
    said = {(found.id, found.subject) for found in findings}
    muted = {name for name, alert in snapshot.alerts.exempt if alert == "all"}
    for note in (*_waiting(snapshot), *_past_losses(snapshot)):
        if note.subject not in muted and (_GRAVER.get(note.id), note.subject) not in said:
            yield note


def _waiting(snapshot: Snapshot) -> Iterator[Finding]:
    holding = [
        q
        for q in snapshot.queues
        if q.messages and not (q.dlq or q.holds_expired or q.keeps_messages) and q.replaced is None
    ]
    for queue in sorted(holding, key=lambda q: -(q.messages or 0)):
        if queue.paused:
            yield finding("queue_paused", queue.name, counted(queue.messages or 0, "message"))
        elif queue.consumers == 0 and not queue.spilling:
            yield finding("no_consumers", queue.name, counted(queue.messages or 0, "message"))
    # On Artemis each subscription is one of the queues above.
    if snapshot.broker and snapshot.broker.flavor == "classic":
        for durable in snapshot.durable_subscriptions:
            if durable.pending and durable.active is False:
                waiting = counted(durable.pending, "message")
                evidence = f"{waiting} for the offline subscriber {durable.name}"
                yield finding("no_consumers", durable.topic, evidence)


def _past_losses(snapshot: Snapshot) -> Iterator[Finding]:
    for queue in snapshot.queues:
        if queue.duplicates:
            evidence = f"{counted(queue.duplicates, 'message')} since the broker started"
            yield finding("duplicates", queue.name, evidence)
        if queue.expired_on_arrival:
            evidence = f"{counted(queue.expired_on_arrival, 'message')} had expired on arrival"
            yield finding("messages_vanished_earlier", queue.name, evidence)
    for topic in snapshot.topics:
        if topic.discarded:
            evidence = f"{counted(topic.discarded, 'message')} for slow subscribers"
            yield finding("messages_discarded_earlier", topic.name, evidence)
    for destination in (*snapshot.queues, *snapshot.topics):
        lost = [
            f"{counted(n, 'message')} {_LOSSES[why]}"
            for why, n in (destination.lost or {}).items()
            if n
        ]
        if lost:
            yield finding("messages_vanished_earlier", destination.name, ", ".join(lost))
