"""Which queues may be browsed. Both `--collector.browse` and `check` ask here first."""

import time
from enum import StrEnum

from amq_exporter.brokers.classic.spill import OVERHEAD
from amq_exporter.snapshot import Broker, Period, Queue

BROWSE_PAGE = 400
# Paged-in messages stay in memory. Cursors stop at 70% of a limit, so we keep far below that.
MEMORY_CEILING = 0.3
# A browse and the store's read-ahead can page in this many pages.
_MOST_PAGES = 3
_QUIET_SECONDS = 1.0


class Refusal(StrEnum):
    DISPATCHING = "it has consumers, or has just had some"
    PRIORITIES = "it may have priorities, which a browse reorders"
    SPILLING = "it is spilling"
    UNKNOWN_SIZE = "the broker does not tell how large its messages are"
    TOO_HEAVY = "its messages are beyond the memory budget"
    MEMORY = "the broker has too little memory to spare"
    TOO_MANY = "there are too many to browse"


def message_bytes(queue: Queue) -> float:
    """A message's likely size. The average misses messages that were recovered at start-up."""
    held = max(queue.memory_bytes or 0, queue.stored_bytes or 0)
    return max(queue.average_message_bytes or 0, held / (queue.messages or 1))


class BrowseGuard:
    """Remembers, for queues that hold messages, their last dispatch and the bytes we pinned."""

    def __init__(self) -> None:
        self._quiet_since: dict[str, tuple[object, float]] = {}
        self._observed_at = 0.0
        self._pinned: dict[str, float] = {}
        # What this scrape pages in at worst, which the broker's own figure has yet to show.
        self._reserved = 0.0

    def observe(
        self, queues: list[Queue], complete: bool = True, read: Period | None = None
    ) -> None:
        """Unless `complete`, a queue that is not among these may still hold what we pinned."""
        read = read or Period(time.monotonic(), time.monotonic())
        now, before = read.end, self._quiet_since
        self._quiet_since, self._observed_at = {}, read.start
        for queue in queues:
            if queue.messages:
                activity = queue.dispatched, queue.dequeued, queue.acknowledge_attempts
                earlier = before.get(queue.name)
                same = earlier and earlier[0] == activity
                self._quiet_since[queue.name] = earlier if earlier and same else (activity, now)
        seen = {queue.name: queue.messages for queue in queues}
        self._pinned = {
            name: size
            for name, size in self._pinned.items()
            if size and seen.get(name, 0 if complete else None) != 0
        }
        self._reserved = 0

    def admit(self, queue: Queue, broker: Broker, budget: int) -> Refusal | None:
        """None if the queue may be browsed, and then its cost counts against the budget."""
        if self._dispatching(queue):
            return Refusal.DISPATCHING
        if broker.flavor == "artemis":  # It keeps nothing that it has shown.
            if queue.stored_bytes is None:
                return Refusal.UNKNOWN_SIZE
            return Refusal.TOO_HEAVY if message_bytes(queue) > budget else None
        if queue.prioritized is not False:
            return Refusal.PRIORITIES
        if queue.spilling:
            return Refusal.SPILLING
        held = queue.memory_bytes if queue.cache_enabled else queue.stored_bytes
        if queue.spilling is None or held is None:
            return Refusal.UNKNOWN_SIZE
        count = min(queue.messages or 1, BROWSE_PAGE)
        page = message_bytes(queue) * count
        if queue.cache_enabled:
            # All are in memory already, but non-persistent ones can then no longer spill.
            unstored = held - (queue.stored_bytes or 0) - OVERHEAD * (queue.messages or 0)
            pinned = min(max(page, count * (queue.largest_message_bytes or 0)), unstored)
        else:
            pinned = max(page, _heaviest_head(queue))
        pinned = max(pinned, self._pinned.get(queue.name, 0))
        others = sum(self._pinned.values()) - self._pinned.get(queue.name, 0)
        if not 0 < page <= budget or others + pinned > budget:
            return Refusal.TOO_HEAVY
        if not queue.cache_enabled and not self._reserve_memory(queue, broker, page):
            return Refusal.MEMORY
        self._pinned[queue.name] = pinned
        return None

    def _dispatching(self, queue: Queue) -> bool:
        if queue.consumers != 0 or queue.inflight:
            return True
        if not (queue.dispatched or queue.dequeued or queue.acknowledge_attempts):
            return False
        # A consumer that connects for each message is seldom there when we look.
        _, since = self._quiet_since.get(queue.name, (None, self._observed_at))
        return self._observed_at - since < _QUIET_SECONDS

    def _reserve_memory(self, queue: Queue, broker: Broker, page: float) -> bool:
        """By the broker's own account, which also covers what other programs have paged in."""
        ratio, limit = broker.memory.ratio, broker.memory.limit_bytes
        if ratio is None or not limit:
            return False
        worst = max(_heaviest_head(queue), page)
        growth = max(worst - (queue.memory_bytes or 0), 0)
        overall = ratio + (self._reserved + growth) / limit
        if max(overall, worst / (queue.memory_limit_bytes or limit)) > MEMORY_CEILING:
            return False
        self._reserved += growth
        return True


def _heaviest_head(queue: Queue) -> float:
    """The first messages can be far larger than the average."""
    messages = queue.messages or 0
    paged = min(messages, _MOST_PAGES * BROWSE_PAGE)
    everything = (queue.stored_bytes or 0) + OVERHEAD * paged
    all_measured = (queue.enqueued or 0) >= messages + (queue.dequeued or 0)
    if all_measured and queue.largest_message_bytes:
        return min(everything, paged * queue.largest_message_bytes)
    return everything
