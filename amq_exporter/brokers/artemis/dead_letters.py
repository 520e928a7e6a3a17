"""Dead letters by source: killed messages that had a queue to go to. The others are simply gone."""

from typing import NamedTuple

from amq_exporter.brokers.artemis import queues
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.dead_letter_routes import DeadLetterRoutes
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.values import total
from amq_exporter.snapshot import Queue, Snapshot


class _Tally(NamedTuple):
    broker_id: int | None
    killed: int = 0
    dead_lettered: int = 0
    dlq_bound: bool = False


class _Tallies(dict[str, _Tally]):
    """For each queue."""


async def collect(context: Context, _reads: PacedReads, snapshot: Snapshot) -> None:
    ends, tallies = context.dead_letter_addresses, context.memory.recall(_Tallies)
    bound = context.queues_by_address(snapshot)
    if snapshot.has_every_queue:
        for name in tallies.keys() - ends.keys():
            del tallies[name]
    received = {
        end: total(dlq.enqueued for dlq in bound[end]) if snapshot.has_every_queue else None
        for end in set(ends.values())
        if end
    }
    for queue in snapshot.queues:
        if queue.name not in ends:
            continue
        queue.dlq_bound = ends[queue.name] is not None
        if queue.killed is not None:
            tally = _count(queue, tallies.get(queue.name), received.get(ends[queue.name] or ""))
            tallies[queue.name], queue.dead_lettered = tally, tally.dead_lettered
    sources = [queue for queue in snapshot.queues if queue.dead_lettered and queue.dlq_bound]
    if sources and snapshot.has_every_queue:
        origins, used = {q.address or "" for q in sources}, {ends[q.name] for q in sources}
        routes = {end: DeadLetterRoutes(bound[end or ""], origins) for end in used}
        for queue in sources:
            queue.dead_letter_queue = routes[ends[queue.name]].of(queue.address or "")


def _count(queue: Queue, before: _Tally | None, received: int | None) -> _Tally:
    killed = queue.killed or 0
    if not before or before.broker_id != queue.broker_id or before.killed > killed:
        before = _Tally(queue.broker_id)
    new = killed - before.killed if queue.dlq_bound else 0
    if not before.dlq_bound and received is not None:
        # The DLQ may be younger than some of them.
        new = min(new, received)
    return _Tally(queue.broker_id, killed, before.dead_lettered + new, bool(queue.dlq_bound))


COLLECTOR = Collector(
    "dead-letters", "dead letters by source", collect, "artemis", needs=(queues.COLLECTOR,)
)
