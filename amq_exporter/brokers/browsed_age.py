"""Ages by browsing, for a few queues in each scrape and only with `--collector.browse`."""

import time
from collections.abc import Awaitable, Callable, Iterable
from itertools import islice
from typing import NamedTuple

from amq_exporter.brokers.browse_guard import BrowseGuard
from amq_exporter.brokers.collector import BrokerContext
from amq_exporter.brokers.memory import Memory
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Queue, Snapshot


class OldestSeen(NamedTuple):
    # Epoch seconds of the oldest message seen, or None if that cannot be told.
    sent_at: float | None
    # Older messages may have been out of sight.
    partial: bool = False


# Gives None for a queue that it left alone after all.
Look = Callable[[list[Queue]], Awaitable[list[OldestSeen | None]]]


class _Head(NamedTuple):
    oldest: OldestSeen
    departures: tuple[object, ...]
    seen_at: float


class _Heads(dict[str, _Head]):
    """A queue that no message has left keeps its oldest one, so it needs no second look."""


def _departures(queue: Queue) -> tuple[object, ...]:
    """Unchanged while no message leaves. The other parts notice a reset and a new queue."""
    return queue.dequeued, (queue.enqueued or 0) - (queue.messages or 0), queue.broker_id


def earliest(timestamps: Iterable[float | None]) -> float | None:
    """Producers can switch timestamps off, and then any of those messages may be the oldest."""
    known = [timestamp or 0 for timestamp in timestamps]
    return min(known, default=0) or None


def observe(context: BrokerContext, snapshot: Snapshot) -> None:
    """The cap drops empty queues first, and their share of the budget must still return."""
    if read := snapshot.queues_read:
        complete = snapshot.has_every_queue and not context.queues_missed
        context.memory.recall(BrowseGuard).observe(snapshot.queues, complete, read)


class BrowsedAges:
    def __init__(self, settings: BrokerSettings, memory: Memory | None = None) -> None:
        self._settings = settings
        self._memory = memory or Memory()

    async def fill_guarded(self, snapshot: Snapshot, look: Look) -> None:
        broker, budget = snapshot.broker, self._settings.browse_max_bytes
        if broker and snapshot.queues_read:
            guard = self._memory.recall(BrowseGuard)
            await self.fill(snapshot.queues, lambda q: not guard.admit(q, broker, budget), look)

    async def fill(
        self, queues: list[Queue], affordable: Callable[[Queue], bool], look: Look
    ) -> None:
        holding = [queue for queue in queues if queue.messages and not queue.has_whole_age]
        heads = self._memory.recall(_Heads)
        current = {queue.name: _departures(queue) for queue in holding}
        for name in [name for name, head in heads.items() if head.departures != current.get(name)]:
            del heads[name]
        stale_before = time.monotonic() - self._settings.settings_max_age
        due = [q for q in holding if q.name not in heads or heads[q.name].seen_at <= stale_before]
        admitted = filter(affordable, sorted(due, key=lambda q: self._priority(q, heads)))
        chosen = list(islice(admitted, self._settings.inspect_queues))
        try:
            for queue, oldest in zip(chosen, await look(chosen), strict=True):
                if oldest:
                    heads[queue.name] = _Head(oldest, current[queue.name], time.monotonic())
        finally:
            now = time.time()
            for queue in holding:
                if (head := heads.get(queue.name)) and head.oldest.sent_at:
                    queue.browsed_age_seconds = round(max(now - head.oldest.sent_at, 0), 3)
                    queue.browsed_age_partial = head.oldest.partial

    def _priority(self, queue: Queue, heads: _Heads) -> tuple[bool, bool, int]:
        critical = self._settings.is_critical(queue.name)
        return queue.name in heads, not critical, -(queue.messages or 0)
