"""Whether a queue's repeated dispatches may be a QueueBrowser's.

Classic counts each message that a browser sees as a dispatch, and the queue's counters move just as
they do for a consumer that takes messages and leaves. But the broker dispatches a message again
only after its consumer has left, so it takes some sign of that to rule a browser out.
"""

from typing import NamedTuple

from amq_exporter.snapshot import Consumer, Queue, Snapshot

# A crashing consumer is seen at only some reads, so evidence is kept. Longer would blame browsers.
_EVIDENCE_SECONDS = 900


class _Seen(NamedTuple):
    dispatched: int
    consumed: int
    holders: frozenset[str]
    had_consumers: bool
    ruled_out_until: float


class Browsers(dict[str, _Seen]):
    """What the last read showed of each queue that has dispatched more than has left it."""

    _connections_opened = 0

    def mark(self, snapshot: Snapshot, now: float, rolling_back: bool) -> None:
        earlier = dict(self)
        opened = (snapshot.broker and snapshot.broker.connections_opened) or 0
        new_connections, self._connections_opened = opened - self._connections_opened, opened
        if snapshot.has_every_queue:
            self.clear()
        for queue in snapshot.queues:
            if queue.dispatched is None or queue.dispatched <= (queue.dequeued or 0):
                continue
            before = earlier.get(queue.name)
            ruled_out_until = before.ruled_out_until if before else 0
            holders = before.holders if before else frozenset()
            if snapshot.known_consumers is not None:
                consumers = snapshot.known_consumers.get(queue.name, [])
                if before and queue.dispatched > before.dispatched:
                    left = holders - {consumer.key for consumer in consumers}
                    unseen = not (before.had_consumers and queue.consumers)
                    # A lone message that goes to a new connection each time crashes its consumer.
                    crashes = (
                        queue.messages == 1
                        and new_connections >= queue.dispatched - before.dispatched
                    )
                    is_consumer = rolling_back or crashes or _consumed(queue) > before.consumed
                    if left or (unseen and is_consumer):
                        ruled_out_until = now + _EVIDENCE_SECONDS
                holders = frozenset(each.key for each in consumers if _holds_messages(each, queue))
            queue.may_be_browsed = ruled_out_until <= now
            self[queue.name] = _Seen(
                queue.dispatched, _consumed(queue), holders, bool(queue.consumers), ruled_out_until
            )


def _consumed(queue: Queue) -> int:
    return (queue.dequeued or 0) - (queue.expired or 0)


def _holds_messages(consumer: Consumer, queue: Queue) -> bool:
    """False for a browser, which holds messages too, but whose acknowledgements remove none."""
    acknowledges_too_many = (consumer.completed or 0) > (queue.dequeued or 0)
    return consumer.held > 0 and not (consumer.has_browser_prefetch or acknowledges_too_many)
