"""Queues."""

from amq_exporter import clock
from amq_exporter.brokers.classic.context import DESTINATION_ATTRIBUTES, Context, fill_destination
from amq_exporter.brokers.classic.scan import TwoPassRead
from amq_exporter.brokers.classic.spill import Spill
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes
from amq_exporter.jolokia.values import count, flag, text
from amq_exporter.snapshot import Period, Queue, Snapshot

_ATTRIBUTES = (
    # Before EnqueueCount, so that a message that arrives between the two cannot pass for old.
    "QueueSize",
    *DESTINATION_ATTRIBUTES,
    "DLQ",
    "Paused",
    "CacheEnabled",
    "CursorFull",
    "MaxMessageSize",
    "PrioritizedMessages",
    "DuplicateFromStoreCount",
)
_SPARE_DLQ_NAMES = 1000


class Queues:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._spill = context.memory.recall(Spill)

    async def collect(self, reads: PacedReads, snapshot: Snapshot) -> None:
        asked_at, read = clock.now(), TwoPassRead(self._context, _ATTRIBUTES, self._queue)
        queues, hidden = await read.read(reads)
        snapshot.queues_read = Period(asked_at, clock.now())
        snapshot.queues_missed = read.missed
        snapshot.queues = list({queue.name: queue for queue in queues}.values())
        snapshot.omitted["deadline"] = read.unread
        if not read.unread:
            self._spill.keep_only(snapshot.queues)
            # A broker that is starting may not show all its queues yet.
            if len(self._context.memory.dlqs) > len(queues) + _SPARE_DLQ_NAMES:
                self._context.memory.dlqs &= {queue.name for queue in queues}
        if hidden is not None:
            snapshot.omitted["hidden"] = hidden
        if hidden and not queues:
            reads.note(f"the broker has {hidden} queues and shows none")
        if not self._context.statistics:
            reads.note("the broker keeps no statistics (enableStatistics is false)")
        if late := read.unread + read.partly_read:
            reads.note(f"no time to read {late:,} queues in full; they come first next time")

    def _queue(self, mbean: str, bean: Attributes) -> Queue:
        bean = self._context.trusted(bean)
        name = text(bean.get("Name")) or objectname.key(mbean, "destinationName")
        if (flagged := bean.get("DLQ") is True) and "CacheEnabled" in bean:
            self._context.memory.dlqs.add(name)
        queue = Queue(name)
        fill_destination(queue, bean)
        queue.messages = count(bean.get("QueueSize"))
        queue.dlq = flagged or self._context.is_dlq(name)
        queue.paused = flag(bean.get("Paused"))
        queue.cache_enabled = flag(bean.get("CacheEnabled"))
        queue.cursor_full = flag(bean.get("CursorFull"))
        queue.prioritized = flag(bean.get("PrioritizedMessages"))
        queue.largest_message_bytes = count(bean.get("MaxMessageSize"))
        queue.duplicates = count(bean.get("DuplicateFromStoreCount")) or None
        if self._context.persistent:
            self._spill.judge(queue, queue.largest_message_bytes or 0, bool(self._context.kahadb))
        else:  # Such a broker has no temp store.
            queue.spilling, queue.spilled_bytes = False, 0
        return queue


COLLECTOR = Collector(
    "queues",
    "queues",
    lambda context, reads, snapshot: Queues(context).collect(reads, snapshot),
    "classic",
    essential=True,
    budget=0.8,
)
