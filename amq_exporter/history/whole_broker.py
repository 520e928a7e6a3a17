"""How broker-wide figures have changed: refusals, link errors, connections and store writes."""

from typing import NamedTuple

from amq_exporter.history.growth import Levels
from amq_exporter.snapshot import Rises, Snapshot

# Rises are taken over one to two such windows, so that the scrape interval does not matter.
_WINDOW = 60
# KahaDB's checkpoints write to the journal too, by default every 5 s. A few more are allowed for.
_CHECKPOINT_WRITES, _CHECKPOINTS_PER_SECOND = 3, 0.2


class _Figures(NamedTuple):
    time: float
    scheduled: int | None
    uncommitted_exceeded: int | None
    refused: dict[str, int | None]
    link_errors: dict[str, int | None]


class WholeBroker:
    def __init__(self) -> None:
        # The last two windows' starts, so that one is always old enough to compare with.
        self._figures: list[_Figures] = []
        self._connections, self._temporary = Levels("connections"), Levels("temporary destinations")
        self._traffic: int | None = None
        self._quiet_since, self._writes_when_quiet = 0.0, 0
        # Whether the store keeps being written though no message comes or goes.
        self.shows_rollbacks = False

    def record(self, snapshot: Snapshot, now: float) -> None:
        assert snapshot.broker
        figures = _Figures(
            now,
            snapshot.broker.scheduled_messages,
            snapshot.broker.uncommitted_exceeded,
            {connector.name: connector.refused for connector in snapshot.connectors},
            {link.name: link.errors for link in snapshot.links},
        )
        if not self._figures or now - self._figures[-1].time >= _WINDOW:
            self._figures = [*self._figures[-1:], figures]
        if (earlier := self._figures[0]) is not figures:
            snapshot.rises = Rises(
                now - earlier.time,
                _rise(figures.scheduled, earlier.scheduled),
                _rise(figures.uncommitted_exceeded, earlier.uncommitted_exceeded),
                {k: _rise(n, earlier.refused.get(k)) for k, n in figures.refused.items()},
                {k: _rise(n, earlier.link_errors.get(k)) for k, n in figures.link_errors.items()},
            )
        if (connections := snapshot.broker.connections) is not None:
            most = snapshot.busiest_client[1] if snapshot.busiest_client else None
            snapshot.growth = [self._connections.growth(now, connections, most)]
        if snapshot.temporary:
            temporary = sum(each.count for each in snapshot.temporary)
            snapshot.growth = [*snapshot.growth, self._temporary.growth(now, temporary)]
        if snapshot.store and snapshot.store.writes is not None and snapshot.has_every_queue:
            destinations = (*snapshot.queues, *snapshot.topics)
            traffic = sum((each.enqueued or 0) + (each.dequeued or 0) for each in destinations)
            if traffic != self._traffic:
                self._traffic, self._quiet_since = traffic, now
                self._writes_when_quiet = snapshot.store.writes
            usual = _CHECKPOINT_WRITES + _CHECKPOINTS_PER_SECOND * (now - self._quiet_since)
            self.shows_rollbacks = snapshot.store.writes - self._writes_when_quiet > usual


def _rise(now: int | None, earlier: int | None) -> int:
    return 0 if now is None or earlier is None else max(now - earlier, 0)
