"""Age of the first message. To give its timestamp, the broker converts all of it under a lock."""

from amq_exporter.brokers.ages import Ages, Sighting
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.jolokia.reads import Read, Reads
from amq_exporter.jolokia.values import number
from amq_exporter.snapshot import Queue, Snapshot

_FIRST = "FirstMessageTimestamp"


class Age:
    def __init__(self, context: Context) -> None:
        self._context = context

    async def collect(self, reads: Reads, snapshot: Snapshot) -> None:
        context = self._context

        async def look(queues: list[Queue]) -> list[Sighting | None]:
            beans = await reads.bulk(
                *(Read(context.queue_mbeans[q.name], (_FIRST,)) for q in queues)
            )
            return [
                Sighting(number((bean or {}).get(_FIRST), per=1000), partial=bool(queue.scheduled))
                for queue, bean in zip(queues, beans, strict=True)
            ]

        await Ages(context.settings, context.memory).fill_guarded(snapshot, look)
