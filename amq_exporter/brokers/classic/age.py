"""Age of the oldest message, by browsing. With Jolokia's `path`, only timestamps come back."""

from datetime import datetime

from amq_exporter.brokers.ages import Ages, Sighting, earliest
from amq_exporter.brokers.classic.context import Context
from amq_exporter.jolokia.reads import Exec, Read, Reads
from amq_exporter.snapshot import Queue, Snapshot

_ACTIVITY = ("ConsumerCount", "DispatchCount")


class Age:
    def __init__(self, context: Context) -> None:
        self._context = context

    async def collect(self, reads: Reads, snapshot: Snapshot) -> None:
        context = self._context

        async def browse(queues: list[Queue]) -> list[Sighting | None]:
            quiet = await still_quiet(context, reads, queues)
            pages = await reads.bulk(
                *(Exec(context.queue(q.name), "browse()", path="*/JMSTimestamp") for q in quiet)
            )
            seen = {queue.name: _sighting(page) for queue, page in zip(quiet, pages, strict=True)}
            return [seen.get(queue.name) for queue in queues]

        await Ages(context.settings, context.memory).fill_guarded(snapshot, browse)


async def still_quiet(context: Context, reads: Reads, queues: list[Queue]) -> list[Queue]:
    """A last look, because seconds may have passed since the queues were read."""
    states = await reads.bulk(*(Read(context.queue(queue.name), _ACTIVITY) for queue in queues))
    return [
        queue
        for queue, state in zip(queues, states, strict=True)
        if state == {"ConsumerCount": 0, "DispatchCount": queue.dispatched}
    ]


def _sighting(page: object) -> Sighting:
    return Sighting(earliest(map(_epoch, page)) if isinstance(page, list) else None)


def _epoch(value: object) -> float | None:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    if not moment.tzinfo or not moment.timestamp():
        return None
    # Jolokia 1 cuts the fraction off, which would make the message older.
    return moment.timestamp() + (0 if moment.microsecond else 0.999)
