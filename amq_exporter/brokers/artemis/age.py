"""Age of the oldest message. FirstMessageTimestamp misses those in flight, so they are listed."""

from amq_exporter.brokers.ages import Ages, Sighting, earliest
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.jolokia.reads import Exec, Read, Reads, Request
from amq_exporter.jolokia.values import number
from amq_exporter.snapshot import Queue, Snapshot

_MOST_IN_FLIGHT = 1000


class Age:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._ages = Ages(context.settings)

    async def collect(self, reads: Reads, snapshot: Snapshot) -> None:
        async def look(queues: list[Queue]) -> list[Sighting]:
            requests: list[Request] = []
            for queue in queues:
                mbean = self._context.queue_mbeans[queue.name]
                requests.append(Read(mbean, ("FirstMessageTimestamp",)))
                if queue.inflight:
                    requests.append(Exec(mbean, "listDeliveringMessages", path="*/*/timestamp"))
            answers = iter(await reads.bulk(*requests))
            return [_oldest(next(answers), next(answers) if q.inflight else {}) for q in queues]

        await self._ages.fill(snapshot.queues, self._affordable, look)

    def _affordable(self, queue: Queue) -> bool:
        inflight = queue.inflight or 0
        each = (queue.stored_bytes or 0) / (queue.messages or 1)
        return (
            inflight <= _MOST_IN_FLIGHT
            and each * (inflight + 1) <= self._context.settings.browse_max_bytes
        )


def _oldest(waiting: object, by_consumer: object) -> Sighting:
    if not isinstance(waiting, dict) or not isinstance(by_consumer, dict):
        return Sighting(None)
    first = waiting.get("FirstMessageTimestamp")
    stamps = [] if first is None else [first]
    for held in by_consumer.values():
        stamps += held if isinstance(held, list) else [None]
    return Sighting(earliest(number(stamp, per=1000) for stamp in stamps))
