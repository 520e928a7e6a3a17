"""Age of each queue's oldest message, within a budget of queues for each scrape."""

import time
from collections.abc import Awaitable, Callable, Iterable
from typing import NamedTuple

from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Queue


class Sighting(NamedTuple):
    # Epoch seconds of the oldest message seen, or None if that cannot be told.
    sent_at: float | None
    # Older messages may have been out of sight.
    partial: bool = False


Look = Callable[[list[Queue]], Awaitable[list[Sighting]]]


class _Head(NamedTuple):
    sighting: Sighting
    departures: tuple[int | None, int]
    seen_at: float


def _departures(queue: Queue) -> tuple[int | None, int]:
    """Unchanged while no message leaves. The second part notices a statistics reset."""
    return queue.dequeued, (queue.enqueued or 0) - (queue.messages or 0)


def earliest(timestamps: Iterable[float | None]) -> float | None:
    """Producers can switch timestamps off, and then any of those messages may be the oldest."""
    known = [timestamp or 0 for timestamp in timestamps]
    return min(known, default=0) or None


class Ages:
    """A queue that no message has left keeps its oldest one, so it needs no second look."""

    def __init__(self, settings: BrokerSettings) -> None:
        self._settings = settings
        self._heads: dict[str, _Head] = {}

    async def fill(
        self, queues: list[Queue], affordable: Callable[[Queue], bool], look: Look
    ) -> None:
        holding = [queue for queue in queues if queue.messages]
        self._heads = {
            queue.name: head
            for queue in holding
            if (head := self._heads.get(queue.name)) and head.departures == _departures(queue)
        }
        stale_before = time.monotonic() - self._settings.settings_max_age
        due = [
            queue
            for queue in holding
            if (queue.name not in self._heads or self._heads[queue.name].seen_at <= stale_before)
            and affordable(queue)
        ]
        chosen = sorted(due, key=self._priority)[: self._settings.inspect_queues]
        try:
            for queue, sighting in zip(chosen, await look(chosen), strict=True):
                earlier = self._heads.get(queue.name)
                best = earlier.sighting if earlier and sighting.partial else sighting
                self._heads[queue.name] = _Head(best, _departures(queue), time.monotonic())
        finally:
            now = time.time()
            for queue in holding:
                if (head := self._heads.get(queue.name)) and head.sighting.sent_at:
                    queue.oldest_message_age_seconds = round(max(now - head.sighting.sent_at, 0), 3)
                    queue.oldest_message_age_partial = head.sighting.partial or None

    def _priority(self, queue: Queue) -> tuple[bool, bool, bool, bool, int]:
        return (
            queue.name in self._heads,
            not queue.stalled,
            not self._settings.critical.match(queue.name),
            not queue.stuck,
            -(queue.messages or 0),
        )
