"""Each topic subscriber's backlog, in the shape of a queue.

A subscription counts what it has acknowledged, but no count of its arrivals survives a reconnection
or an expiry. So arrivals are worked out from how its depth has changed.
"""

import math
from dataclasses import dataclass

from amq_exporter import clock
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Beans, Read
from amq_exporter.jolokia.values import count, text, total
from amq_exporter.snapshot import Queue, Subscriber

# These never change, so each subscriber's are read once.
_IDENTITY = ("ClientId", "SubscriptionName", "Network")
# An idle subscriber is left out after so long, which is more than its history looks back.
_AWAKE_SECONDS = 1300
# The default of a durable subscriber. Too many counts are multiples of a smaller one by chance.
_SMALLEST_BATCH = 50


@dataclass(slots=True)
class _Seen:
    depth: int
    acknowledged: int
    enqueued: int = 0
    dequeued: int = 0
    awake_until: float = 0
    identity: Attributes | None = None
    # Two counts in a row that were no whole number of batches have shown that it does not gather.
    # A single one may have been read in the middle of a batch.
    acknowledges_singly: bool = False


class Subscribers(dict[str, _Seen]):
    """By MBean, which has the same name while a durable subscriber is offline."""

    async def backlogs(self, reads: PacedReads, beans: Beans, named: set[str]) -> list[Queue]:
        """Also gives the beans of the `named` topics, and of the backlogs, their client's id."""
        now = clock.now()
        for mbean in self.keys() - beans.keys():
            del self[mbean]
        awake = [mbean for mbean, bean in beans.items() if self._note(mbean, bean, now)]
        wanted = {*awake, *(m for m in self if beans[m].get("DestinationName") in named)}
        new = [mbean for mbean in wanted if self[mbean].identity is None]
        found = await reads.bulk(*(Read(mbean, _IDENTITY) for mbean in new))
        for mbean, identity in zip(new, found, strict=True):
            self[mbean].identity = identity
        for mbean in wanted:
            beans[mbean].update(self[mbean].identity or {})
        return [_backlog(m, beans[m], self[m]) for m in awake if self[m].identity]

    def _note(self, mbean: str, bean: Attributes, now: float) -> bool:
        """Whether it has lately held or acknowledged a message."""
        depth = total([bean.get("PendingQueueSize"), _held(bean)])
        if depth is None or (acknowledged := count(bean.get("DequeueCounter"))) is None:
            return False
        is_new, seen = mbean not in self, self.setdefault(mbean, _Seen(depth, acknowledged))
        batch = _batch(bean) or 1
        is_mid_batch = bool(acknowledged % batch)
        was_mid_batch = not is_new and bool(seen.acknowledged % batch)
        seen.acknowledges_singly |= is_mid_batch and was_mid_batch
        is_batched = acknowledged and not (is_mid_batch or seen.acknowledges_singly)
        if is_batched and _may_hold_a_batch(bean):
            depth = 0
        if is_new:
            seen.depth = depth
        if seen.awake_until <= now:
            seen.enqueued = seen.dequeued = 0
        # What expires or is discarded leaves without being counted, and so is no progress.
        left = max(acknowledged - seen.acknowledged, 0)
        seen.enqueued += max(depth - seen.depth + left, 0)
        seen.dequeued += left
        seen.depth, seen.acknowledged = depth, acknowledged
        seen.awake_until = now + _AWAKE_SECONDS if depth or left else seen.awake_until
        return seen.awake_until > now


def _batch(bean: Attributes) -> int:
    """With DUPS_OK_ACKNOWLEDGE, a subscriber acknowledges half of its prefetch at a time."""
    return math.ceil((count(bean.get("PrefetchSize")) or 0) / 2)


def _may_hold_a_batch(bean: Attributes) -> bool:
    is_served = not bean.get("PendingQueueSize") and bean.get("Active") is not False
    return is_served and _batch(bean) >= _SMALLEST_BATCH and (_held(bean) or 0) < _batch(bean)


def _held(bean: Attributes) -> int | None:
    return 0 if bean.get("Active") is False else count(bean.get("DispatchedQueueSize"))


def _backlog(mbean: str, bean: Attributes, seen: _Seen) -> Queue:
    name = text(bean.get("SubscriptionName"))
    return Queue(
        mbean,
        messages=seen.depth,
        inflight=min(_held(bean) or 0, seen.depth),
        consumers=int(bean.get("Active") is not False),
        enqueued=seen.enqueued,
        dequeued=seen.dequeued,
        routing_type="multicast",
        is_queue=False,
        subscriber=Subscriber(
            text(bean.get("DestinationName")) or "",
            text(bean.get("ClientId")),
            name or objectname.key(mbean, "consumerId"),
            is_named=bool(name),
            may_hold_a_batch=not seen.acknowledges_singly and _may_hold_a_batch(bean),
        ),
    )
