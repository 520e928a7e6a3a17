"""Dead letters by source.

Artemis counts a purged message and a dead letter alike, as killed. So without the plugin, a killed
message is taken for a dead letter only if one has arrived at its queue's dead-letter address.
"""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field

from amq_exporter.brokers import plugin_counts
from amq_exporter.brokers.artemis import plugin, queues
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.dead_letter_routes import DeadLetterRoutes
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.snapshot import Queue, Snapshot

# A source and its DLQ are read at different moments, so this share of the kills counts as all.
_NEARLY_ALL = 0.9
# Kills wait this many reads for an unreadable DLQ. Longer is more exact, and delays the alert.
_MOST_UNREAD = 3


@dataclass
class _Source:
    broker_id: int | None
    killed: int = 0
    rolled_back: int = 0
    dead_lettered: int = 0


@dataclass
class _Kills:
    """The messages that one queue has killed between two reads."""

    source: _Source
    count: int
    after_rollbacks: bool
    has_consumers: bool

    def take(self, arrivals: int) -> int:
        """Counts as many kills as possible as dead letters, and returns the arrivals left."""
        taken = min(self.count, arrivals)
        self.count -= taken
        self.source.dead_lettered += taken
        return arrivals - taken


@dataclass
class _Address:
    """A dead-letter address. Unmatched kills and arrivals are carried over for one read."""

    enqueued: dict[int | None, int] | None = None
    new_kills: list[_Kills] = field(default_factory=list)
    spare_kills: list[_Kills] = field(default_factory=list)
    spare_arrivals: int = 0
    # Reads in a row that have not shown its queues.
    unread: int = 0

    def settle(self, dlqs: list[Queue] | None) -> None:
        if dlqs is None:
            self.unread += 1
            if self.unread > _MOST_UNREAD:
                # With no count of arrivals, only a queue with no consumer is taken to be purged.
                for kills in self.new_kills:
                    kills.take(kills.count if kills.after_rollbacks or kills.has_consumers else 0)
                self.new_kills = []
            return
        self.unread = 0
        if self.enqueued is None:
            # A consumer that is there now says nothing about all that came before the first read.
            for kills in self.new_kills:
                kills.has_consumers = False
        before, now = self.enqueued, {dlq.broker_id: dlq.enqueued or 0 for dlq in dlqs}
        earlier = {key: n for key, n in (before or {}).items() if n <= now.get(key, 0)}
        arrived = sum(now.values()) - sum(earlier.values())
        left = _match(self.new_kills + self.spare_kills, arrived + self.spare_arrivals, arrived)
        # Unmatched counts from before the first read are not carried over.
        if before is not None:
            self.spare_kills = [kills for kills in self.new_kills if kills.count]
            self.spare_arrivals = min(left, arrived)
        self.enqueued, self.new_kills = now, []


def _match(batches: list[_Kills], arrivals: int, new_arrivals: int) -> int:
    """Matches arrivals to kills, the likeliest source first, and returns the arrivals left."""
    all_agree = sum(kills.count for kills in batches) in (arrivals, new_arrivals)
    batches.sort(key=lambda k: (k.after_rollbacks, k.has_consumers, k.count), reverse=True)
    for kills in batches:
        # With no sign of a consumer it is probably a purge, unless the numbers agree exactly.
        likely = kills.after_rollbacks or kills.has_consumers or all_agree
        fits = _NEARLY_ALL * kills.count <= arrivals
        if fits and (likely or kills.count in (arrivals, new_arrivals)):
            arrivals = kills.take(arrivals)
    # A queue whose messages keep failing is often purged too.
    for kills in batches:
        if kills.after_rollbacks:
            arrivals = kills.take(arrivals)
    return arrivals


@dataclass
class _KillCounts:
    sources: dict[str, _Source] = field(default_factory=dict)
    addresses: dict[str, _Address] = field(default_factory=lambda: defaultdict(_Address))

    def keep_only(self, queues: Container[str], addresses: set[str]) -> None:
        self.sources = {name: each for name, each in self.sources.items() if name in queues}
        for name in self.addresses.keys() - addresses:
            del self.addresses[name]

    def note_kills(self, queue: Queue, killed: int, address: str | None) -> None:
        source = self.sources.get(queue.name)
        if not source or source.broker_id != queue.broker_id or source.killed > killed:
            source = self.sources[queue.name] = _Source(queue.broker_id)
        rolled_back = (queue.acknowledge_attempts or 0) - (queue.dequeued or 0)
        if address and killed > source.killed:
            failing, consumed = rolled_back > source.rolled_back, bool(queue.consumers)
            kills = _Kills(source, killed - source.killed, failing, consumed)
            self.addresses[address].new_kills.append(kills)
        source.killed, source.rolled_back = killed, rolled_back


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    for queue in snapshot.queues:
        if queue.name in context.dead_letter_addresses:
            queue.dlq_bound = context.dead_letter_addresses[queue.name] is not None
    if plugin_counts.is_installed(context):
        await plugin_counts.fill_dead_letters(context, reads, snapshot)
    else:
        _estimate(context, snapshot)


def _estimate(context: Context, snapshot: Snapshot) -> None:
    targets, kill_counts = context.dead_letter_addresses, context.memory.recall(_KillCounts)
    bound, used = context.queues_by_address(snapshot), set(filter(None, targets.values()))
    if snapshot.has_every_queue:
        kill_counts.keep_only(targets, used)
    unread = {
        target
        for target in used
        if target in context.partly_read_addresses
        or not bound[target]
        or any(dlq.enqueued is None for dlq in bound[target])
    }
    counted = []
    for queue in snapshot.queues:
        if queue.name in targets and queue.killed is not None:
            kill_counts.note_kills(queue, queue.killed, targets[queue.name])
            counted.append(queue)
    for target in used:
        kill_counts.addresses[target].settle(None if target in unread else bound[target])
    for queue in counted:
        queue.dead_lettered = kill_counts.sources[queue.name].dead_lettered
    sources = [queue for queue in counted if queue.dead_lettered and queue.dlq_bound]
    if sources and snapshot.has_every_queue:
        origins = {queue.address or "" for queue in sources}
        routes = {target: DeadLetterRoutes(bound[target], origins) for target in used}
        for queue in sources:
            queue.dead_letter_queue = routes[targets[queue.name] or ""].of(queue.address or "")


COLLECTOR = Collector(
    "dead-letters",
    "dead letters by source",
    collect,
    "artemis",
    needs=(queues.COLLECTOR, plugin.COLLECTOR),
)
