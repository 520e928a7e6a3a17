"""Each topic subscriber's backlog, in the shape of a queue.

A subscription counts what it has acknowledged, but no count of its arrivals survives a reconnection
or an expiry. So arrivals are worked out from how its depth has changed.
"""

from dataclasses import dataclass

from amq_exporter import clock
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Beans, Read
from amq_exporter.jolokia.values import count, text, total
from amq_exporter.snapshot import Queue, Subscriber

# These never change, so each subscriber's are read once.
_IDENTITY = ("ClientId", "SubscriptionName", "Network")
# An idle subscriber is left out after so long, which is longer than its history looks back.
_AWAKE_SECONDS = 1300


@dataclass(slots=True)
class _Seen:
    depth: int
    acknowledged: int
    enqueued: int = 0
    dequeued: int = 0
    awake_until: float = 0
    identity: Attributes | None = None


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
        seen = self.setdefault(mbean, _Seen(depth, acknowledged))
        if seen.awake_until <= now:
            seen.enqueued = seen.dequeued = 0
        left = max(acknowledged - seen.acknowledged, seen.depth - depth, 0)
        seen.enqueued += depth - seen.depth + left
        seen.dequeued += left
        seen.depth, seen.acknowledged = depth, acknowledged
        seen.awake_until = now + _AWAKE_SECONDS if depth or left else seen.awake_until
        return seen.awake_until > now


def _held(bean: Attributes) -> int | None:
    return 0 if bean.get("Active") is False else count(bean.get("DispatchedQueueSize"))


def _backlog(mbean: str, bean: Attributes, seen: _Seen) -> Queue:
    name = text(bean.get("SubscriptionName"))
    return Queue(
        mbean,
        messages=seen.depth,
        inflight=_held(bean),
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
        ),
    )
