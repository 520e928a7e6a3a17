"""Decides between collectors that have evidence on the same question, once all have run."""

from msgspec.structs import replace

from amq_exporter.snapshot import Snapshot


def settle(snapshot: Snapshot) -> None:
    _prefer_counted_spills(snapshot)
    for queue in snapshot.queues:
        # Missing messages are known only once all that really spilled has been consumed.
        if queue.missing_messages is not None:
            queue.spilling, queue.spilled_bytes = False, 0
            if queue.messages and queue.missing_messages >= queue.messages:
                queue.oldest_message_age_seconds = queue.oldest_message_age_partial = None
                queue.left_behind_age_seconds = queue.progress = None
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
        # A copy, because the collector may serve the same object at the next scrape.
        snapshot.xa = replace(
            xa,
            receives={name: number for name, number in xa.receives.items() if name in kept},
            sends={name: number for name, number in xa.sends.items() if name in kept},
        )
    uncounted = {each.topic for each in snapshot.durable_subscriptions if each.pending is None}
    for topic in snapshot.topics:
        if topic.name in uncounted:
            topic.pending = topic.pending or None
