"""Messages that reach their queue already expired, as from a sender with a slow clock.

No counter of the queue's moves for them. The plugin counts them, but an older jar does not. Until a
plugin reports one, they are taken to be the enqueues of the queue's Expired advisory topic that
exceed the queue's own ExpiredCount.
"""

from dataclasses import dataclass, field

from amq_exporter.brokers.classic import rare_beans
from amq_exporter.brokers.classic.context import ADVISORY_PREFIX, Context
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import ReadAll
from amq_exporter.jolokia.values import count, text
from amq_exporter.snapshot import Queue, Snapshot

_PREFIX = f"{ADVISORY_PREFIX}Expired.Queue."


@dataclass
class _Tally:
    """One queue's count. It is added to the queue's counters, so it must reset when they do."""

    # The part of the source's figure that is about something else, such as an earlier queue.
    # None until the source has been read.
    others: int | None
    arrivals: int = 0
    # The source's figure, and the queue's enqueued and expired counts, at the previous read.
    source: int = 0
    own: tuple[int, int] = (0, 0)

    def note_reset(self, queue: Queue) -> None:
        if queue.enqueued is None or queue.expired is None:
            return
        if queue.enqueued < self.own[0] or queue.expired < self.own[1]:
            self.others, self.arrivals = None, 0
        self.own = queue.enqueued, queue.expired

    def note_plugin_count(self, number: int) -> None:
        if self.others is None:
            self.others = self.source
        if number < self.source:  # The queue was deleted and made again.
            self.others = 0
        self.arrivals, self.source = number - self.others, number

    def note_advisory_count(self, number: int) -> None:
        expired = self.own[1]
        if self.others is None or number < self.source:
            self.others = number - expired - self.arrivals
        else:
            # The topic is read after its queue, so only its earlier count can prove an excess.
            self.arrivals = max(self.arrivals, self.source - expired - self.others)
        self.source = number


@dataclass
class _Memory:
    tallies: dict[str, _Tally] = field(default_factory=dict)
    # The queues that had an Expired advisory topic at the previous read, or None before the first.
    with_advisory: set[str] | None = None
    by_plugin: bool = False

    def choose_source(self, by_plugin: bool) -> None:
        """The two sources count from different starts, so neither can go on from the other."""
        if by_plugin != self.by_plugin:
            self.tallies, self.with_advisory, self.by_plugin = {}, None, by_plugin

    def tally(self, queue: Queue, from_zero: bool) -> _Tally:
        if queue.name not in self.tallies:
            self.tallies[queue.name] = _Tally(0 if from_zero else None)
            self.tallies[queue.name].note_reset(queue)
        return self.tallies[queue.name]


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    memory = context.memory.recall(_Memory)
    queues = {queue.name: queue for queue in snapshot.queues}
    if (report := context.plugin_report) is not None:
        memory.choose_source(any("expired_on_arrival" in each for each in report.values()))
    if snapshot.has_every_queue:
        memory.tallies = {name: each for name, each in memory.tallies.items() if name in queues}
    for name in memory.tallies.keys() & queues:
        memory.tallies[name].note_reset(queues[name])
    try:
        for (_, name), figures in (report or {}).items():
            if name in queues and (number := figures.get("expired_on_arrival")):
                memory.tally(queues[name], from_zero=True).note_plugin_count(number)
        if context.statistics and not memory.by_plugin:
            await _from_advisories(context, reads, queues, memory)
    finally:
        for name in memory.tallies.keys() & queues:
            queues[name].expired_on_arrival = memory.tallies[name].arrivals or None


async def _from_advisories(
    context: Context, reads: PacedReads, queues: dict[str, Queue], memory: _Memory
) -> None:
    if context.topic_mbeans is None:
        return
    listed = [name for name in context.topic_mbeans if f"destinationName={_PREFIX}" in name]
    request = ReadAll(context.destinations("Topic", f"{_PREFIX}*"), ("Name", "EnqueueCount"))
    beans = await rare_beans.read_matching(context, reads, request, listed) if listed else {}
    before, memory.with_advisory = memory.with_advisory, set()
    for bean in beans.values():
        name = (text(bean.get("Name")) or "").removeprefix(_PREFIX)
        memory.with_advisory.add(name)
        number, queue = count(bean.get("EnqueueCount")), queues.get(name)
        if number is not None and queue and queue.expired is not None:
            # An older topic may have counted for a queue that was since deleted or reset.
            memory.tally(queue, before is not None and name not in before).note_advisory_count(
                number
            )
