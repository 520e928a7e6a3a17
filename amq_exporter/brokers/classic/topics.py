"""Topics without the advisory ones, and temporary destinations in sum."""

from amq_exporter.brokers.classic.context import (
    ADVISORY_PREFIX,
    DESTINATION_ATTRIBUTES,
    Context,
    destination_fields,
)
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.reads import Read, ReadAll, Reads, Search
from amq_exporter.jolokia.values import text, total
from amq_exporter.snapshot import Snapshot, TemporaryDestinations, Topic


async def collect(context: Context, reads: Reads, snapshot: Snapshot) -> None:
    # Every queue in use has advisory topics, and a pattern cannot leave them out.
    names = await reads.one(Search(context.destinations("Topic")))
    real = [name for name in names if f"destinationName={ADVISORY_PREFIX}" not in name]
    beans = await reads.bulk(*(Read(name, DESTINATION_ATTRIBUTES) for name in real))
    topics = (
        Topic(
            text(bean.get("Name")) or objectname.key(mbean, "destinationName"),
            **destination_fields(context.trusted(bean)),
        )
        for mbean, bean in zip(real, beans, strict=True)
        if bean
    )
    snapshot.topics = list({topic.name: topic for topic in topics}.values())


async def collect_temporary(context: Context, reads: Reads, snapshot: Snapshot) -> None:
    queues, topics = await reads.bulk(
        ReadAll(context.destinations("TempQueue"), ("QueueSize",)),
        Search(context.destinations("TempTopic")),
    )
    messages = total(bean.get("QueueSize") for bean in queues.values())
    snapshot.temporary = [
        TemporaryDestinations("queue", len(queues), messages),
        TemporaryDestinations("topic", len(topics), None),
    ]
