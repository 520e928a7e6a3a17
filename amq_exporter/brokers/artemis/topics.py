"""Multicast addresses as topics."""

from amq_exporter.brokers.artemis import addresses
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.values import total
from amq_exporter.snapshot import Address, Queue, Snapshot, Topic


async def collect(context: Context, _reads: PacedReads, snapshot: Snapshot) -> None:
    queues = context.queues_by_address(snapshot)
    for address in snapshot.addresses:
        if "MULTICAST" in str(context.address_beans[address.name].get("RoutingTypes")):
            topic = Topic(
                address.name,
                enqueued=total([address.routed, address.unrouted]),
                memory_bytes=address.memory_bytes,
            )
            if snapshot.queues_read and address.name not in context.partly_read_addresses:
                _sum_up(topic, address, queues[address.name])
            snapshot.topics.append(topic)


def _sum_up(topic: Topic, address: Address, queues: list[Queue]) -> None:
    subscriptions = [queue for queue in queues if queue.routing_type == "multicast"]
    topic.consumers = total(queue.consumers for queue in subscriptions)
    topic.inflight = total(queue.inflight for queue in subscriptions)
    topic.pending = total(queue.messages for queue in subscriptions)
    topic.spilling = None if address.pages is None else any(q.spilling for q in subscriptions)


COLLECTOR = Collector("topics", "topics", collect, "artemis", needs=(addresses.COLLECTOR,))
