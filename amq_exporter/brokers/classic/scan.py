"""Reads all queues for less than the cost of reading all of each.

A read costs beans times attributes. So a narrow pass covers every queue, and a full read follows
for those that changed or hold messages. An empty queue that no message has left has the counters
that it had before; only its settings can be out of date.
"""

import asyncio
import math
import time
from collections.abc import Callable
from operator import itemgetter

from msgspec import Struct, structs

from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.selection import wanted
from amq_exporter.jolokia.reads import Attributes, Beans, Read, ReadAll, Reads
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Queue

NARROW = ("QueueSize", "DequeueCount", "ConsumerCount", "ProducerCount")
# Below this many queues, or above this share of busy ones, one full read is cheaper.
FEW_QUEUES = 200
BUSY_SHARE = 0.5
# Each scrape also renews at least this share of the idle queues: what the default age needs at
# a 30 s interval.
RENEWED_SHARE = 1 / 60

_narrow_values = itemgetter(*NARROW)


class _Known(Struct, gc=False):
    queue: Queue
    # The narrow attributes, or None if the queue must be read again whatever they say.
    signature: tuple[object, ...] | None
    read_at: float
    excluded: bool


def _signature(bean: Attributes) -> tuple[object, ...] | None:
    try:
        values: tuple[object, ...] = _narrow_values(bean)
    except KeyError:
        return None
    return values if values[0] == 0 else None


class Scan:
    def __init__(
        self,
        context: Context,
        attributes: tuple[str, ...],
        build: Callable[[str, Attributes], Queue],
    ) -> None:
        self._context = context
        self._attributes = attributes
        self._build = build
        self._known: dict[str, _Known] = {}
        self._busy = 0
        self._scanned_at = 0.0

    async def read(self, reads: Reads) -> tuple[list[Queue], int | None]:
        """The queues, and how many the broker has that show no MBean, where it says."""
        now = time.monotonic()
        narrow = (
            len(self._known) >= FEW_QUEUES
            and self._busy <= BUSY_SHARE * len(self._known)
            and now - self._scanned_at < BUSY_SHARE * self._context.settings.settings_max_age
        )
        beans, hidden = await self._read_all(reads, NARROW if narrow else self._attributes)
        full = beans
        if narrow:
            due = await asyncio.to_thread(self._due, beans, now)
            if len(due) > BUSY_SHARE * len(beans):
                beans, hidden = await self._read_all(reads, self._attributes)
                full = beans
            else:
                found = await reads.bulk(*(Read(name, self._attributes) for name in due))
                full = dict(zip(due, found, strict=True))
        self._known, self._busy = await asyncio.to_thread(self._merged, beans, full, now)
        self._scanned_at = now
        # Copies, because later collectors write to them.
        return [structs.replace(known.queue) for known in self._known.values()], hidden

    async def _read_all(
        self, reads: Reads, attributes: tuple[str, ...]
    ) -> tuple[Beans, int | None]:
        census = Read(self._context.bean.mbean, ("TotalQueuesCount",))
        before, beans, after = await reads.bulk(
            census, ReadAll(self._context.destinations("Queue"), attributes), census
        )
        stated = count(before.get("TotalQueuesCount")) if before and before == after else None
        return beans, None if stated is None else max(stated - len(beans), 0)

    def _due(self, beans: Beans, now: float) -> list[str]:
        due, idle = [], []
        for name, bean in beans.items():
            known = self._known.get(name)
            if known and known.excluded:
                continue
            if known and known.signature and known.signature == _signature(bean):
                idle.append((known.read_at, name))
            else:
                due.append(name)
        # Renewing a share each time spreads the cost that expiry alone would put in one scrape.
        max_age = self._context.settings.settings_max_age
        share = max(RENEWED_SHARE, (now - self._scanned_at) / max_age)
        expired = sum(read_at <= now - max_age for read_at, _ in idle)
        idle.sort()
        return due + [name for _, name in idle[: max(math.ceil(share * len(idle)), expired)]]

    def _merged(self, beans: Beans, full: Beans, now: float) -> tuple[dict[str, _Known], int]:
        merged = {}
        busy = 0
        for name in beans:
            before = self._known.get(name)
            if name not in full and before:
                merged[name] = before
            elif bean := full.get(name):
                queue = self._build(name, bean)
                settled = len(bean) == len(self._attributes) and not (
                    queue.inflight or queue.memory_bytes or queue.stored_bytes
                )
                signature = _signature(bean) if settled else None
                excluded = "Name" in bean and not wanted(self._context.settings, queue.name)
                merged[name] = _Known(queue, signature, now, excluded)
                changed = not signature or (before and before.signature != signature)
                busy += bool(changed) and not excluded
        return merged, busy
