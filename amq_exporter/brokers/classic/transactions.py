"""Tells a retrying consumer from a hung one: each rollback starts a new transaction."""

from amq_exporter.brokers.classic.context import Context, encode
from amq_exporter.brokers.collector import Collector, Subject
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import ReadAll, Search
from amq_exporter.jolokia.values import number
from amq_exporter.snapshot import Snapshot

_AGE = "OldestActiveTransactionDuration"


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    stalled = sorted(
        (queue for queue in snapshot.queues if queue.stalled),
        key=lambda queue: (not context.settings.critical.match(queue.name), queue.name),
    )[: context.settings.inspect_queues]
    if not stalled:
        return
    connections, *consumers = await reads.bulk(
        ReadAll(context.having("connectionViewType=clientId"), (_AGE,)),
        *(Search(context.consumers("Queue", encode(queue.name))) for queue in stalled),
    )
    ages = {
        objectname.key(name, "connectionName"): age
        for name, bean in connections.items()
        if (age := number(bean.get(_AGE), per=1000)) is not None
    }
    for queue, names in zip(stalled, consumers, strict=True):
        clients = {objectname.key(name, "clientId") for name in names}
        queue.oldest_transaction_age_seconds = max(
            (ages[client] for client in clients & ages.keys()), default=None
        )


COLLECTOR = Collector(
    "transactions",
    "transaction age on stalled queues",
    collect,
    "classic",
    subject=Subject.KEPT_DESTINATIONS,
)
