"""Ring and last-value queues, where a new message pushes an old one out by design."""

from typing import NamedTuple

from amq_exporter.brokers.artemis import queues
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import ReadAll
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Queue, Snapshot

_ATTRIBUTES = ("RingSize", "LastValue", "LastValueKey")


class _Kind(NamedTuple):
    broker_id: int | None
    replaces: bool
    read_at: float
    enqueued: int = 0
    replaced: int = 0


class _Kinds(dict[str, _Kind]):
    """Whether each queue that has held messages replaces them."""


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    if not snapshot.queues_read:
        return
    kinds, now = context.memory.recall(_Kinds), snapshot.queues_read.end
    oldest = now - context.settings.settings_max_age
    if snapshot.has_every_queue:
        for name in kinds.keys() - context.queue_mbeans.keys():
            del kinds[name]

    def is_due(queue: Queue) -> bool:
        # Without an id, only its depth was read.
        return bool(queue.messages) and queue.broker_id is not None and not is_known(queue)

    def is_known(queue: Queue) -> bool:
        kind = kinds.get(queue.name)
        return kind is not None and kind.broker_id == queue.broker_id and kind.read_at > oldest

    due = {context.queue_mbeans[q.name]: q for q in snapshot.queues if is_due(q)}
    beans = await reads.in_turn(ReadAll(context.queues(), _ATTRIBUTES), list(due))
    for mbean, bean in beans.items():
        if bean:
            replaces = count(bean.get("RingSize")) is not None or bool(
                bean.get("LastValue") or bean.get("LastValueKey")
            )
            kinds[due[mbean].name] = _Kind(due[mbean].broker_id, replaces, now)
    for queue in snapshot.queues:
        kind = kinds.get(queue.name)
        if kind and kind.replaces and kind.broker_id == queue.broker_id:
            kinds[queue.name] = _count(queue, kind)


def _count(queue: Queue, kind: _Kind) -> _Kind:
    """No attribute counts replaced messages: they came in, and neither left nor are there."""
    if queue.enqueued is None or queue.dequeued is None or queue.messages is None:
        return kind
    # A message on its way in counts for a moment, and a counter must not fall after that.
    floor = kind.replaced if queue.enqueued >= kind.enqueued else 0
    queue.replaced = max(queue.enqueued - queue.dequeued - queue.messages, floor)
    return kind._replace(enqueued=queue.enqueued, replaced=queue.replaced)


COLLECTOR = Collector(
    "replacements",
    "messages that ring and last-value queues have replaced",
    collect,
    "artemis",
    needs=(queues.COLLECTOR,),
    budget=0.5,
)
