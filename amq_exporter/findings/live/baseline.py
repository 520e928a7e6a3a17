"""The few counters of an earlier snapshot that a later one is compared with."""

from typing import NamedTuple

from amq_exporter.snapshot import Queue, Snapshot

# Consumers count as stalled, and counters as rising, over at least this many seconds.
WINDOW = 60.0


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


class History:
    """Two baselines of one broker, so that one of them is always old enough to compare with."""

    def __init__(self) -> None:
        self.older: Baseline | None = None
        self._newer: Baseline | None = None

    def record(self, snapshot: Snapshot) -> None:
        if snapshot.failure or snapshot.heap_pressure:
            return
        if not (snapshot.broker and snapshot.broker.active):
            self.older = self._newer = None
        elif not self._newer or snapshot.taken_at - self._newer.taken_at >= WINDOW:
            self.older, self._newer = self._newer, Baseline(snapshot)
