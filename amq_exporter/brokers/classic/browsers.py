"""Whether a queue's repeated dispatches may be a QueueBrowser's.

Classic counts each message that a browser sees as a dispatch, and the queue's counters move just as
they do for a consumer that takes messages and leaves. But the broker dispatches a message again
only after its consumer has left, so it takes some sign of that to rule a browser out.
"""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from amq_exporter.brokers.collector import BrokerContext, Consumer
from amq_exporter.snapshot import Queue, Snapshot

# A consumer that keeps crashing is there at only some of the reads.
_SIGN_LASTS_SECONDS = 900


class _Seen(NamedTuple):
    dispatched: int
    consumed: int
    holders: frozenset[str]
    had_consumers: bool
    sign_until: float


@dataclass
class _Past:
    # Those that have dispatched more than has left them.
    queues: dict[str, _Seen] = field(default_factory=dict)
    # The traffic of all destinations and the store's writes, at the last three reads.
    totals: list[tuple[int, int]] = field(default_factory=list)


def mark(context: BrokerContext, snapshot: Snapshot) -> None:
    if not snapshot.queues_read or context.known_consumers is None:
        return
    past, now = context.memory.recall(_Past), time.monotonic()
    earlier, rolling_back = past.queues, _store_shows_rollbacks(past, snapshot)
    past.queues = {} if snapshot.has_every_queue else dict(earlier)
    for queue in snapshot.queues:
        if queue.dispatched is None or queue.dispatched <= (queue.dequeued or 0):
            continue
        consumers, before = context.known_consumers.get(queue.name, []), earlier.get(queue.name)
        sign_until = before.sign_until if before else 0
        if before and queue.dispatched > before.dispatched:
            left = before.holders - {consumer.key for consumer in consumers}
            unseen = not (before.had_consumers and queue.consumers)
            if left or (unseen and (rolling_back or _consumed(queue) > before.consumed)):
                sign_until = now + _SIGN_LASTS_SECONDS
        queue.may_be_browsed = sign_until <= now
        holders = frozenset(each.key for each in consumers if _holds_messages(each, queue))
        past.queues[queue.name] = _Seen(
            queue.dispatched, _consumed(queue), holders, bool(queue.consumers), sign_until
        )


def _consumed(queue: Queue) -> int:
    return (queue.dequeued or 0) - (queue.expired or 0)


def _holds_messages(consumer: Consumer, queue: Queue) -> bool:
    """A browser holds messages too. What it acknowledges does not leave the queue."""
    acknowledges_in_vain = (consumer.completed or 0) > (queue.dequeued or 0)
    return consumer.held > 0 and not (consumer.has_browser_prefetch or acknowledges_in_vain)


def _store_shows_rollbacks(past: _Past, snapshot: Snapshot) -> bool:
    """Whether the store keeps being written though no message comes or goes. No browser does so."""
    if not snapshot.store or snapshot.store.writes is None:
        return False
    destinations = (*snapshot.queues, *snapshot.topics)
    traffic = sum((each.enqueued or 0) + (each.dequeued or 0) for each in destinations)
    past.totals = [*past.totals[-2:], (traffic, snapshot.store.writes)]
    traffics, writes = zip(*past.totals, strict=True)
    return len(set(traffics)) == 1 and len(set(writes)) == 3
