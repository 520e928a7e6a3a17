"""Trims the series of idle queues in lean mode, and of the topics beyond their cap in any mode.

An idle queue keeps the counters whose first rise an alert must see. The rest return with traffic.
"""

from msgspec.structs import replace

from amq_exporter.snapshot import Address, Queue, Snapshot


class _IdleQueue(Queue, gc=False):
    dlq: None = None  # type: ignore[assignment]


def thinned(snapshot: Snapshot) -> Snapshot:
    if snapshot.other_topics:
        snapshot = without_topics(set(snapshot.other_topics.names), snapshot)
    if not snapshot.idle_queues:
        return snapshot
    idle = set(snapshot.idle_queues)
    in_use = {queue.address for queue in snapshot.queues if queue.name not in idle}
    own = {queue.name for queue in snapshot.queues if queue.address == queue.name} - in_use
    return replace(
        snapshot,
        queues=[_kept(queue) if queue.name in idle else queue for queue in snapshot.queues],
        addresses=[
            each for each in snapshot.addresses if each.name not in own or _has_trouble(each)
        ],
        idle_queues=[],
    )


def without_topics(topics: set[str], snapshot: Snapshot) -> Snapshot:
    """Drops the topics, with their subscriptions, addresses, measures and settings."""

    def stays(queue: Queue) -> bool:
        """A virtual topic's queue stays, since it belongs to an application."""
        each = queue.subscriber
        return not (each and each.topic in topics and queue.routing_type == "multicast")

    queues = list(filter(stays, snapshot.queues))
    gone = topics | {queue.name for queue in snapshot.queues if not stays(queue)}
    gone -= {name for queue in queues for name in (queue.name, queue.address)}
    alerts = snapshot.alerts
    return replace(
        snapshot,
        queues=queues,
        other_backlogs=list(filter(stays, snapshot.other_backlogs)),
        topics=[each for each in snapshot.topics if each.name not in topics],
        addresses=[each for each in snapshot.addresses if each.name not in gone],
        durable_subscriptions=[s for s in snapshot.durable_subscriptions if s.topic not in topics],
        stuck_consumers=[each for each in snapshot.stuck_consumers if each.queue not in gone],
        verdicts=[v for v in snapshot.verdicts if v.destination not in gone or v.unresolved],
        alerts=replace(
            alerts,
            exempt=[pair for pair in alerts.exempt if pair[0] not in gone],
            owners={name: owner for name, owner in alerts.owners.items() if name not in gone},
            destination_thresholds={
                name: own for name, own in alerts.destination_thresholds.items() if name not in gone
            },
        ),
    )


def _kept(queue: Queue) -> Queue:
    kept = _IdleQueue(
        queue.name,
        messages=queue.messages,
        enqueued=queue.enqueued,
        dequeued=queue.dequeued,
        expired=queue.expired,
        dead_lettered=queue.dead_lettered,
        acknowledged=queue.acknowledged,
    )
    if queue.address is not None:
        kept.killed, kept.acknowledge_attempts = queue.killed, queue.acknowledge_attempts
    elif queue.redelivered is not None:
        kept.consumers, kept.redelivered = queue.consumers, queue.redelivered
    else:
        kept.consumers = queue.consumers
        kept.dispatched, kept.inflight = queue.dispatched, queue.inflight
    return kept


def _has_trouble(address: Address) -> bool:
    """Whether an address keeps its series. The rules assume that an absent one lost nothing."""
    return bool(address.unrouted != 0 or address.pages or address.full_policy)
