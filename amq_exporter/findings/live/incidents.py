"""What is going wrong on a broker now."""

from collections.abc import Iterator, Mapping

from amq_exporter.findings.catalogue import ALERTS, PAGING, finding
from amq_exporter.findings.live.baseline import WINDOW, Baseline
from amq_exporter.findings.live.broker_limits import judge_broker_limits
from amq_exporter.findings.live.dead_letters import judge_dead_letters
from amq_exporter.findings.live.plugin_counts import judge_plugin_counts
from amq_exporter.findings.live.redundancy import judge_redundancy
from amq_exporter.findings.live.stalls import alerts_on_retries, is_suspicion, judge_stalls
from amq_exporter.findings.live.thresholds import threshold
from amq_exporter.findings.live.transactions import judge_transactions
from amq_exporter.findings.wording import counted, size
from amq_exporter.snapshot import Finding, Queue, Sample, Snapshot

# A DLQ that is set to page from its first message is not overflowing.
_SMALL_DLQ_BYTES = 1 << 20
_WHEN_FULL = {"drop": "dropped", "fail": "refused", "block": "blocked"}


def judge_incidents(
    now: Snapshot, before: Baseline | None, samples: Mapping[str, Sample] | None = None
) -> list[Finding]:
    if not now.broker or not now.broker.active:
        return []
    exempt = set(now.alerts.exempt)
    queues = {queue.name: queue for queue in now.queues}

    def counts(found: Finding) -> bool:
        alerts = ALERTS.get(found.id, ["all"])
        if found.id == "consumers_retrying":
            alerts = alerts_on_retries(queues[found.subject or ""])
        muted = all((found.subject, alert) in exempt for alert in alerts)
        return not muted and (found.subject, "all") not in exempt

    candidates = (
        *_pressure(now),
        *judge_stalls(now, before),
        *judge_dead_letters(now, before, samples or {}),
        *judge_plugin_counts(now, before),
        *_discards(now, before),
        *_waiting(now),
    )
    by_destination = list(filter(counts, candidates))
    return [
        *filter(counts, _critical(now, before, queues, by_destination)),
        *judge_broker_limits(now, before),
        *judge_transactions(now, before),
        *judge_redundancy(now, before),
        *by_destination,
        *(finding("collector_failed", name, why) for name, why in now.collectors.items() if why),
    ]


def _critical(
    now: Snapshot, before: Baseline | None, queues: Mapping[str, Queue], findings: list[Finding]
) -> Iterator[Finding]:
    def pages(found: Finding) -> bool:
        if found.id == "consumers_retrying":
            return not is_suspicion(now, queues[found.subject or ""])
        if found.id == "redeliveries_high":
            assert before
            long_enough = min(WINDOW, threshold(now, "stall_seconds", found.subject or ""))
            completed = before.since(queues[found.subject or ""]).completed
            return not completed and now.taken_at - before.taken_at >= long_enough
        return found.id in PAGING

    failing = {found.subject: found for found in reversed(findings) if pages(found)}
    for name in now.alerts.critical:
        if found := failing.get(name):
            yield finding("critical_queue_failing", name, found.evidence, fix=found.fix)


def _pressure(now: Snapshot) -> Iterator[Finding]:
    pressed = [d for d in (*now.queues, *now.topics) if d.spilling or d.blocked_producers]
    for destination in sorted(pressed, key=lambda d: -(d.spilled_bytes or 0)):
        small_dlq = (
            isinstance(destination, Queue)
            and destination.dlq
            and (
                destination.spilled_bytes is not None
                and destination.spilled_bytes < _SMALL_DLQ_BYTES
            )
        )
        if destination.spilling and not small_dlq:
            waiting = (
                destination.messages if isinstance(destination, Queue) else destination.pending
            )
            about = "about " if destination.spilled_messages is None else ""
            parts = [
                f"{about}{size(destination.spilled_bytes)} on disk"
                if destination.spilled_bytes
                else "on disk"
            ]
            counts = ((waiting, "message"), (destination.consumers, "consumer"))
            parts += [counted(number, noun) for number, noun in counts if number is not None]
            yield finding("spilling", destination.name, ", ".join(parts))
        if blocked := destination.blocked_producers:
            yield finding("producers_blocked", destination.name, counted(blocked, "producer"))
    for queue in now.queues:
        if queue.missing_messages:
            missing = counted(queue.missing_messages, "message")
            evidence = f"{missing} that a full temp store discarded, or refused while writing"
            yield finding("messages_lost", queue.name, evidence)
    for address in now.addresses:
        if address.full_policy:
            evidence = f"sends are {_WHEN_FULL[address.full_policy]}"
            yield finding("address_full", address.name, evidence)


def _discards(now: Snapshot, before: Baseline | None) -> Iterator[Finding]:
    for topic in now.topics:
        if not topic.discarded:
            continue
        evidence = f"{counted(topic.discarded, 'message')} for slow subscribers"
        earlier = before.discarded.get(topic.name, before.unseen) if before else None
        if before and earlier is not None and topic.discarded > earlier:
            evidence += f", {topic.discarded - earlier:,} in {now.taken_at - before.taken_at:.0f} s"
            yield finding("messages_discarded", topic.name, evidence)
        else:
            yield finding("messages_discarded_earlier", topic.name, evidence)


def _waiting(now: Snapshot) -> Iterator[Finding]:
    holding = [
        q
        for q in now.queues
        if q.messages and not q.dlq and not q.holds_expired and q.replaced is None
    ]
    for queue in sorted(holding, key=lambda q: -(q.messages or 0)):
        if queue.paused:
            yield finding("queue_paused", queue.name, counted(queue.messages or 0, "message"))
        elif queue.consumers == 0 and not queue.spilling:
            yield finding("no_consumers", queue.name, counted(queue.messages or 0, "message"))
    # On Artemis each subscription is one of the queues above.
    if now.broker and now.broker.flavor == "classic":
        for durable in now.durable_subscriptions:
            if durable.pending and durable.active is False:
                waiting = counted(durable.pending, "message")
                evidence = f"{waiting} for the offline subscriber {durable.name}"
                yield finding("no_consumers", durable.topic, evidence)
