"""Lean mode: what is left of an idle queue.

It keeps the counters whose very first rise an alert must see. The rest return when it wakes.
"""

from msgspec.structs import replace

from amq_exporter.snapshot import Address, Queue, Snapshot


class _IdleQueue(Queue, gc=False):
    dlq: None = None  # type: ignore[assignment]


def thinned(snapshot: Snapshot) -> Snapshot:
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
