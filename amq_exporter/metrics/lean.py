"""What is left of an idle queue in lean mode, and of the topics beyond their cap in any mode.

A queue keeps the counters whose very first rise an alert must see. The rest return when it wakes.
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
        addresses=[each for each in snapshot.addresses if each.name not in own or _tells(each)],
        idle_queues=[],
    )


def without_topics(topics: set[str], snapshot: Snapshot) -> Snapshot:
    """Their subscriptions, addresses, measures and settings go with them."""

    def stays(queue: Queue) -> bool:
        """A virtual topic's queue is one of an application's own."""
        each = queue.subscriber
        return not (each and each.topic in topics and queue.routing_type == "multicast")

    queues = list(filter(stays, snapshot.queues))
    gone = topics | {queue.name for queue in snapshot.queues if not stays(queue)}
    gone -= {name for queue in queues for name in (queue.name, queue.address)}
    said = snapshot.alerts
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
            said,
            exempt=[pair for pair in said.exempt if pair[0] not in gone],
            owners={name: owner for name, owner in said.owners.items() if name not in gone},
            destination_thresholds={
                name: own for name, own in said.destination_thresholds.items() if name not in gone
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


def _tells(address: Address) -> bool:
    """The rules take an absent address for one that has routed every message."""
    return bool(address.unrouted != 0 or address.pages or address.full_policy)
