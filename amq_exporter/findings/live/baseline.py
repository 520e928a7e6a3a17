"""The few counters of an earlier snapshot that a later one is compared with."""

from typing import NamedTuple

from amq_exporter.snapshot import Destination, Queue, Snapshot

# Counters count as rising over at least this many seconds.
WINDOW = 60.0


class Counts(NamedTuple):
    messages: int = 0
    dequeued: int = 0
    dead_lettered: int = 0
    expired: int = 0
    killed: int = 0
    attempts: int = 0
    redelivered: int = 0
    completed: int = 0

    @classmethod
    def of(cls, queue: Queue) -> "Counts":
        values = queue.messages, queue.dequeued, queue.dead_lettered, queue.expired
        completed = queue.dequeued if queue.acknowledged is None else queue.acknowledged
        more = queue.killed, queue.acknowledge_attempts, queue.redelivered, completed
        return cls(*(value or 0 for value in (*values, *more)))


def _traffic(snapshot: Snapshot) -> int:
    return sum((d.enqueued or 0) + (d.dequeued or 0) for d in (*snapshot.queues, *snapshot.topics))


class Baseline:
    def __init__(self, snapshot: Snapshot) -> None:
        self.taken_at = snapshot.taken_at
        self.counts = {q.name: Counts.of(q) for q in snapshot.queues if q.messages or q.dequeued}
        needed = ("queues", "topics", "consumers", "dead-letters")
        whole = not any(map(snapshot.collectors.get, needed)) and not snapshot.omitted.get("cap")
        # What a destination that is not in the baseline had counted: nothing, or who knows.
        self.unseen = 0 if whole else None
        self.dead_letters = {queue.name: queue.enqueued for queue in snapshot.queues if queue.dlq}
        self.discarded = {t.name: t.discarded for t in snapshot.topics}
        self.has_plugin = snapshot.plugin is not None
        self._lost = {
            (type(each), each.name): lost
            for each in (*snapshot.queues, *snapshot.topics)
            if each.lost and (lost := sum(each.lost.values()))
        }
        broker = snapshot.broker
        self.scheduled = broker.scheduled_messages if broker else None
        self.uncommitted_exceeded = broker.uncommitted_exceeded if broker else None
        self.refused = {connector.name: connector.refused for connector in snapshot.connectors}
        self.link_errors = {(link.kind, link.name): link.errors for link in snapshot.links}
        self._writes = snapshot.store.writes if snapshot.store else None
        self._traffic = _traffic(snapshot)

    def since(self, queue: Queue) -> Counts:
        """How much each count has risen; nothing, for a queue that the baseline may have missed."""
        if queue.name not in self.counts and self.unseen is None:
            return Counts()
        pairs = zip(Counts.of(queue), self.counts.get(queue.name, Counts()), strict=True)
        return Counts(*(max(now - earlier, 0) for now, earlier in pairs))

    def lost_by(self, destination: Destination) -> int | None:
        return self._lost.get((type(destination), destination.name), self.unseen)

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
