"""Whether a queue is paused. Only stuck queues are asked, as the getter waits for their lock."""

from amq_exporter.brokers.artemis import consumers
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read
from amq_exporter.jolokia.values import flag
from amq_exporter.snapshot import Snapshot


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    stuck = [queue for queue in snapshot.queues if queue.stuck and queue.consumers]
    beans = await reads.bulk(*(Read(context.queue_mbeans[q.name], ("Paused",)) for q in stuck))
    for queue, bean in zip(stuck, beans, strict=True):
        queue.paused = flag((bean or {}).get("Paused"))


COLLECTOR = Collector(
    "paused",
    "whether a queue that has consumers and is not moving is paused; goes off with consumers",
    collect,
    "artemis",
    shares_requests=False,
    subject=Subject.KEPT_DESTINATIONS,
    applies=consumers.COLLECTOR.is_on,
)
