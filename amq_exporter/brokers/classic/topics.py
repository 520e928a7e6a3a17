"""Topics without the advisory ones, and temporary destinations in sum."""

from amq_exporter.brokers.classic import rare_beans
from amq_exporter.brokers.classic.context import (
    ADVISORY_PREFIX,
    DESTINATION_ATTRIBUTES,
    Context,
    fill_destination,
)
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Attributes, Beans, Read, ReadAll
from amq_exporter.jolokia.together import together
from amq_exporter.jolokia.values import text, total
from amq_exporter.off_loop import off_loop
from amq_exporter.snapshot import Snapshot, TemporaryDestinations, Topic

# Up to this many known topics are read beside the listing: a round trip less, but a larger reply.
_FEW_TOPICS = 25


class _LastTopics(list[str]):
    pass


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    # Every queue in use has advisory topics, and a pattern cannot leave them out.
    every = ReadAll(context.destinations("Topic"), DESTINATION_ATTRIBUTES)
    last = context.memory.recall(_LastTopics)
    names, early = await _list_and_read(context, reads, last)
    context.topic_mbeans = None if reads.problem else names
    real = [name for name in names if f"destinationName={ADVISORY_PREFIX}" not in name]
    last[:] = sorted(real) if len(real) <= _FEW_TOPICS else ()
    beans: dict[str, Attributes | None] = {name: early[name] for name in real if name in early}
    beans |= await reads.in_turn(
        every,
        [name for name in real if name not in beans],
        urgent=lambda mbean: context.is_urgent(objectname.key(mbean, "destinationName")),
    )
    if late := len(real) - len(beans):
        reads.note(f"no time to read {late:,} topics; they come first next time")
    snapshot.topics = await off_loop(len(beans), _topics, context, beans)


def _topics(context: Context, beans: dict[str, Attributes | None]) -> list[Topic]:
    topics = {}
    for mbean, bean in beans.items():
        if bean:
            name = text(bean.get("Name")) or objectname.key(mbean, "destinationName")
            topics[name] = Topic(name)
            fill_destination(topics[name], context.trusted(bean))
    return list(topics.values())


async def _list_and_read(
    context: Context, reads: PacedReads, expected: list[str]
) -> tuple[list[str], Beans]:
    kind = rare_beans.Kind(context.destinations("Topic"), ("Topics",))
    names, beans = await together(
        rare_beans.names(context, reads, kind),
        reads.at_once(*(Read(name, DESTINATION_ATTRIBUTES) for name in expected)),
    )
    return names, {name: bean for name, bean in zip(expected, beans, strict=True) if bean}


async def collect_temporary(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    lists = ("TemporaryQueues", "TemporaryTopics")
    temporary = rare_beans.Kind(context.having("destinationType=Temp*"), lists)
    beans = await rare_beans.read(context, reads, temporary, ("QueueSize",))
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
