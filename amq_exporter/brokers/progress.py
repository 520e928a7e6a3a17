"""How long each consumer, and each queue that holds messages, has gone without progress."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from amq_exporter.brokers.artemis import consumers as artemis_consumers
from amq_exporter.brokers.artemis import dead_letters as artemis_dead_letters
from amq_exporter.brokers.artemis import replacements
from amq_exporter.brokers.classic import consumers as classic_consumers
from amq_exporter.brokers.classic import dead_letters
from amq_exporter.brokers.collector import BrokerContext, Collector, Consumer
from amq_exporter.brokers.left_behind import Retries, Unclaimed
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.snapshot import Progress, Queue, Snapshot, StuckConsumer

_MOST_NAMED = 3
# When scrapes run out of time, a queue that they do not show may or may not be gone.
_UNREAD_KEPT_SECONDS = 3600


@dataclass(slots=True)
class _Watch:
    """One queue, for as long as every scrape finds messages in it."""

    seen_at: float
    dequeued: int
    expired: int
    dead_lettered: int
    moved_at: float
    # Since when consumers have held messages at every scrape.
    holding_since: float | None = None
    failing: bool = False
    not_due_at: float | None = None
    # For each consumer that holds messages: its count of completions, and since when that stands.
    holders: dict[str, tuple[int, float]] = field(default_factory=dict)
    retries: Retries = field(default_factory=Retries)
    unclaimed: Unclaimed = field(default_factory=Unclaimed)

    def count_departures(self, queue: Queue, now: float) -> None:
        counts = queue.dequeued or 0, queue.expired or 0, queue.dead_lettered or self.dead_lettered
        left, expired = counts[0] - self.dequeued, counts[1] - self.expired
        if left > expired or left < 0:
            self.moved_at = now
            self.failing = counts[2] - self.dead_lettered - expired > (left - expired) / 2 > 0
        self.dequeued, self.expired, self.dead_lettered = counts

    def stuck(self, consumers: Sequence[Consumer], now: float) -> list[tuple[float, Consumer]]:
        """Those that hold messages, with how long they have completed none; the worst first."""
        before, self.holders, found = self.holders, {}, []
        for consumer in consumers:
            if consumer.held and consumer.completed is not None:
                completed, since = before.get(consumer.key, (None, now))
                since = since if completed == consumer.completed else now
                self.holders[consumer.key] = consumer.completed, since
                found.append((now - since, consumer))
        return sorted(found, key=lambda pair: (-pair[0], pair[1].key))


class _Watches(dict[str, _Watch]):
    pass


async def collect(context: BrokerContext, _reads: PacedReads, snapshot: Snapshot) -> None:
    if snapshot.queues_read:
        await asyncio.to_thread(_record, context, snapshot, snapshot.queues_read.end)


def _record(context: BrokerContext, snapshot: Snapshot, now: float) -> None:
    watches = context.memory.recall(_Watches)
    for queue in snapshot.queues:
        if queue.messages == 0 or queue.dlq:
            watches.pop(queue.name, None)
        elif queue.messages and queue.dequeued is not None and queue.enqueued is not None:
            if queue.name not in watches:
                counts = queue.dequeued, queue.expired or 0, queue.dead_lettered or 0
                watches[queue.name] = _Watch(now, *counts, moved_at=now)
            consumers = (
                None
                if context.known_consumers is None
                else context.known_consumers.get(queue.name, [])
            )
            snapshot.stuck_consumers += _judge(queue, watches[queue.name], consumers, now)
    listed = {queue.name for queue in snapshot.queues}
    kept = 0 if snapshot.has_every_queue else _UNREAD_KEPT_SECONDS
    for name in [n for n, w in watches.items() if n not in listed and w.seen_at < now - kept]:
        del watches[name]


def _judge(
    queue: Queue, watch: _Watch, consumers: Sequence[Consumer] | None, now: float
) -> list[StuckConsumer]:
    watch.count_departures(queue, now)
    holding = bool(queue.inflight) or any(consumer.held for consumer in consumers or ())
    watch.holding_since = (watch.holding_since or now) if holding else None
    retrying = watch.retries.seconds(queue, consumers, watch.seen_at, now)
    stuck, unclaimed = [], None
    if consumers is not None:
        stuck = watch.stuck(consumers, now)
        unclaimed = watch.unclaimed.seconds(queue, consumers, now)
    watch.seen_at = now
    if (queue.scheduled or 0) >= (queue.messages or 0):
        watch.not_due_at = now

    still, residue = now - watch.moved_at, retrying if watch.retries.leave_a_residue else None
    longest = stuck[0][0] if stuck else None
    queue.stuck_consumer_age_seconds = None if longest is None else round(longest, 3)
    queue.left_behind_age_seconds = round(max(residue or 0, unclaimed or 0), 3) or None
    queue.progress = Progress(
        still_seconds=still,
        stalled_seconds=min(still, now - watch.holding_since) if watch.holding_since else None,
        all_stuck_seconds=stuck[-1][0] if stuck and len(stuck) == len(consumers or ()) else None,
        retrying_seconds=residue or (retrying and min(retrying, still)),
        unclaimed_seconds=unclaimed,
        dead_lettering=watch.failing,
        due_seconds=None if watch.not_due_at is None else now - watch.not_due_at,
    )
    named = [(seconds, c) for seconds, c in stuck if seconds >= (longest or 0) / 2]
    if (cycling := queue.progress.retrying_seconds or 0) > 2 * (longest or 0):
        # The broker hands the message to one consumer after another.
        named = [(cycling, consumer) for consumer in consumers or ()]
    return [
        StuckConsumer(queue.name, consumer.key, consumer.client_id, seconds, consumer.address)
        for seconds, consumer in named[:_MOST_NAMED]
    ]


COLLECTOR = Collector(
    "progress",
    "stuck consumers and messages that are left behind, from counters",
    collect,
    needs=(
        classic_consumers.COLLECTOR,
        dead_letters.COLLECTOR,
        artemis_consumers.COLLECTOR,
        artemis_dead_letters.COLLECTOR,
        replacements.COLLECTOR,
    ),
)
