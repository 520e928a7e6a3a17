"""Non-destructive queues, which keep what their consumers acknowledge. No attribute shows that."""

from typing import NamedTuple

from amq_exporter.snapshot import Consumer, Queue, Snapshot


class _Seen(NamedTuple):
    broker_id: int | None
    acknowledged: int | None
    # The most that one consumer had acknowledged, if it had been through the whole queue.
    completed: int
    keeps_messages: bool


class NonDestructive(dict[str, _Seen]):
    """What the last read showed of each queue that is non-destructive or may be."""

    def mark(self, snapshot: Snapshot) -> None:
        if self and snapshot.has_every_queue:
            for name in self.keys() - {queue.name for queue in snapshot.queues}:
                del self[name]
        for queue in snapshot.queues:
            before = self.get(queue.name)
            if queue.acknowledge_attempts is None or not (queue.messages or before):
                queue.keeps_messages = bool(before and before.keeps_messages)
                continue
            consumers = (snapshot.known_consumers or {}).get(queue.name, [])
            queue.keeps_messages = bool(before and _keeps_messages(queue, before, consumers))
            completed = _completed_by_one_that_caught_up(queue, consumers)
            self.pop(queue.name, None)
            if completed or queue.keeps_messages:
                seen = _Seen(queue.broker_id, queue.acknowledged, completed, queue.keeps_messages)
                self[queue.name] = seen


def _keeps_messages(queue: Queue, before: _Seen, consumers: list[Consumer]) -> bool:
    if (before.broker_id, before.acknowledged) != (queue.broker_id, queue.acknowledged):
        return False
    # A message that a consumer gives back counts as acknowledged too, but it comes again.
    if any((consumer.delivered or 0) > 2 * (queue.enqueued or 0) for consumer in consumers):
        return False
    removed = (queue.expired or 0) + (queue.killed or 0) + (queue.replaced or 0)
    attempts = max((queue.acknowledge_attempts or 0) - removed, queue.acknowledged or 0)
    # Consumers are read after their queue, so only their earlier count can prove it.
    return before.keeps_messages or before.completed > attempts


def _completed_by_one_that_caught_up(queue: Queue, consumers: list[Consumer]) -> int:
    if not queue.messages or queue.inflight or queue.scheduled:
        return 0
    counts = (
        consumer.completed or 0
        for consumer in consumers
        if (1 if consumer.selective else queue.messages)
        <= (consumer.delivered or 0)
        <= (queue.enqueued or 0)
    )
    return max(counts, default=0)
