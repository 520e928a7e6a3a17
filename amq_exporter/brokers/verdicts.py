"""Where two collectors have evidence on one question, this decides, once all have run."""

from collections import defaultdict

from msgspec.structs import replace

from amq_exporter.brokers.causes import cause_of_wait
from amq_exporter.snapshot import Cause, Snapshot

# A retry age lingers for minutes, so it does not overrule what is plain now.
_CERTAIN = (Cause.NO_CONSUMER, Cause.PAUSED, Cause.IN_DOUBT)


def settle(snapshot: Snapshot) -> None:
    stuck = defaultdict(list)
    for consumer in snapshot.stuck_consumers:
        stuck[consumer.queue].append(consumer)
    memory_ratio = (snapshot.broker and snapshot.broker.memory.ratio) or 0
    _prefer_counted_spills(snapshot)
    for queue in snapshot.queues:
        # It is known only once all that was really spilled has been consumed.
        if queue.missing_messages is not None:
            queue.spilling, queue.spilled_bytes = False, 0
        if queue.messages and (queue.missing_messages or 0) >= queue.messages:
            queue.oldest_message_age_seconds = queue.oldest_message_age_partial = None
        elif queue.messages:
            in_doubt = snapshot.xa.receives.get(queue.name, 0) if snapshot.xa else 0
            if queue.progress and in_doubt >= queue.messages / 2:
                queue.cause = Cause.IN_DOUBT
            elif queue.progress:
                queue.cause = cause_of_wait(queue, stuck.get(queue.name, ()), memory_ratio)
        retried = queue.retry_age_seconds
        if retried and retried >= (queue.wait_seconds or 0) / 2 and queue.cause not in _CERTAIN:
            queue.cause = Cause.RETRYING
    _drop_unfounded(snapshot)


def _prefer_counted_spills(snapshot: Snapshot) -> None:
    for destination in (*snapshot.queues, *snapshot.topics):
        if destination.spilled_messages is not None:
            # The estimate also sees a small spill that the expiry sweep has already paged back in.
            destination.spilling = bool(destination.spilled_messages or destination.spilling)
            destination.spilled_bytes = destination.counted_spill_bytes


def _drop_unfounded(snapshot: Snapshot) -> None:
    if xa := snapshot.xa:
        kept = {queue.name for queue in snapshot.queues}
        # A new one, because a collector may serve the same figures again.
        snapshot.xa = replace(
            xa,
            receives={name: number for name, number in xa.receives.items() if name in kept},
            sends={name: number for name, number in xa.sends.items() if name in kept},
        )
    uncounted = {each.topic for each in snapshot.durable_subscriptions if each.pending is None}
    for topic in snapshot.topics:
        if topic.name in uncounted:
            topic.pending = topic.pending or None
