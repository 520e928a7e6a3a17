"""Gets every queue's attributes in the cheapest way: from the plugin, or in two passes.

An empty queue that no message has left has the counters that it had before.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec import structs

from amq_exporter.brokers import plugin_tables
from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.plugin_tables import Table
from amq_exporter.brokers.subscribers import virtual_topic_of
from amq_exporter.brokers.two_passes import Cache, TwoPasses
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read, ReadAll
from amq_exporter.jolokia.values import count
from amq_exporter.off_loop import off_loop
from amq_exporter.snapshot import Queue

NARROW = ("QueueSize", "DequeueCount", "ConsumerCount", "ProducerCount")
# An answer without these is still whole: older brokers lack them.
_RECENT = {"DuplicateFromStoreCount"}


@dataclass
class _Cache(Cache[Queue]):
    # The empty queues of the plugin's last table, by their row. Most rows come again unchanged.
    of_rows: dict[bytes, Queue] = field(default_factory=dict)


class TwoPassRead(TwoPasses[Queue]):
    def __init__(
        self,
        context: Context,
        attributes: tuple[str, ...],
        build: Callable[[str, Attributes], Queue],
    ) -> None:
        # Whether the broker may have queues that were not read.
        self.missed = False
        cache, settings = context.memory.recall(_Cache), context.settings
        patterns = settings.include, settings.exclude, settings.dlq_patterns, context.declared.dlqs
        built_with = patterns, context.statistics, context.persistent, bool(context.kahadb)
        if built_with != cache.built_with:
            cache.known, cache.of_rows, cache.built_with = {}, {}, built_with
        super().__init__(context, cache, ReadAll(context.destinations("Queue"), attributes), NARROW)
        self._context = context
        self._expected = set(attributes) - _RECENT
        self._build = build
        # For lack of time: queues left out, and queues that have only the narrow attributes.
        self.unread = self.partly_read = 0

    async def read(self, reads: PacedReads) -> tuple[list[Queue], int | None]:
        """The queues, and how many the broker has that show no MBean, where it says."""
        own_count = Read(self._context.bean.mbean, ("TotalQueuesCount",))
        if table := await plugin_tables.read(self._context, reads, self._expected, own_count):
            self.bypass()
            queues = await off_loop(len(table.rows), self._of_table, table)
            said, listed = table.own_count, len(queues)
        else:
            found = await self.find(reads, own_count)
            self.missed = found.missed
            self.unread, self.partly_read = len(found.unread), found.partly_read
            # Copies, because later collectors write to them.
            built = found.built.values()
            queues = await off_loop(len(built), lambda: [structs.replace(each) for each in built])
            said, listed = found.own_count, len(found.listed)
        stated = count(said.get("TotalQueuesCount"))
        return queues, None if stated is None else max(stated - listed, 0)

    def _of_table(self, table: Table) -> list[Queue]:
        cache, queues = self._context.memory.recall(_Cache), []
        before, cache.of_rows = cache.of_rows, {}
        for row in table.rows:
            queue = before.get(row) or self._build("", table.bean(row))
            if queue.messages == 0:
                cache.of_rows[row] = queue
                queue = structs.replace(queue)
            queues.append(queue)
        return queues

    def build(self, name: str, bean: Attributes) -> Queue:
        return self._build(name, bean)

    def is_at_rest(self, built: Queue, bean: Attributes, before: Queue | None) -> bool:
        holds = bean.get("QueueSize") != 0 or built.inflight or built.memory_bytes
        return not (holds or built.stored_bytes) and bean.keys() >= self._expected

    def partly(self, built: Queue, narrow: Attributes) -> Attributes:
        return {"Name": built.name, "DLQ": built.dlq} | narrow

    def is_excluded(self, built: Queue, bean: Attributes) -> bool:
        matcher = self._context.settings.matcher
        if not built.dlq and (topic := virtual_topic_of(built.name)):
            matcher.include_with_topic(built.name, topic)
        return "Name" in bean and not matcher[built.name].wanted

    def is_urgent(self, name: str, built: Queue | None) -> bool:
        if built:
            return built.dlq or self._context.is_urgent(built.name)
        return self._context.is_urgent(objectname.key(name, "destinationName"))
