"""What the optional Artemis plugin counts."""

from amq_exporter.brokers import plugin_counts
from amq_exporter.brokers.artemis import queues, topics
from amq_exporter.brokers.artemis.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.off_loop import off_loop
from amq_exporter.snapshot import Snapshot

_NO_LOSSES = {"refused": 0, "address_full": 0, "failed": 0}


class _Moved(set[str]):
    """The queues whose MessagesAcknowledged includes messages that an operator has moved."""


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    moved = context.memory.recall(_Moved)
    # Cleared first: after a failed read, the broker's larger count would look like a burst.
    for queue in snapshot.queues if moved else ():
        if queue.name in moved:
            queue.acknowledged = None
    report = await plugin_counts.read(context, reads, snapshot)
    if report is None:
        return
    moved.clear()
    moved.update(name for (_, name), figures in report.items() if "moved" in figures)
    await off_loop(len(snapshot.queues) + len(snapshot.topics), _fill, snapshot, report)


def _fill(snapshot: Snapshot, report: plugin_counts.Report) -> None:
    for queue in snapshot.queues:
        figures = report.get(("queue", queue.name), {})
        plugin_counts.fill(queue, figures, _NO_LOSSES)
        queue.purged = figures.get("purged", 0)
        if "moved" in figures:
            queue.acknowledged = figures.get("completed", 0)
    for topic in snapshot.topics:
        plugin_counts.fill(topic, report.get(("topic", topic.name), {}), _NO_LOSSES)


COLLECTOR = Collector(
    "plugin", plugin_counts.HELP, collect, "artemis", needs=(queues.COLLECTOR, topics.COLLECTOR)
)
