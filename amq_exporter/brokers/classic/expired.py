"""Messages that reach their queue already expired, as from a sender with a slow clock.

No counter of the queue's moves for them. The plugin counts them. Without it, they are what the
queue's advisory topic for expiry has had beyond the queue's own count, since it was first read.
"""

from dataclasses import dataclass, field

from amq_exporter.brokers import plugin_counts
from amq_exporter.brokers.classic import rare_beans
from amq_exporter.brokers.classic.context import ADVISORY_PREFIX, Context
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import ReadAll
from amq_exporter.jolokia.values import count, text
from amq_exporter.snapshot import Queue, Snapshot

_PREFIX = f"{ADVISORY_PREFIX}Expired.Queue."


@dataclass
class _Tally:
    # At the previous read.
    advised: int = 0
    expired: int = 0
    enqueued: int = 0
    # The advisories that are known to be about something else, such as an earlier queue.
    others: int = 0

    def arrivals(self, queue: Queue, advised: int, so_far: int) -> int:
        expired, enqueued = queue.expired or 0, queue.enqueued or 0
        if advised < self.advised or expired < self.expired or enqueued < self.enqueued:
            self.others = advised - expired - so_far
        else:
            # The topic is read after its queue, so only its earlier count can prove an excess.
            so_far = max(so_far, self.advised - expired - self.others)
        self.advised, self.expired, self.enqueued = advised, expired, enqueued
        return so_far


@dataclass
class _Memory:
    counts: dict[str, int] = field(default_factory=dict)
    tallies: dict[str, _Tally] = field(default_factory=dict)
    # The queues that had such a topic at the previous read, or None before the first.
    advised: set[str] | None = None


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    memory = context.memory.recall(_Memory)
    if (memory.counts or memory.tallies) and snapshot.has_every_queue:
        present = {queue.name for queue in snapshot.queues}
        memory.counts = {name: n for name, n in memory.counts.items() if name in present}
        memory.tallies = {name: each for name, each in memory.tallies.items() if name in present}
    try:
        if (report := context.plugin_report) is not None:
            memory.counts = {
                name: figures["expired_on_arrival"]
                for (_, name), figures in report.items()
                if "expired_on_arrival" in figures
            }
        elif context.statistics and not plugin_counts.is_installed(context):
            await _from_advisories(context, reads, snapshot, memory)
    finally:
        # They are added to the queue's own counts, which would seem to fall if a read failed.
        for queue in snapshot.queues if memory.counts else ():
            queue.expired_on_arrival = memory.counts.get(queue.name)


async def _from_advisories(
    context: Context, reads: PacedReads, snapshot: Snapshot, memory: _Memory
) -> None:
    if context.topic_mbeans is None:
        return
    listed = [name for name in context.topic_mbeans if f"destinationName={_PREFIX}" in name]
    pattern = context.destinations("Topic", f"{_PREFIX}*")
    request = ReadAll(pattern, ("Name", "EnqueueCount"))
    beans = await rare_beans.read_matching(context, reads, request, listed) if listed else {}
    advised = {
        (text(bean.get("Name")) or "").removeprefix(_PREFIX): count(bean.get("EnqueueCount"))
        for bean in beans.values()
    }
    for queue in snapshot.queues if advised else ():
        name, number = queue.name, advised.get(queue.name)
        if number is None or queue.expired is None:
            continue
        if name not in memory.tallies:
            # An older topic may have counted for a queue that was since deleted or reset.
            is_new = memory.advised is not None and name not in memory.advised
            memory.tallies[name] = _Tally(others=0 if is_new else number - queue.expired)
        if arrivals := memory.tallies[name].arrivals(queue, number, memory.counts.get(name, 0)):
            memory.counts[name] = arrivals
    memory.advised = set(advised)
