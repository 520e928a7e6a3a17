"""Producers that flow control holds. BlockedSends cannot tell: it does not always fall again."""

from collections import Counter

from amq_exporter.brokers.classic import queues, rare_beans, topics
from amq_exporter.brokers.classic.context import Context, encode
from amq_exporter.brokers.collector import Collector
from amq_exporter.jolokia import objectname
from amq_exporter.jolokia.paced_reads import PacedReads
from amq_exporter.jolokia.reads import Read
from amq_exporter.jolokia.values import text
from amq_exporter.snapshot import Snapshot

_LISTS = tuple(
    f"{kind}Producers"
    for kind in ("Queue", "Topic", "TemporaryQueue", "TemporaryTopic", "DynamicDestination")
)


async def collect(context: Context, reads: PacedReads, snapshot: Snapshot) -> None:
    # The pattern covers anonymous producers too, whose endpoint is dynamicProducer.
    producers = rare_beans.Kind(context.having("endpoint=*Producer"), _LISTS)
    beans = await rare_beans.read(context, reads, producers, ("ProducerBlocked",))
    blocked = await reads.bulk(
        *(
            Read(name, ("DestinationName", "DestinationQueue"))
            for name, bean in beans.items()
            if bean.get("ProducerBlocked") is True
        )
    )
    if reads.problem:
        return
    counts = Counter(
        (bean.get("DestinationQueue") is True, text(bean.get("DestinationName")))
        for bean in blocked
        if bean
    )
    shown = {objectname.key(name, "destinationName") for name in beans}
    hidden = any(context.suppresses(f"endpoint={kind}") for kind in ("Producer", "dynamicProducer"))
    for is_queue, destinations in ((True, snapshot.queues), (False, snapshot.topics)):
        for destination in destinations:
            unseen = hidden or (destination.producers and encode(destination.name) not in shown)
            destination.blocked_producers = counts.get(
                (is_queue, destination.name), None if unseen else 0
            )
    # A single one may have connected between two reads.
    if hidden or (not beans and any(queue.producers for queue in snapshot.queues)):
        reads.missing["blocked producers"] = "the broker shows no producers, as with suppressMBean"


COLLECTOR = Collector(
    "producers", "blocked producers", collect, "classic", needs=(queues.COLLECTOR, topics.COLLECTOR)
)
