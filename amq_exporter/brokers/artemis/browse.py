"""Age of the first message. To give its timestamp, the broker converts all of it under a lock."""

from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.browsed_age import BrowsedAges, OldestSeen, observe
from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read
from amq_exporter.jolokia.values import number
from amq_exporter.snapshot import Queue, Snapshot

_FIRST = "FirstMessageTimestamp"


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    async def look(queues: list[Queue]) -> list[OldestSeen | None]:
        beans = await reads.bulk(*(Read(context.queue_mbeans[q.name], (_FIRST,)) for q in queues))
        # The first by priority, which need not be the oldest.
        return [OldestSeen(number((b or {}).get(_FIRST), per=1000), partial=True) for b in beans]

    await BrowsedAges(context.settings, context.memory).fill_guarded(snapshot, look)


COLLECTOR = Collector(
    "browse",
    "the producer's timestamp, which can overstate, for idle queues whose age is partial. The "
    "broker converts a message under the queue's lock",
    collect,
    "artemis",
    shares_requests=False,
    subject=Subject.KEPT_DESTINATIONS,
    on_by_default=False,
    before_selection=observe,
)
