"""What the optional Classic plugin counts."""

from amq_exporter.brokers import plugin_counts
from amq_exporter.brokers.classic import queues, topics
from amq_exporter.brokers.classic.context import Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.off_loop import off_loop
from amq_exporter.snapshot import Destination, Snapshot

_NO_QUEUE_LOSSES = {"refused": 0, "temp_full": 0, "failed": 0}
# The broker reports what a full temp store costs a topic as it does a slow subscriber's discards.
_NO_TOPIC_LOSSES = {"refused": 0, "failed": 0}


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    report = await plugin_counts.read(context, reads, snapshot)
    if report is not None:
        await off_loop(len(snapshot.queues) + len(snapshot.topics), _fill, snapshot, report)


def _fill(snapshot: Snapshot, report: plugin_counts.Report) -> None:
    for queue in snapshot.queues:
        figures = report.get(("queue", queue.name), {})
        plugin_counts.fill(queue, figures, _NO_QUEUE_LOSSES)
        queue.acknowledged = None if "wildcard" in figures else figures.get("completed", 0)
        _fill_spill(queue, figures)
    for topic in snapshot.topics:
        figures = report.get(("topic", topic.name), {})
        plugin_counts.fill(topic, figures, _NO_TOPIC_LOSSES)
        # The plugin cannot see durable or wildcard subscribers, so a missing figure is unknown.
        if "spilled" in figures:
            _fill_spill(topic, figures)


def _fill_spill(destination: Destination, figures: plugin_counts.Figures) -> None:
    destination.spilled_messages = figures.get("spilled", 0)
    destination.counted_spill_bytes = figures.get("spilled_bytes", 0)


COLLECTOR = Collector(
    "plugin", plugin_counts.HELP, collect, "classic", needs=(queues.COLLECTOR, topics.COLLECTOR)
)
