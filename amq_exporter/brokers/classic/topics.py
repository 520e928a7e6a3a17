"""Topics without the advisory ones, and temporary destinations in sum."""

from amq_exporter.brokers.classic.context import (
    ADVISORY_PREFIX,
    DESTINATION_ATTRIBUTES,
    Context,
    destination_fields,
)
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import ReadAll
from amq_exporter.jolokia.values import text, total
from amq_exporter.snapshot import Snapshot, TemporaryDestinations, Topic


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    # Every queue in use has advisory topics, and a pattern cannot leave them out.
    every = ReadAll(context.destinations("Topic"), DESTINATION_ATTRIBUTES)
    names = await reads.names(every.pattern)
    real = [name for name in names if f"destinationName={ADVISORY_PREFIX}" not in name]
    beans = await reads.in_turn(every, real)
    if late := len(real) - len(beans):
        reads.note(f"no time to read {late:,} topics; they come first next time")
    topics = (
        Topic(
            text(bean.get("Name")) or objectname.key(mbean, "destinationName"),
            **destination_fields(context.trusted(bean)),
        )
        for mbean, bean in beans.items()
        if bean
    )
    snapshot.topics = list({topic.name: topic for topic in topics}.values())


async def collect_temporary(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    beans = await reads.one(ReadAll(context.having("destinationType=Temp*"), ("QueueSize",)))
    # The pattern also matches their consumers and producers, which have no QueueSize.
    sizes = {name: bean["QueueSize"] for name, bean in beans.items() if "QueueSize" in bean}
    if reads.problem:
        return
    if any(context.suppresses(f"destinationType=Temp{kind}") for kind in ("Queue", "Topic")):
        reads.missing["temporary destinations"] = "suppressMBean hides them"
        return
    queues = [size for name, size in sizes.items() if "destinationType=TempQueue" in name]
    snapshot.temporary = [
        TemporaryDestinations("queue", len(queues), total(queues) if context.statistics else None),
        TemporaryDestinations("topic", len(sizes) - len(queues), None),
    ]


COLLECTOR = Collector("topics", "topics", collect, "classic", budget=0.85)
TEMPORARY = Collector("temporary", "temporary destinations, summed", collect_temporary, "classic")
