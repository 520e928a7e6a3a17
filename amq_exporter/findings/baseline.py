"""The few counters of an earlier snapshot that a later one is compared with."""

from typing import NamedTuple

from amq_exporter.snapshot import Queue, Snapshot


class Backlog(NamedTuple):
    dequeued: int | None
    inflight: int
    # Dispatches on Classic, acknowledgement attempts on Artemis.
    attempts: int | None
    holding: bool

    @classmethod
    def of(cls, queue: Queue) -> "Backlog":
        attempts = queue.acknowledge_attempts if queue.dispatched is None else queue.dispatched
        holding = bool(queue.inflight or queue.prefetch_saturation)
        return cls(queue.dequeued, queue.inflight or 0, attempts, holding)


def _traffic(snapshot: Snapshot) -> int:
    return sum((d.enqueued or 0) + (d.dequeued or 0) for d in (*snapshot.queues, *snapshot.topics))


class Baseline:
    def __init__(self, snapshot: Snapshot) -> None:
        self.taken_at = snapshot.taken_at
        self.backlogs = {
            queue.name: Backlog.of(queue)
            for queue in snapshot.queues
            if queue.messages and (queue.inflight or queue.dispatched or queue.acknowledge_attempts)
        }
        self.dead_letters = {queue.name: queue.enqueued for queue in snapshot.queues if queue.dlq}
        self.discarded = {t.name: t.discarded for t in snapshot.topics if t.discarded != 0}
        self._writes = snapshot.store.writes if snapshot.store else None
        self._traffic = _traffic(snapshot)

    def idle_writes(self, now: Snapshot) -> int | None:
        """Journal writes since, if no message came or went that could explain them."""
        writes = now.store.writes if now.store else None
        if writes is None or self._writes is None or any(now.omitted.values()):
            return None
        return writes - self._writes if _traffic(now) == self._traffic else None
