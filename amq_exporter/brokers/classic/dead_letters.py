"""Dead letters by source: from the plugin, or from the advisory topic named after each source."""

from amq_exporter.brokers import plugin_counts
from amq_exporter.brokers.classic import expired, plugin, queues, rare_beans, topics
from amq_exporter.brokers.classic.context import ADVISORY_PREFIX, Context
from amq_exporter.brokers.collector import Collector
from amq_exporter.brokers.dead_letter_routes import DeadLetterRoutes
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Read, ReadAll
from amq_exporter.jolokia.together import together
from amq_exporter.jolokia.values import count, text, total
from amq_exporter.snapshot import Snapshot

_PREFIX = f"{ADVISORY_PREFIX}MessageDLQd."
_SIGNAL = "dead letters by source"
_TOTALS = ("TotalTopicsCount", "TotalManagedTopicsCount", "TotalEnqueueCount")


class _Advisories:
    off = False


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    if plugin_counts.is_installed(context):
        await plugin_counts.fill_dead_letters(context, reads, snapshot)
        await expired.collect(context, reads, snapshot)
    else:
        await together(
            expired.collect(context, reads, snapshot), _from_advisories(context, reads, snapshot)
        )


async def _from_advisories(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    if not snapshot.broker:
        return
    if not snapshot.broker.advisories_enabled:
        advisories = context.memory.recall(_Advisories)
        advisories.off = advisories.off or await _shows_all_topics(context, reads, snapshot)
        if advisories.off:
            snapshot.broker.advisories_enabled = False
        else:
            reads.missing[_SIGNAL] = "advisories are off, or suppressMBean hides them"
        return
    if context.suppresses(f"destinationName={_PREFIX}Queue.*"):
        reads.missing[_SIGNAL] = "suppressMBean hides their advisories"
        return
    if not context.statistics:
        return
    pattern = context.having(f"destinationType=Topic,destinationName={_PREFIX}*")
    listed = context.topic_mbeans and [
        name for name in context.topic_mbeans if f"destinationName={_PREFIX}" in name
    ]
    request = ReadAll(pattern, ("Name", "EnqueueCount"))
    beans = await rare_beans.read_matching(context, reads, request, listed)
    counts = {
        text(bean.get("Name")): count(bean.get("EnqueueCount"))
        for mbean, bean in beans.items()
        if "endpoint=" not in mbean
    }
    # The topic is created by the first dead letter. One with an unread name could be any source's.
    default = None if None in counts else 0
    for kind, destinations in (("Queue", snapshot.queues), ("Topic", snapshot.topics)):
        for destination in destinations:
            destination.dead_lettered = counts.get(f"{_PREFIX}{kind}.{destination.name}", default)
    if snapshot.has_every_queue and any(queue.dead_lettered for queue in snapshot.queues):
        sources = {d.name for d in (*snapshot.queues, *snapshot.topics) if d.dead_lettered}
        routes = DeadLetterRoutes([queue for queue in snapshot.queues if queue.dlq], sources)
        for queue in snapshot.queues:
            queue.dead_letter_queue = routes.of(queue.name) if queue.dead_lettered else None


async def _shows_all_topics(context: Context, reads: PacedReads, snapshot: Snapshot) -> bool:
    """Whether no topic is hidden. Older brokers have no count, so enqueues are compared instead."""
    bean: Attributes = {}
    with reads.optional(_SIGNAL):
        bean = await reads.one(Read(context.bean.mbean, _TOTALS)) or {}
    topic_count, shown, enqueued = (count(bean.get(name)) for name in _TOTALS)
    if topic_count is not None and shown is not None:
        return topic_count <= shown
    explained = total(each.enqueued for each in (*snapshot.queues, *snapshot.topics))
    return context.statistics and enqueued is not None and enqueued == explained


COLLECTOR = Collector(
    "dead-letters",
    "dead letters by source, and messages that arrive expired",
    collect,
    "classic",
    needs=(queues.COLLECTOR, topics.COLLECTOR, plugin.COLLECTOR),
)
