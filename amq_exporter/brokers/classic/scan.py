"""Reads all queues for less than the cost of reading all of each.

A read costs beans times attributes. So a narrow pass covers every queue, and a full read follows
for those that changed or hold messages. An empty queue that no message has left has the counters
that it had before; only its settings can be out of date.
"""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter

from msgspec import Struct, structs

from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.selection import wanted
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads, Sweep
from amq_exporter.jolokia.reads import Attributes, Beans, Read, ReadAll
from amq_exporter.jolokia.values import count
from amq_exporter.snapshot import Queue

NARROW = ("QueueSize", "DequeueCount", "ConsumerCount", "ProducerCount")
# Below this many queues, or above this share of busy ones, one full read is cheaper.
FEW_QUEUES = 200
BUSY_SHARE = 0.5
# Each scrape also renews at least this share of the idle queues: what the default age needs at
# a 30 s interval.
RENEWED_SHARE = 1 / 60
# The narrow pass cannot name a queue that was never read in full, so such queues come first.
_MOST_STRANGERS_SHARE = 0.1
# An answer without these is still whole: older brokers lack them.
_RECENT = {"DuplicateFromStoreCount"}

_narrow_values = itemgetter(*NARROW)


class _Known(Struct, gc=False):
    queue: Queue
    # The narrow attributes, or None if the queue must be read again whatever they say.
    signature: tuple[object, ...] | None
    read_at: float
    excluded: bool


@dataclass
class _Cache:
    """One entry for each queue that the broker listed at the last scrape."""

    known: dict[str, _Known] = field(default_factory=dict)
    # All besides the broker's answers that went into the entries.
    built_with: object = None
    scanned_at: float = 0
    busy: int = 0
    strangers: int = 0
    # The last scrape had no time to read all that it should have.
    behind: bool = False


def _signature(bean: Attributes) -> tuple[object, ...] | None:
    try:
        values: tuple[object, ...] = _narrow_values(bean)
    except KeyError:
        return None
    return values if values[0] == 0 else None


class TwoPassRead:
    def __init__(
        self,
        context: Context,
        attributes: tuple[str, ...],
        build: Callable[[str, Attributes], Queue],
    ) -> None:
        self._context = context
        self._full = ReadAll(context.destinations("Queue"), attributes)
        self._expected = set(attributes) - _RECENT
        self._build = build
        self._cache = context.memory.recall(_Cache)
        # For lack of time: queues left out, and queues that have only the narrow attributes.
        self.unread = self.partly_read = 0

    async def read(self, reads: PacedReads) -> tuple[list[Queue], int | None]:
        """The queues, and how many the broker has that show no MBean, where it says."""
        now, census = time.monotonic(), Read(self._context.bean.mbean, ("TotalQueuesCount",))
        narrow = self._full._replace(attributes=NARROW)
        two_passes = self._cache_helps(now) and reads.has_time_for(narrow)
        sweep = await reads.sweep(narrow if two_passes else self._full, census, self._is_urgent)
        full: Mapping[str, Attributes | None] = sweep.beans
        due: list[str] = []
        if two_passes:
            due, renewals = await asyncio.to_thread(self._due, sweep.beans, now)
            if len(due) > BUSY_SHARE * len(sweep.beans) and reads.fits(self._full):
                sweep = await reads.sweep(self._full, census)
                full = sweep.beans
            else:
                full = await reads.in_turn(self._full, due, renewals, self._is_urgent)
        queues = await asyncio.to_thread(self._merge, sweep, full, set(due), now)
        stated = count((sweep.census or {}).get("TotalQueuesCount"))
        listed = len(sweep.beans) + len(sweep.unread)
        return queues, None if stated is None else max(stated - listed, 0)

    def _is_urgent(self, mbean: str) -> bool:
        known = self._cache.known.get(mbean)
        if known and known.queue.dlq:
            return True
        name = known.queue.name if known else objectname.key(mbean, "destinationName")
        return self._context.is_urgent(name)

    def _cache_helps(self, now: float) -> bool:
        cache, context, settings = self._cache, self._context, self._context.settings
        patterns = settings.include, settings.exclude, settings.dlq_patterns, context.declared.dlqs
        built_with = patterns, context.statistics, context.persistent, bool(context.kahadb)
        if built_with != cache.built_with:
            cache.known, cache.built_with = {}, built_with
        return (
            len(cache.known) >= FEW_QUEUES
            # When there is no time for everything, the narrow pass at least gives every depth.
            and (cache.busy <= BUSY_SHARE * len(cache.known) or cache.behind)
            and cache.strangers <= _MOST_STRANGERS_SHARE * len(cache.known)
            and now - cache.scanned_at < BUSY_SHARE * settings.settings_max_age
        )

    def _due(self, beans: Beans, now: float) -> tuple[list[str], list[str]]:
        """The queues that must be read in full, and idle ones that it is time to renew."""
        due, idle = [], []
        max_age = self._context.settings.settings_max_age
        for name, bean in beans.items():
            known = self._cache.known.get(name)
            if known and known.excluded:
                continue
            unchanged = known and known.signature and known.signature == _signature(bean)
            if known and unchanged and known.read_at > now - max_age:
                idle.append((known.read_at, name))
            else:
                due.append(name)
        # Renewing a share each time spreads the cost that expiry alone would put in one scrape.
        share = max(RENEWED_SHARE, (now - self._cache.scanned_at) / max_age)
        return due, [name for _, name in sorted(idle)[: math.ceil(share * len(idle))]]

    def _merge(
        self, sweep: Sweep, full: Mapping[str, Attributes | None], due: set[str], now: float
    ) -> list[Queue]:
        cache, self._context.queues_missed = self._cache, sweep.missed
        merged = {name: cache.known[name] for name in sweep.unread if name in cache.known}
        strangers = len(sweep.unread) - len(merged)
        queues, busy, self.unread, self.partly_read = [], 0, len(sweep.unread), 0
        for name, narrow in sweep.beans.items():
            known = before = cache.known.get(name)
            if name in full:
                if not (bean := full[name]):
                    self._context.queues_missed = True
                    continue
                known = self._entry(name, bean, now)
                changed = not known.signature or (before and before.signature != known.signature)
                busy += bool(changed) and not known.excluded
            elif not known:
                strangers += 1
                self.unread += 1
                continue
            elif name in due:
                identity = {"Name": known.queue.name, "DLQ": known.queue.dlq}
                known = _Known(self._build(name, identity | narrow), None, now, known.excluded)
                busy += 1
                self.partly_read += 1
            merged[name] = known
            # A copy, because later collectors write to it.
            queues.append(structs.replace(known.queue))
        cache.known, cache.busy, cache.strangers, cache.scanned_at = merged, busy, strangers, now
        cache.behind = bool(self.unread or self.partly_read)
        return queues

    def _entry(self, name: str, bean: Attributes, now: float) -> _Known:
        queue = self._build(name, bean)
        settled = bean.keys() >= self._expected and not (
            queue.inflight or queue.memory_bytes or queue.stored_bytes
        )
        excluded = "Name" in bean and not wanted(self._context.settings, queue.name)
        return _Known(queue, _signature(bean) if settled else None, now, excluded)
