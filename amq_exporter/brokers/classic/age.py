"""Age of the oldest message, by browsing. With Jolokia's `path`, only timestamps come back."""

from datetime import datetime

from amq_exporter.brokers.ages import Ages, Sighting, earliest
from amq_exporter.brokers.classic.context import Context
from amq_exporter.jolokia.reads import Exec, Reads
from amq_exporter.snapshot import Queue, Snapshot

BROWSE_PAGE = 400
# Browsing pages messages in, which must not be what blocks producers.
_MEMORY_TOO_FULL = 0.9


def message_bytes(queue: Queue) -> float:
    """A message's likely size. The average misses messages that were recovered at start-up."""
    held = max(queue.memory_bytes or 0, queue.stored_bytes or 0)
    return max(queue.average_message_bytes or 0, held / (queue.messages or 1))


def room_to_browse(queue: Queue, memory_ratio: float) -> bool:
    return bool(queue.cache_enabled) or memory_ratio < _MEMORY_TOO_FULL


class Age:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._ages = Ages(context.settings)

    async def collect(self, reads: Reads, snapshot: Snapshot) -> None:
        memory = (snapshot.broker and snapshot.broker.memory.ratio) or 0

        def affordable(queue: Queue) -> bool:
            page_bytes = message_bytes(queue) * min(queue.messages or 1, BROWSE_PAGE)
            return (
                not queue.spilling
                and room_to_browse(queue, memory)
                and 0 < page_bytes <= self._context.settings.browse_max_bytes
            )

        async def browse(queues: list[Queue]) -> list[Sighting]:
            pages = await reads.bulk(
                *(
                    Exec(self._context.queue(q.name), "browse()", path="*/JMSTimestamp")
                    for q in queues
                )
            )
            return [_sighting(queue, page) for queue, page in zip(queues, pages, strict=True)]

        await self._ages.fill(snapshot.queues, affordable, browse)


def _sighting(queue: Queue, page: object) -> Sighting:
    """Messages in flight come last, so the first row is not the oldest and they can be cut off."""
    if not isinstance(page, list) or not page:
        return Sighting(None)
    oldest = earliest(map(_epoch, page))
    cut = BROWSE_PAGE <= len(page) < (queue.messages or 0) and queue.inflight != 0
    return Sighting(oldest, partial=cut and oldest == _epoch(page[0]))


def _epoch(value: object) -> float | None:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo else None
