"""Which destinations are exported one by one."""

from collections.abc import Container

from amq_exporter.brokers.memory import Memory
from amq_exporter.settings import BrokerSettings
from amq_exporter.snapshot import Destination, Queue, Snapshot, Topic


def wanted(settings: BrokerSettings, name: str) -> bool:
    return settings.matcher[name].wanted


class _Kept(set[tuple[type, str]]):
    """What the cap kept last time."""


class Selection:
    def __init__(
        self, settings: BrokerSettings, memory: Memory | None = None, alerting: Container[str] = ()
    ) -> None:
        self._settings, self._alerting = settings, alerting
        self._kept = (memory or Memory()).recall(_Kept)

    def choose(self, snapshot: Snapshot) -> None:
        settings = self._settings
        everything: list[Destination] = [*snapshot.queues, *snapshot.topics]
        passed = everything
        if settings.include or settings.exclude:
            passed = [d for d in everything if wanted(settings, d.name)]
        kept = self._capped(passed, snapshot) if settings.max_destinations else passed
        snapshot.omitted |= {
            "filter": len(everything) - len(passed),
            "cap": len(passed) - len(kept),
        }
        if len(kept) < len(everything):
            _keep_only(kept, snapshot)
        if settings.include or settings.exclude:
            in_use = _addresses(snapshot)
            snapshot.addresses = [
                a for a in snapshot.addresses if a.name in in_use or wanted(settings, a.name)
            ]
            snapshot.durable_subscriptions = [
                s for s in snapshot.durable_subscriptions if wanted(settings, s.topic)
            ]
            snapshot.other_backlogs = [
                each
                for each in snapshot.other_backlogs
                if not each.subscriber
                or wanted(settings, each.subscriber.covered or each.subscriber.topic)
            ]

    def _capped(self, destinations: list[Destination], snapshot: Snapshot) -> list[Destination]:
        """Among equals, those kept last time stay, so series do not come and go."""
        full = {address.name for address in snapshot.addresses if address.full_policy}

        def rank(destination: Destination) -> tuple[int, bool, str]:
            newcomer = (type(destination), destination.name) not in self._kept
            return self._urgency(destination, full), newcomer, destination.name

        kept = sorted(destinations, key=rank)[: self._settings.max_destinations]
        if not any(snapshot.collectors.get(name) for name in ("queues", "topics")):
            self._kept.clear()
            self._kept.update((type(destination), destination.name) for destination in kept)
        return kept

    def _urgency(self, destination: Destination, full_addresses: set[str]) -> int:
        queue = destination if isinstance(destination, Queue) else None
        if queue and queue.dlq:
            return 0
        topic = queue.subscriber.topic if queue and queue.subscriber else destination.name
        if self._settings.is_critical(destination.name) or self._settings.is_critical(topic):
            return 1
        address = (queue and queue.address) or destination.name
        is_full = destination.spilling or destination.blocked_producers or address in full_addresses
        if is_full or destination.name in self._alerting:
            return 2
        if queue and (
            queue.stalled
            or queue.stuck_consumer_age_seconds
            or queue.left_behind_age_seconds
            or queue.retry_age_seconds
        ):
            return 3
        lost = destination.lost and any(destination.lost.values())
        if lost or destination.dead_lettered:
            return 4
        if isinstance(destination, Topic) and destination.discarded:
            return 4
        return 5 if (queue.stuck if queue else destination.pending) else 6


def _addresses(snapshot: Snapshot) -> set[str | None]:
    return {*(queue.address for queue in snapshot.queues), *(t.name for t in snapshot.topics)}


def _keep_only(kept: list[Destination], snapshot: Snapshot) -> None:
    """An address or a subscription goes when its destinations go."""
    before = _addresses(snapshot)
    snapshot.queues = [d for d in kept if isinstance(d, Queue)]
    snapshot.topics = [d for d in kept if isinstance(d, Topic)]
    names = {queue.name for queue in snapshot.backlogs}
    snapshot.stuck_consumers = [c for c in snapshot.stuck_consumers if c.queue in names]
    gone = before - _addresses(snapshot)
    snapshot.addresses = [address for address in snapshot.addresses if address.name not in gone]
    snapshot.durable_subscriptions = [
        subscription
        for subscription in snapshot.durable_subscriptions
        if subscription.topic not in gone
    ]
