"""Age of the oldest message, by browsing. With Jolokia's `path`, only timestamps come back."""

from datetime import datetime

from amq_exporter.brokers.browsed_age import BrowsedAges, OldestSeen, earliest, observe
from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Exec, Read
from amq_exporter.snapshot import Queue, Snapshot

_ACTIVITY = ("ConsumerCount", "DispatchCount")


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    async def browse(queues: list[Queue]) -> list[OldestSeen | None]:
        quiet = await still_quiet(context, reads, queues)
        pages = await reads.bulk(
            *(Exec(context.queue(q.name), "browse()", path="*/JMSTimestamp") for q in quiet)
        )
        seen = {queue.name: _oldest(page) for queue, page in zip(quiet, pages, strict=True)}
        return [seen.get(queue.name) for queue in queues]

    await BrowsedAges(context.settings, context.memory).fill_guarded(snapshot, browse)


async def still_quiet(context: Context, reads: PacedReads, queues: list[Queue]) -> list[Queue]:
    """A last look, because seconds may have passed since the queues were read."""
    states = await reads.bulk(*(Read(context.queue(queue.name), _ACTIVITY) for queue in queues))
    return [
        queue
        for queue, state in zip(queues, states, strict=True)
        if state == {"ConsumerCount": 0, "DispatchCount": queue.dispatched}
    ]


def _oldest(page: object) -> OldestSeen:
    return OldestSeen(earliest(map(_epoch, page)) if isinstance(page, list) else None)


def _epoch(value: object) -> float | None:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    if not moment.tzinfo or not moment.timestamp():
        return None
    # Jolokia 1 cuts the fraction off, which would make the message older.
    return moment.timestamp() + (0 if moment.microsecond else 0.999)


COLLECTOR = Collector(
    "browse",
    "browses idle queues whose age is partial, for the producer's timestamp, which can overstate. "
    "Risky: a browse holds messages in the broker's memory, expires stale ones, and can corrupt a "
    "delivery to a consumer that connects at that moment",
    collect,
    "classic",
    shares_requests=False,
    subject=Subject.KEPT_DESTINATIONS,
    on_by_default=False,
    before_selection=observe,
)
