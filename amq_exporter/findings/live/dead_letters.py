"""Messages that fail or expire, and dead-letter queues: how many, from where, and why."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from amq_exporter.findings.catalogue import finding
from amq_exporter.findings.live.baseline import Baseline
from amq_exporter.findings.live.thresholds import is_overridden, threshold
from amq_exporter.findings.wording import commonest, counted
from amq_exporter.snapshot import Finding, Queue, Sample, Snapshot

_FEWEST = 3
# A short window must not make a rate out of a single burst.
_SHORTEST_WINDOW = 60
_FOR_DUPLICATES = (
    "Do not replay those whose dlqDeliveryFailureCause says duplicate: their originals were "
    "delivered. Look for failovers of the producers, and check each before you remove it."
)


def judge_dead_letters(
    now: Snapshot, before: Baseline | None, samples: Mapping[str, Sample]
) -> Iterator[Finding]:
    sources = defaultdict(list)
    for queue in now.queues:
        sources[queue.dead_letter_queue].append(queue)
    dlqs = sorted((q for q in now.queues if q.dlq and q.messages), key=lambda q: -(q.messages or 0))
    for queue in dlqs:
        parts = [counted(queue.messages or 0, "message")]
        sample = samples.get(queue.name)
        if sample and sample.sources:
            sampled = sum(sample.sources.values())
            parts.append(f"a sample of {sampled:,} came from {commonest(sample.sources)}")
        elif own := {source.name: source.dead_lettered or 0 for source in sources[queue.name]}:
            parts.append(f"its dead letters since the start came from {commonest(own)}")
        if sample and sample.causes:
            parts.append(f"causes: {commonest(sample.causes)}")
        fix = _FOR_DUPLICATES if _has_duplicates(sample, sources[queue.name]) else None
        yield finding("dead_letters", queue.name, "; ".join(parts), fix=fix)
        if before:
            yield from _growth(now, before, queue, sources[queue.name], fix)
    for queue in now.queues:
        if queue.duplicates:
            evidence = f"{counted(queue.duplicates, 'message')} since the broker started"
            yield finding("duplicates", queue.name, evidence)
    if before:
        yield from _failures(now, before)


def _has_duplicates(sample: Sample | None, sources: list[Queue]) -> bool:
    if sample and sample.causes:
        return any("duplicate" in cause for cause in sample.causes)
    return any(source.duplicates for source in sources)


def _growth(
    now: Snapshot, before: Baseline, dlq: Queue, sources: list[Queue], fix: str | None
) -> Iterator[Finding]:
    earlier = before.dead_letters.get(dlq.name, before.unseen)
    if earlier is None or (arrived := (dlq.enqueued or 0) - earlier) <= 0:
        return
    active = [source for source in sources if before.since(source).dead_lettered]
    muted = {name for name, alert in now.alerts.exempt if alert in ("all", "ActiveMQDLQGrowing")}
    counts = {source.name: before.since(source).dead_lettered for source in active}
    blamed = {
        source.name: counts[source.name]
        for source in active
        if source.name not in muted and not _expires_by_design(now, before, source)
    }
    if blamed or not active or arrived > 5 + 2 * sum(counts.values()):
        evidence = f"{arrived:,} new in {now.taken_at - before.taken_at:.0f} s"
        origin = f", from {commonest(blamed)}" if blamed else ""
        yield finding("dead_letters_growing", dlq.name, evidence + origin, fix=fix)


def _expires_by_design(now: Snapshot, before: Baseline, queue: Queue) -> bool:
    """Classic also sends expired messages to the DLQ. Artemis, which counts kills, does not."""
    allowed_for = (queue.name, "ActiveMQMessagesExpiring") in now.alerts.exempt or (
        "expired_per_second" in now.alerts.destination_thresholds.get(queue.name, {})
    )
    change = before.since(queue)
    # Dead letters are read later, so they may include a sweep that the other counts do not.
    explained = min(change.dead_lettered, change.dequeued) <= 1.1 * change.expired
    return allowed_for and explained and queue.killed is None


def _failures(now: Snapshot, before: Baseline) -> Iterator[Finding]:
    seconds = now.taken_at - before.taken_at
    # Artemis counts a purge as dead letters.
    received = any(q.dlq and q.enqueued != before.dead_letters.get(q.name, 0) for q in now.queues)
    for queue in now.queues:
        if (
            queue.dlq
            or queue.holds_expired
            or not (queue.dead_lettered or queue.expired or queue.killed)
        ):
            continue
        change = before.since(queue)
        # A purge also counts as killed, but comes with no failed attempts.
        if change.killed and queue.dlq_bound is False and change.attempts > change.dequeued:
            evidence = f"{counted(change.killed, 'message')} in {seconds:.0f} s"
            yield finding("failed_messages_dropped", queue.name, evidence)
        fewest = 1 if queue.name in now.alerts.critical else _FEWEST
        allowed = threshold(now, "dead_letter_ratio", queue.name) * change.dequeued
        failing = change.dead_lettered >= fewest and change.dead_lettered > allowed
        if failing and received and not _expires_by_design(now, before, queue):
            evidence = f"{change.dead_lettered:,} of {change.dequeued:,} in {seconds:.0f} s"
            yield finding("dead_letter_ratio_high", queue.name, evidence)
        allowed = threshold(now, "expired_per_second", queue.name) * max(seconds, _SHORTEST_WINDOW)
        large_share = (
            queue.name in now.alerts.critical
            and (seconds >= _SHORTEST_WINDOW or change.expired >= _FEWEST)
            and not is_overridden(now, "expired_per_second", queue.name)
            and change.expired > threshold(now, "dead_letter_ratio", queue.name) * change.dequeued
        )
        if large_share or (change.expired >= _FEWEST and change.expired > allowed):
            evidence = f"{counted(change.expired, 'message')} in {seconds:.0f} s"
            yield finding("messages_expiring", queue.name, evidence)
